// burgee for OpenCode: passes this terminal's events to `burgee hook opencode`.
// `burgee install` writes this file, and `burgee uninstall` deletes it.
import { guard, inbox, sender } from "../plugin.js";

/** @typedef {import("@opencode-ai/plugin/tui").TuiPluginApi} Api */
/** @typedef {Extract<import("@opencode-ai/sdk/v2").Event, { type: (typeof EVENTS)[number] }>} Event */

const EVENTS = /** @type {const} */ ([
  "session.created",
  "session.updated",
  "session.deleted",
  "session.status",
  "session.error",
  "session.compacted",
  "permission.asked",
  "permission.replied",
  "question.asked",
  "question.replied",
  "question.rejected",
  "message.updated",
  "message.part.updated",
  "todo.updated",
]);
const LOOK_EVERY_MS = 250;
/** A new session's first events come before it is on the screen. */
const SHOWN_WITHIN_MS = 10_000;
const MAX_REMEMBERED = 2000;

const burgee = sender("opencode");
const safely = guard(burgee);
/** @type {Map<string, string>} */
const latest = new Map();

/** @type {(key: string, value: unknown) => boolean} */
function changed(key, value) {
  const [before, now] = [latest.get(key), JSON.stringify(value)];
  latest.delete(key);
  latest.set(key, now);
  if (latest.size > MAX_REMEMBERED) latest.delete(latest.keys().next().value ?? "");
  return before !== now;
}

/**
 * Most events repeat an earlier one, or carry a few more words of a reply.
 * @param {Event} event
 */
function matters({ type, properties }) {
  if (type === "session.status") return changed(`status ${properties.sessionID}`, properties.status);
  if (type === "session.updated") {
    const { id, title, cost, model, directory, revert } = properties.info;
    return changed(id, [title, cost, model?.id, directory, revert?.messageID]);
  }
  if (type === "message.updated") {
    const { info } = properties;
    return info.role === "assistant" && info.time.completed && changed(info.id, info.error ?? null);
  }
  if (type === "permission.asked" || type === "question.asked") return changed(properties.id, null);
  if (type !== "message.part.updated") return true;
  const { part } = properties;
  if (part.type === "tool") {
    // Pruning rewrites the old calls.
    if (part.state.status === "completed" && part.state.time.compacted) return false;
    return part.state.status !== "pending" && changed(part.id, part.state.status);
  }
  if (part.type === "compaction") return changed(part.id, null);
  return part.type === "text" && (!part.time || part.time.end);
}

/** @param {Api} api */
function follow(api) {
  /** Terminals that share a server get one another's events, so only the sessions shown here count. */
  const shown = new Set();
  /** @type {{ root: string, until: number, dialog?: string, send: () => void }[]} */
  let early = [];
  /** The inputs of the running calls: a request for permission need not say what its call would do. */
  const inputs = new Map();
  const parents = new Map();

  /** @type {(type: string, properties: object) => object} */
  const payload = (type, properties) => ({ type, directory: api.state.path.directory, properties });

  /** @type {(id: string) => string} */
  function rootOf(id) {
    const parent = parents.get(id) ?? api.state.session.get(id)?.parentID;
    return parent ? rootOf(parent) : id;
  }

  const replies = inbox(({ session_id: sessionID, text }) => {
    const last = api.state.session.messages(sessionID).findLast((message) => message.role === "user");
    if (!last || !shown.has(sessionID)) return;
    // Without its agent, a Plan session's turn would run as Build.
    const { agent, model } = last;
    const parts = [{ type: /** @type {const} */ ("text"), text }];
    return api.client.session.promptAsync({ sessionID, agent, model, variant: model.variant, parts });
  });

  /** @param {Event} event */
  function take(event) {
    const { type, properties } = event;
    if (!properties.sessionID || !matters(event)) return;
    if (type === "message.part.updated" && properties.part.type === "tool") {
      const { messageID, callID, state } = properties.part;
      if (state.status === "running") inputs.set(`${messageID} ${callID}`, state.input);
      else inputs.delete(`${messageID} ${callID}`);
    }
    if (type === "session.created") parents.set(properties.sessionID, properties.info.parentID);
    const root = rootOf(properties.sessionID);
    const listens = (type === "session.status" && properties.status.type === "idle") || undefined;
    let send = () => burgee.send({ ...payload(type, properties), root, listens }, replies.open);
    if (type === "permission.asked" || type === "question.asked") {
      const { id, tool } = properties;
      const input = inputs.get(`${tool?.messageID} ${tool?.callID}`);
      const dialogs = type === "question.asked" ? api.client.question : api.client.permission;
      const answer = async (/** @type {string} */ printed) =>
        dialogs.reply({ ...JSON.parse(printed), requestID: id });
      send = () => burgee.send({ ...payload(type, properties), root, input, answerable: true }, answer);
    }
    if (shown.has(root)) return send();
    // A dialog that is still up counts however late its session is shown.
    const dialog = type === "permission.asked" || type === "question.asked" ? properties.id : undefined;
    early.push({ root, until: dialog ? Infinity : Date.now() + SHOWN_WITHIN_MS, dialog, send });
    if ("requestID" in properties) early = early.filter((held) => held.dialog !== properties.requestID);
    if (type === "session.status" && properties.status.type === "idle") {
      early = early.filter((held) => held.root !== properties.sessionID || !held.dialog);
    }
  }

  /** No event says which session is on the screen, or how large its model's window is. */
  function look() {
    const route = api.route.current;
    const id = "params" in route ? route.params?.sessionID : undefined;
    const info = typeof id === "string" ? api.state.session.get(rootOf(id)) : undefined;
    if (info && !shown.has(info.id)) {
      shown.add(info.id);
      early.filter(({ root }) => root === info.id).forEach(({ send }) => send());
    }
    early = early.filter(({ root, until }) => !shown.has(root) && until > Date.now());
    // The session is still loading, or a plugin's own page covers it for a while.
    if (!info && route.name !== "home") return;

    const model = info?.model;
    const limit =
      model && api.state.provider.find(({ id }) => id === model.providerID)?.models[model.id]?.limit;
    const sessionID = info?.id ?? null;
    // An old session's messages and tasks are loaded after it opens.
    const messages = sessionID ? api.state.session.messages(sessionID) : [];
    const todos = sessionID ? api.state.session.todo(sessionID) : [];
    if (!changed("route", [sessionID, limit, messages.length > 0, todos.length > 0])) return;
    const last = messages.findLast((message) => message.role === "assistant" && message.tokens.total);
    const status = sessionID && api.state.session.status(sessionID);
    const shows = payload("observer.route", { sessionID, info, limit, status, todos, last });
    burgee.send({ ...shows, listens: true }, replies.open);
  }

  look();
  for (const type of EVENTS) api.event.on(type, safely(take));
  api.lifecycle.onDispose(
    safely(() => {
      clearInterval(timer);
      replies.close();
      burgee.send(payload("observer.disposed", {}));
      return burgee.flush();
    }),
  );
  const timer = setInterval(safely(look), LOOK_EVERY_MS);
}

/** @type {import("@opencode-ai/plugin/tui").TuiPluginModule} */
export default { id: "burgee", tui: safely(follow) };
