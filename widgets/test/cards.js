// Cards from the real binary, which BURGEE names.
import { resolve } from "node:path";
import { CARD } from "./home.js";

if (!process.env.BURGEE) throw new Error("set BURGEE to the path of burgee");
export const burgee = resolve(process.env.BURGEE);

/** Leaves a sample's card where the watcher would, and returns the same sample's feed. */
export function writeSample(home, sample, template = "card") {
  const render = (name) => home.exec(burgee, ["render", name, "--sample", sample]);
  const feed = JSON.parse(render("widget"));
  const staleAt = feed.counts.total ? feed.generated_at + 180 : 0;
  home.write(CARD, `<!-- ${feed.generated_at} ${staleAt} -->\n${render(template)}`);
  return feed;
}

export function hook(home, hook_event_name, fields) {
  const session = { session_id: "a", cwd: "/home/dev/src/api" };
  home.exec(burgee, ["hook", "claude"], JSON.stringify({ hook_event_name, ...session, ...fields }));
}
