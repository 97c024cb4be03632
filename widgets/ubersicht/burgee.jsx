// burgee for Übersicht: which coding agent needs you. Click a row to jump to its session.
// Übersicht compiles this file by itself, so it has no fragments, async functions or other imports.
import { run } from "uebersicht";

const POSITION = "top: 24px; right: 24px;";
const MAX_ROWS = 7;

/**
 * The parts of feed.schema.json that are drawn.
 * @typedef {string | null} Text
 * @typedef {{ id: string, ref?: Text, agent: string, state: string, since: number | null, title: Text,
 *   project: Text, branch: Text, activity: Text, waiting_for: Text, error: Text, subagents: number | null,
 *   label?: Text, reply_end?: Text, options?: string[],
 *   plan: { done: number, total: number } | null, loop: { next_at: number | null } | null }} Session
 * @typedef {{ name: string, percent: number | null, resets_at: number | null, level: Text,
 *   runs_out_at: number | null }} Limit
 * @typedef {{ agent: string, account: Text, windows: Limit[] }} Usage
 * @typedef {{ turns: number, working: number, waiting: number, cost_usd: number | null }} Today
 * @typedef {{ generated_at: number, stale_at: number | null, counts: Record<string, number>, more: number,
 *   sessions: Session[], today?: Today | null, usage?: Usage[], problems?: { source: string, message: string }[],
 *   machines?: { name: string, error: Text }[],
 *   colors?: Record<string, { light: string, dark: string }>, glyphs?: Record<string, string> }} Feed
 * @typedef {{ feed?: Feed, notice?: [string, string], remark?: { text: string, until: number } }} State
 * @typedef {{ type: string, output?: string, error?: unknown }} Event
 * @typedef {(event: Event) => void} Dispatch
 */

const STATE_DIR = "$HOME/.local/state/burgee";
const REF = /^[A-Za-z0-9_][A-Za-z0-9._/@:-]{0,511}$/;
const NEEDS_YOU = new Map([
  ["permission", "Needs permission"],
  ["question", "Has a question"],
  ["error", "Failed"],
]);

export const command = `feed="${STATE_DIR}/widget/feed.json"; [ ! -e "$feed" ] || exec cat "$feed"`;
export const refreshFrequency = 1000;
/** @type {State} */
export const initialState = {};

/** @type {(error: unknown) => string} */
const reason = (error) => (error instanceof Error ? error.message : String(error)).trim();

/** @type {(event: Event) => State} */
const read = ({ output, error }) => {
  if (error) return { notice: ["Cannot read the feed", reason(error)] };
  if (!output) return { notice: ["No feed yet", "Run burgee install, then start an agent."] };
  try {
    const feed = JSON.parse(output);
    if (feed.schema > 1) return { notice: ["Widget too old", "Run burgee install to update it."] };
    if (!feed.counts || !Array.isArray(feed.sessions)) throw new Error("It has no counts or sessions");
    return { feed };
  } catch (cause) {
    return { notice: ["Cannot read the feed", `${reason(cause)}. Run burgee doctor.`] };
  }
};

/** @type {(event: Event, previous: State) => State} */
export const updateState = (event, previous) =>
  event.type === "JUMPED"
    ? {
        ...previous,
        remark: { text: reason(event.error ?? event.output ?? ""), until: Date.now() / 1000 + 8 },
      }
    : { ...read(event), remark: previous.remark };

/**
 * A feed from an older ejected template has no `ref`.
 * @type {(session: Session) => string}
 */
const refOf = ({ ref, id }) => ref ?? id;

/**
 * Übersicht can only run a shell, so nothing but a checked ref goes into the command.
 * @type {(ref: string, dispatch: Dispatch) => void}
 */
const jump = (ref, dispatch) => {
  if (!REF.test(ref)) return;
  const script = `bin=$(cat "${STATE_DIR}/bin-path" 2>/dev/null); [ -x "$bin" ] && exec "$bin" jump ${ref}
    echo "Cannot find burgee. Run burgee install." >&2`;
  run(script).then(
    (output) => dispatch({ type: "JUMPED", output }),
    (error) => dispatch({ type: "JUMPED", error }),
  );
};

/** @type {(seconds: number) => string} */
const span = (seconds) => {
  const s = Math.max(0, Math.floor(seconds));
  const [days, hours, minutes] = [s / 86400, (s / 3600) % 24, (s / 60) % 60].map(Math.floor);
  if (days) return hours ? `${days}d ${hours}h` : `${days}d`;
  if (hours) return minutes ? `${hours}h ${minutes}m` : `${hours}h`;
  return minutes ? `${minutes}m` : `${s}s`;
};

/** @type {(seconds: number) => string} */
const stopwatch = (seconds) => {
  const s = Math.max(0, Math.floor(seconds));
  return s < 3600 ? `${Math.floor(s / 60)}:${String(s % 60).padStart(2, "0")}` : span(s);
};

/** @type {(word: string) => string} */
const plain = (word) => word.replace(/_/g, " ").replace(/^./, (first) => first.toUpperCase());

/** @type {(feed: Feed, key: Text) => object} */
const tint = (feed, key) => {
  const color = key ? feed.colors?.[key] : undefined;
  return { "--light": color?.light ?? "#6b7280", "--dark": color?.dark ?? "#9ca3af" };
};

/** @type {(counts: Feed["counts"]) => [string, string]} */
const summary = ({ needs_you, died, working, done, idle, total }) => {
  const parts = [
    needs_you && `${needs_you} ${needs_you === 1 ? "needs" : "need"} you`,
    died && `${died} died`,
    working && `${working} working`,
    done && `${done} done`,
  ].filter(Boolean);
  if (!total && !died) return ["No sessions", "Agents show up here as they start."];
  return [parts.shift() || "All quiet", [...parts, idle && `${idle} idle`].filter(Boolean).join(" · ")];
};

/** @type {(session: Session, now: number) => string} */
const progress = ({ plan, subagents, loop }, now) =>
  [
    subagents && `${subagents} ${subagents === 1 ? "subagent" : "subagents"}`,
    plan?.total && `${plan.done}/${plan.total}`,
    loop && (loop.next_at && loop.next_at > now ? `↻ in ${span(loop.next_at - now)}` : "↻"),
  ]
    .filter(Boolean)
    .join(" · ");

/** @param {{ title: string, detail: string, style?: object }} props */
const Header = ({ title, detail, style }) => (
  <header className={style ? "tinted" : ""} style={style}>
    <svg viewBox="0 0 24 24" aria-hidden="true">
      <path d="M5.5 3v18" fill="none" strokeWidth="1.8" />
      <path d="M8.6 4.6 20.5 9.5 8.6 14.4z" strokeWidth="1.4" />
    </svg>
    <div>
      <h1>{title}</h1>
      {detail && <p>{detail}</p>}
    </div>
  </header>
);

/** @param {{ session: Session, feed: Feed, now: number, stale: boolean, dispatch: Dispatch }} props */
const Row = ({ session, feed, now, stale, dispatch }) => {
  const { since, title, project, branch, agent, waiting_for, activity, error } = session;
  const state = error === "died" ? "error" : session.state;
  const urgent = NEEDS_YOU.has(state);
  const busy = state === "working" || state === "compacting";
  const label = state === "error" && error ? plain(error) : (NEEDS_YOU.get(state) ?? plain(state));
  const doing = state === "working" && activity;
  const place = session.label ?? project;
  const facts = [
    title && place,
    agent !== "claude" && plain(agent),
    doing || ((urgent || !title) && place === project && branch),
  ].filter(Boolean);
  return (
    <li className={urgent ? "tinted urgent" : "tinted"} style={tint(feed, state)} data-state={state}>
      <button onClick={() => jump(refOf(session), dispatch)}>
        <span className="glyph">{feed.glyphs?.[state] ?? "•"}</span>
        <bdi className="name">{title || place || plain(agent)}</bdi>
        <time>{since && !stale ? (urgent || busy ? stopwatch : span)(now - since) : ""}</time>
        <span className="facts">
          <span className="where">
            {!doing && <b>{label}</b>}
            {facts.map((fact, index) => (
              <span key={index}>
                <bdi>{fact}</bdi>
              </span>
            ))}
          </span>
          {!stale && <span className="progress">{progress(session, now)}</span>}
        </span>
        {urgent && waiting_for && plain(waiting_for) !== label && <bdi className="ask">{waiting_for}</bdi>}
        {!!session.options?.length && <bdi className="said">{session.options.join(" / ")}</bdi>}
        {state === "done" && session.reply_end && <bdi className="said">{session.reply_end}</bdi>}
      </button>
    </li>
  );
};

/** @param {{ limit: Limit, feed: Feed, now: number }} props */
const Meter = ({ limit: { name, percent, level, resets_at, runs_out_at }, feed, now }) => (
  <div className="meter tinted" style={tint(feed, level)}>
    <b>{name}</b>
    <span className="track">
      <span style={{ width: `${Math.min(100, Number(percent))}%` }} />
    </span>
    <b className="percent">{Math.round(Number(percent))}%</b>
    {runs_out_at && runs_out_at > now ? (
      <span className="when short">out in {span(runs_out_at - now)}</span>
    ) : (
      <span className="when">{resets_at ? `resets ${span(resets_at - now)}` : ""}</span>
    )}
  </div>
);

/** @param {{ feed: Feed, now: number }} props */
const Limits = ({ feed, now }) => {
  // An empty feed is not rewritten, so its figures can outlive their window.
  /** @type {(limit: Limit) => boolean} */
  const holds = ({ percent, resets_at }) => percent !== null && (!resets_at || resets_at > now);
  const accounts = (feed.usage ?? []).filter(({ windows }) => windows.some(holds));
  if (!accounts.length) return null;
  return (
    <footer>
      {accounts.map(({ agent, account, windows }, index) => (
        <section key={index}>
          {accounts.length > 1 && (
            <h2>{account && account !== "default" ? `${plain(agent)} · ${account}` : plain(agent)}</h2>
          )}
          {windows.filter(holds).map((limit) => (
            <Meter key={limit.name} limit={limit} feed={feed} now={now} />
          ))}
        </section>
      ))}
    </footer>
  );
};

/** @param {{ feed: Feed }} props */
const TodayLine = ({ feed: { today, generated_at } }) => {
  if (!today || new Date(generated_at * 1000).toDateString() !== new Date(Date.now()).toDateString())
    return null;
  const parts = [
    `${today.turns} ${today.turns === 1 ? "turn" : "turns"}`,
    `${span(today.working)} working`,
    today.waiting && `${span(today.waiting)} waiting`,
    today.cost_usd && `$${today.cost_usd.toFixed(2)}`,
  ];
  return <p className="today">Today: {parts.filter(Boolean).join(" · ")}</p>;
};

/** @type {(state: State, dispatch: Dispatch) => unknown} */
export const render = ({ feed, notice, remark }, dispatch) => {
  if (!feed) return <main hidden={!notice}>{notice && <Header title={notice[0]} detail={notice[1]} />}</main>;
  const now = Date.now() / 1000;
  const stale = now >= (feed.stale_at ?? Infinity);
  const rows = feed.sessions.slice(0, MAX_ROWS);
  const more = feed.sessions.length - rows.length + feed.more;
  const [title, detail] = stale
    ? ["Not updating", `Last heard ${span(now - feed.generated_at)} ago. Run burgee doctor.`]
    : summary(feed.counts);
  const warnings = (feed.problems ?? []).map(({ source, message }) => `${source}: ${message}`);
  const lost = (feed.machines ?? []).filter(({ error }) => error).map(({ name }) => name);
  if (remark?.text && now < remark.until) warnings.unshift(remark.text);
  return (
    <main className={stale ? "stale" : ""}>
      <Header
        title={title}
        detail={detail}
        style={rows.length && !stale ? tint(feed, rows[0].state) : undefined}
      />
      <ul>
        {rows.map((session) => (
          <Row key={`${session.agent} ${refOf(session)}`} {...{ session, feed, now, stale, dispatch }} />
        ))}
      </ul>
      {more > 0 && <p className="more">and {more} more</p>}
      {!stale && lost.length > 0 && <p className="lost">{lost.join(", ")} out of reach</p>}
      {warnings.length > 0 && (
        <p className="warning tinted" style={tint(feed, "error")}>
          {warnings.length > 1 ? `${warnings[0]} (and ${warnings.length - 1} more)` : warnings[0]}
        </p>
      )}
      {!stale && <TodayLine feed={feed} />}
      {!stale && <Limits feed={feed} now={now} />}
    </main>
  );
};

export const className = `
  ${POSITION}
  width: 344px;
  font: 12px/16px -apple-system, Inter, sans-serif;
  -webkit-font-smoothing: antialiased; -webkit-user-select: none; user-select: none; cursor: default;
  color: var(--ink);
  --ink: #1c1d21; --soft: #5d616b; --line: rgba(0, 0, 0, 0.08); --card: rgba(250, 250, 252, 0.92);
  --tint: var(--soft); --wash: 0.16;
  .tinted { --tint: var(--light); }
  @media (prefers-color-scheme: dark) {
    --ink: #f3f4f6; --soft: #a3a8b3; --line: rgba(255, 255, 255, 0.1); --card: rgba(26, 27, 32, 0.92);
    --wash: 0.1;
    .tinted { --tint: var(--dark); }
  }

  h1, h2, p, ul { margin: 0; padding: 0; }
  b { font-weight: 500; }
  time, .progress, .meter { font-variant-numeric: tabular-nums; }
  main {
    padding: 8px; border-radius: 22px; background: var(--card);
    -webkit-backdrop-filter: blur(24px); backdrop-filter: blur(24px);
    box-shadow: inset 0 0 0 1px var(--line), 0 8px 28px rgba(0, 0, 0, 0.2);
  }
  header { display: flex; gap: 10px; align-items: center; padding: 8px 10px; }
  header div { min-width: 0; overflow-wrap: anywhere; }
  header p { color: var(--soft); }
  h1 { font-size: 18px; line-height: 22px; font-weight: 650; letter-spacing: -0.01em; }
  svg { flex: none; width: 30px; margin: 0 -3px 0 -5px; fill: var(--tint); stroke: var(--tint); }
  path { stroke-linecap: round; stroke-linejoin: round; }

  li { display: block; position: relative; }
  /* The brighter colour of the pair makes the cleaner wash, in either appearance. */
  li::before { content: ""; position: absolute; inset: 0; border-radius: 14px; background: var(--dark); opacity: 0; }
  li:hover::before { opacity: calc(var(--wash) * 0.8); }
  .urgent { margin: 3px 0; }
  .urgent::before { opacity: var(--wash); }
  .urgent:hover::before { opacity: calc(var(--wash) * 1.5); }
  button {
    position: relative; display: grid; grid-template-columns: 22px minmax(0, 1fr) auto; gap: 1px 10px;
    width: 100%; margin: 0; padding: 6px 10px; border: 0; outline: 0; background: none;
    font: inherit; color: inherit; text-align: left; cursor: pointer;
  }
  .urgent button { padding: 7px 10px; }
  .glyph { color: var(--tint); text-align: center; font-size: 13px; font-weight: 700; overflow: hidden; }
  .name, .where, h2, .meter b { overflow: hidden; white-space: nowrap; text-overflow: ellipsis; }
  .name { font-size: 13px; font-weight: 600; letter-spacing: -0.005em; }
  [data-state="idle"] .name { font-weight: 500; color: var(--soft); }
  time, .facts, .more, .when, h2 { color: var(--soft); font-size: 11px; }
  .urgent time { color: var(--tint); font-weight: 600; }
  .facts { grid-column: 2 / 4; display: flex; gap: 8px; justify-content: space-between; }
  .where b { color: var(--tint); }
  .where > * + *::before { content: " · "; }
  .progress { flex: none; }
  .ask, .said, .warning { display: -webkit-box; -webkit-box-orient: vertical; -webkit-line-clamp: 2; overflow: hidden; }
  .ask, .said { grid-column: 2 / 4; margin-top: 3px; overflow-wrap: anywhere; }
  .ask + .said { margin-top: 0; color: var(--soft); font-size: 11px; }
  [data-state="permission"] .ask { font: 11px/16px ui-monospace, "DejaVu Sans Mono", monospace; word-break: break-all; }
  .stale ul { filter: grayscale(1); opacity: 0.55; }
  .more { padding: 2px 10px 6px 42px; }
  .today, .lost { margin: 4px 10px 6px; color: var(--soft); font-size: 11px; }
  .warning { margin: 4px 10px 6px; color: var(--tint); font-size: 11px; overflow-wrap: anywhere; }

  footer { display: grid; grid-template-columns: auto minmax(60px, 1fr) auto auto; gap: 4px 10px; }
  footer { align-items: center; margin: 6px 10px; padding-top: 10px; border-top: 1px solid var(--line); }
  section, .meter { display: contents; font-size: 11px; }
  h2 { grid-column: 1 / -1; font-weight: 500; }
  section + section h2 { margin-top: 4px; }
  .meter b { min-width: 22px; max-width: 80px; }
  .track { height: 5px; border-radius: 3px; background: var(--line); overflow: hidden; }
  .track span { display: block; height: 100%; border-radius: 3px; background: var(--tint); }
  .percent, .when { text-align: right; white-space: nowrap; }
  .short { color: var(--tint); font-weight: 500; }
`;
