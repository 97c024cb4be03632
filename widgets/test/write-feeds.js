// usage: node write-feeds.js BURGEE DIR
// Has the real binary write the feeds that the tests read. BURGEE_EXTRA_FEED names one more to include.
import { copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { Home } from "./home.js";

const [burgee, folder] = process.argv.slice(2).map((path) => resolve(path));
const home = new Home();
const render = (...args) => home.exec(burgee, ["render", "widget", ...args]);
const keep = (name, text) => writeFileSync(join(folder, `${name}.json`), text);
const hook = (hook_event_name, fields) => {
  const session = { session_id: "00eaa0d3-5d5c-4f0e-9d6b-0c1f6f1d7a42", cwd: "/home/dev/src/api" };
  home.exec(burgee, ["hook", "claude"], JSON.stringify({ hook_event_name, ...session, ...fields }));
};

try {
  mkdirSync(folder, { recursive: true });
  for (const sample of ["empty", "typical", "crowded", "awkward"]) keep(sample, render("--sample", sample));

  const tool = { tool_name: "Bash", tool_input: { command: "cargo test" } };
  hook("UserPromptSubmit", { prompt: "Fix the login test" });
  hook("PreToolUse", { ...tool, tool_use_id: "toolu_1" });
  hook("PermissionRequest", tool);
  keep("permission", render());

  // What a later release might write.
  const future = JSON.parse(render());
  Object.assign(future.sessions[0], { state: "deep_review", reviewers: [{ name: "a" }] });
  Object.assign(future.counts, { needs_you: 0, permission: 0, deep_review: 1 });
  keep("future", JSON.stringify({ ...future, weather: { wind: 4 } }));

  home.write(".config/burgee/config.toml", "[widget]\nprivate = true\n");
  keep("private", render());

  if (process.env.BURGEE_EXTRA_FEED) copyFileSync(process.env.BURGEE_EXTRA_FEED, join(folder, "extra.json"));
} finally {
  home.remove();
}
