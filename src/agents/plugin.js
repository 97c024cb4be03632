import { spawn } from "node:child_process";
import { rmSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:net";
import { homedir } from "node:os";
import { join } from "node:path";

/** A hook takes milliseconds. These only guard against one that hangs. */
const HOOK_MS = 5000;
const EXIT_MS = 1000;
const MAX_QUEUED = 1000;

/**
 * Hands events to `burgee hook AGENT`, one at a time so that they stay in order.
 * @param {string} agent
 */
export function sender(agent) {
  let queue = Promise.resolve();
  let queued = 0;
  return {
    /**
     * Returns at once. Without burgee, the event is dropped.
     * @param {object} payload
     * @param {(printed: string) => Promise<unknown>} [onAnswer]
     */
    send(payload, onAnswer) {
      if (queued >= MAX_QUEUED) return;
      const input = JSON.stringify(payload);
      queued++;
      queue = queue
        .then(() => atMost(HOOK_MS, run(agent, input, onAnswer)))
        .catch(() => {})
        .finally(() => queued--);
    },
    /** For an agent that is about to exit. */
    flush: () => atMost(EXIT_MS, queue),
  };
}

/**
 * Resolves when the hook closes its standard error: it has then recorded the event, even if it waits on.
 * @param {string} agent
 * @param {string} input
 * @param {(printed: string) => Promise<unknown>} [onAnswer]
 * @returns {Promise<void>}
 */
async function run(agent, input, onAnswer) {
  const state = process.env.BURGEE_HOME || join(homedir(), ".local/state/burgee");
  const burgee = (await readFile(join(state, "bin-path"), "utf8")).trimEnd();
  const env = { ...process.env, BURGEE_AGENT_PID: String(process.pid) };
  // The session's own directory may have been deleted.
  const hook = spawn(burgee, ["hook", agent], { env, cwd: "/" });
  return new Promise((resolve) => {
    let printed = "";
    hook.on("error", () => resolve());
    hook.on("close", () => printed && onAnswer?.(printed).catch(() => {}));
    hook.stdout.on("data", (data) => (printed += data));
    hook.stderr.on("close", resolve).resume();
    hook.stdin.on("error", () => {}).end(input);
  });
}

/**
 * @param {number} ms
 * @param {Promise<void>} work
 * @returns {Promise<void>}
 */
function atMost(ms, work) {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(resolve, ms);
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

/**
 * Takes `burgee reply`'s messages. A hook names the socket only once the user has turned answers on.
 * @param {(message: { session_id: string, text: string }) => unknown} deliver
 */
export function inbox(deliver) {
  const server = createServer((socket) => {
    let line = "";
    socket.setEncoding("utf8").on("data", (data) => (line += data));
    socket.on("error", () => {}).on("end", () => take(line).catch(() => {}));
  });
  const take = async (/** @type {string} */ line) => deliver(JSON.parse(line));
  let used = false;
  server.on("error", () => {});
  return {
    async open(/** @type {string} */ printed) {
      if (used) return;
      const { listen } = JSON.parse(printed);
      used = true;
      // A process that had this pid may have left one.
      rmSync(listen, { force: true });
      server.listen(listen).unref();
    },
    close() {
      used = true;
      server.close();
    },
  };
}

/**
 * Wraps a handler so that nothing it throws reaches the agent. burgee is told once, for `burgee doctor`.
 * @param {ReturnType<typeof sender>} burgee
 */
export function guard(burgee) {
  let told = false;
  /** @type {<A extends unknown[]>(handler: (...args: A) => unknown) => (...args: A) => Promise<void>} */
  return (handler) =>
    async (...args) => {
      try {
        await handler(...args);
      } catch (error) {
        if (!told) burgee.send({ type: "observer.failed", message: String(error) });
        told = true;
      }
    };
}
