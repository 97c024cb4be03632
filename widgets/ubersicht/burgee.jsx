// burgee for Übersicht: a frame around the `card` template. To change the layout, run `burgee template eject card`.
// Übersicht compiles this file by itself, so it has no fragments, async functions or other imports.
import { run } from "uebersicht";

const POSITION = "top: 24px; right: 24px;";
const MAX_ROWS = 7;

/**
 * @typedef {{ html: string, written: number, staleAt: number }} Card
 * @typedef {{ card?: Card, notice?: [string, string], remark?: { text: string, until: number } }} State
 * @typedef {{ type: string, output?: string, error?: unknown }} Update
 * @typedef {(update: Update) => void} Dispatch
 */

const STATE_DIR = "$HOME/.local/state/burgee";
const REF = /^[A-Za-z0-9_][A-Za-z0-9._/@:-]{0,511}$/;
/** The first line of the file: when it was written, and when it goes stale, or 0 for never. */
const STAMP = /^<!-- (\d+) (\d+) -->\n/;

export const command = `card="${STATE_DIR}/widget/card.html"; [ ! -e "$card" ] || exec cat "$card"`;
export const refreshFrequency = 1000;
/** @type {State} */
export const initialState = {};

/** @type {(error: unknown) => string} */
const reason = (error) => (error instanceof Error ? error.message : String(error)).trim();

/** @type {(update: Update) => State} */
const read = ({ output, error }) => {
  if (error) return { notice: ["Cannot read the card", reason(error)] };
  if (!output) return { notice: ["Nothing to show yet", "Run burgee install, then start an agent."] };
  const [stamp, written, staleAt] = STAMP.exec(output) ?? [];
  if (!stamp) return { notice: ["Widget too old", "Run burgee install to update it."] };
  const html = output.slice(stamp.length);
  return { card: { html, written: Number(written), staleAt: Number(staleAt) || Infinity } };
};

/** @type {(update: Update, previous: State) => State} */
export const updateState = (update, previous) =>
  update.type === "JUMPED"
    ? {
        ...previous,
        remark: { text: reason(update.error ?? update.output ?? ""), until: Date.now() / 1000 + 8 },
      }
    : { ...read(update), remark: previous.remark };

/**
 * Übersicht can only run a shell, so nothing but a checked ref goes into the command.
 * @type {(click: Event, dispatch: Dispatch) => void}
 */
const jump = (click, dispatch) => {
  // A link would replace the page that holds every widget.
  click.preventDefault();
  const ref = /** @type {Element} */ (click.target).closest("[data-ref]")?.getAttribute("data-ref");
  if (!ref || !REF.test(ref)) return;
  const script = `bin=$(cat "${STATE_DIR}/bin-path" 2>/dev/null); [ -x "$bin" ] && exec "$bin" jump ${ref}
    echo "Cannot find burgee. Run burgee install." >&2`;
  run(script).then(
    (output) => dispatch({ type: "JUMPED", output }),
    (error) => dispatch({ type: "JUMPED", error }),
  );
};

/** @type {(seconds: number) => string} */
const span = (seconds) => {
  const [hours, minutes] = [seconds / 3600, (seconds / 60) % 60].map(Math.floor);
  return hours ? `${hours}h ${minutes}m` : `${minutes}m`;
};

/** @type {(root: ShadowRoot) => void} */
const limitRows = (root) => {
  const rows = Array.from(root.querySelectorAll("[data-ref]"));
  const dropped = [...new Set(rows.map((row) => row.getAttribute("data-ref")))].slice(MAX_ROWS);
  rows.filter((row) => dropped.includes(row.getAttribute("data-ref"))).forEach((row) => row.remove());
  const more = root.querySelector("[data-more]");
  if (!more || !dropped.length) return;
  more.textContent = String(Number(more.textContent) + dropped.length);
  more.closest("[hidden]")?.removeAttribute("hidden");
};

/** @type {WeakMap<Element, string>} */
const drawn = new WeakMap();

/**
 * A shadow root keeps the card's styles from the other widgets.
 * @type {(host: Element, html: string, dispatch: Dispatch) => void}
 */
const draw = (host, html, dispatch) => {
  const root = host.shadowRoot ?? host.attachShadow({ mode: "open" });
  if (!drawn.has(host)) root.addEventListener("click", (click) => jump(click, dispatch));
  if (drawn.get(host) !== html) {
    drawn.set(host, html);
    root.innerHTML = html;
    limitRows(root);
  }
  root.querySelectorAll("[data-since]").forEach((timer) => {
    const s = Math.max(0, Math.floor(Date.now() / 1000) - Number(timer.getAttribute("data-since")));
    if (s < 3600) timer.textContent = `${Math.floor(s / 60)}:${String(s % 60).padStart(2, "0")}`;
  });
};

/** @type {(state: State, dispatch: Dispatch) => unknown} */
export const render = ({ card, notice, remark }, dispatch) => {
  const now = Date.now() / 1000;
  const stale = card && now >= card.staleAt;
  const said = stale
    ? ["Not updating", `Last heard ${span(now - card.written)} ago. Run burgee doctor.`]
    : notice;
  return (
    <div>
      {said && (
        <aside className="notice">
          <h1>{said[0]}</h1>
          {said[1]}
        </aside>
      )}
      {card && (
        <div
          className={stale ? "card stale" : "card"}
          ref={(/** @type {Element | null} */ host) => host && draw(host, card.html, dispatch)}
        />
      )}
      {remark?.text && now < remark.until && <aside className="remark">{remark.text}</aside>}
    </div>
  );
};

export const className = `
  ${POSITION}
  -webkit-user-select: none; user-select: none; cursor: default;
  aside {
    box-sizing: border-box; width: 0; min-width: max(100%, 260px); padding: 14px 18px; border-radius: 22px;
    font: 12px/16px -apple-system, Inter, sans-serif; overflow-wrap: anywhere;
    color: #1c1d21; background: rgba(250, 250, 252, 0.92); box-shadow: 0 8px 28px rgba(0, 0, 0, 0.2);
    @media (prefers-color-scheme: dark) { color: #f3f4f6; background: rgba(26, 27, 32, 0.92); }
  }
  h1 { margin: 0; font-size: 18px; line-height: 22px; font-weight: 650; }
  aside + div, div + aside { margin-top: 8px; }
  .stale { filter: grayscale(1); opacity: 0.55; }
`;
