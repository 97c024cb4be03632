// burgee for Pi: passes a terminal session's events to `burgee hook pi`.
// `burgee install` writes this file, and `burgee uninstall` deletes it.
import { guard, inbox, sender } from "../plugin.js";

/** @typedef {import("@earendil-works/pi-coding-agent").ExtensionContext} Context */
/** @typedef {import("@earendil-works/pi-coding-agent").ExtensionEvent} Event */

/** @type {Event["type"][]} */
const EVENTS = [
  "session_start",
  "session_info_changed",
  "session_shutdown",
  "input",
  "agent_start",
  "agent_settled",
  "message_end",
  "tool_execution_start",
  "tool_execution_end",
  "ui_prompt_start",
  "ui_prompt_end",
  "model_select",
  "session_before_compact",
  "session_compact",
  "session_compact_failed",
  "session_before_tree",
  "session_tree",
];
/** Large, and of no use to burgee. */
const LEFT_OUT = [
  "preparation",
  "branchEntries",
  "compactionEntry",
  "summaryEntry",
  "signal",
  "images",
  "result",
];
const WITH_COST = ["session_start", "agent_settled", "session_compact", "session_tree"];
const AT_REST = ["session_start", "agent_settled"];
/** Before this, no event says that a dialog is up. */
const OLDEST = "0.84.4";
const LOOK_EVERY_MS = 250;

const burgee = sender("pi");
const safely = guard(burgee);

/**
 * As in Pi's footer: summaries and tools can cost something too.
 * @param {Context} ctx
 */
function cost(ctx) {
  const items = ctx.sessionManager.getEntries().map((entry) => ("message" in entry ? entry.message : entry));
  return items.reduce((sum, item) => sum + (("usage" in item && item.usage?.cost.total) || 0), 0);
}

/**
 * No event follows a branch's summary that fails or is cancelled.
 * @param {Context} ctx
 */
function awaitSummary(ctx) {
  const session = { session_id: ctx.sessionManager.getSessionId(), mode: ctx.mode };
  const look = () => {
    try {
      if (!ctx.isIdle()) return void setTimeout(look, LOOK_EVERY_MS).unref();
    } catch {
      return; // The session has been replaced.
    }
    burgee.send({ type: "session_compact_failed", ...session });
  };
  setTimeout(look, LOOK_EVERY_MS).unref();
}

/** @type {(event: Event, ctx: Context, replies: ReturnType<typeof inbox>) => Promise<void>} */
async function take(event, ctx, replies) {
  // A subagent is another Pi in the same pane, in another mode.
  if (ctx.mode !== "tui" || (event.type === "message_end" && event.message.role !== "assistant")) return;
  if (event.type === "session_before_tree") {
    if (!event.preparation.userWantsSummary) return;
    awaitSummary(ctx);
  }
  const payload = {
    ...Object.fromEntries(Object.entries(event).filter(([name]) => !LEFT_OUT.includes(name))),
    session_id: ctx.sessionManager.getSessionId(),
    session_name: ctx.sessionManager.getSessionName(),
    cwd: ctx.cwd,
    mode: ctx.mode,
    model_id: ctx.model?.id,
    context: ctx.getContextUsage(),
    idle: ctx.isIdle(),
    cost: WITH_COST.includes(event.type) ? cost(ctx) : undefined,
    listens: AT_REST.includes(event.type) || undefined,
  };
  burgee.send(payload, replies.open);
  if (event.type !== "session_shutdown") return;
  replies.close();
  await burgee.flush();
}

/** @type {import("@earendil-works/pi-coding-agent").ExtensionFactory} */
export default safely(async (pi) => {
  const { VERSION } = await import("@earendil-works/pi-coding-agent");
  if (VERSION.localeCompare(OLDEST, "en", { numeric: true }) < 0) throw new Error(`Pi ${VERSION} is too old`);
  let shown = "";
  const replies = inbox(
    ({ session_id, text }) => session_id === shown && pi.sendUserMessage(text, { deliverAs: "followUp" }),
  );
  const handler = safely((/** @type {Event} */ event, /** @type {Context} */ ctx) => {
    shown = ctx.sessionManager.getSessionId();
    return take(event, ctx, replies);
  });
  // `on` has an overload for each event, and none for their union.
  for (const type of EVENTS) pi.on(/** @type {never} */ (type), handler);
});
