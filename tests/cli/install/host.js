// Stands in for an agent: loads burgee's script, and gives it the recorded events on standard input.
// usage: node host.js SCRIPT AGENT VERSION
import { readFileSync, writeFileSync } from "node:fs";

const [script, agent, version] = process.argv.slice(2);
const events = JSON.parse(readFileSync(0, "utf8"));
const { default: plugin } = await import(script);
const handlers = new Map();
const on = (type, handler) => handlers.set(type, handler);

async function opencode() {
  if (version.startsWith("2.")) return plugin.tui({ event: { on } });
  const sessions = new Map();
  const session = { get: (id) => sessions.get(id), messages: () => [], todo: () => [], status() {} };
  const api = {
    event: { on },
    route: { current: { name: "home" } },
    state: { session, path: { directory: "/" }, provider: [] },
    client: { permission: { reply: async (reply) => writeFileSync("replied", JSON.stringify(reply)) } },
    lifecycle: { onDispose: (handler) => on("observer.disposed", handler) },
  };
  let look;
  globalThis.setInterval = (handler) => void (look = handler);
  await plugin.tui(api);
  for (const event of events) {
    const { sessionID, info } = event.properties;
    if (event.type === "session.created") sessions.set(sessionID, info);
    if (event.type === "observer.route" && sessionID) {
      api.route.current = { name: "session", params: { sessionID } };
      await look();
    }
    // The bus repeats itself, and a shared server's also carries other terminals' sessions.
    const handler = handlers.get(event.type);
    await handler?.(event);
    if (/updated|status/.test(event.type) && event.properties.part?.type !== "text") await handler(event);
    await handlers.get("session.compacted")({
      type: "session.compacted",
      properties: { sessionID: "theirs" },
    });
  }
}

async function pi() {
  await plugin({ on });
  for (const { session_id, session_name, cwd, mode, model_id, context, idle, ...event } of events) {
    await handlers.get(event.type)?.(event, {
      sessionManager: {
        getSessionId: () => session_id,
        getSessionName: () => session_name,
        getEntries: () => [],
      },
      cwd,
      mode,
      model: { id: model_id },
      getContextUsage: () => context,
      isIdle: () => idle,
    });
  }
}

await { opencode, pi }[agent]();
