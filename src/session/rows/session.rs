//! One session as templates see it.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Color;
use crate::session::{Bead, Git, PullRequest, Question, Request, State, StepStatus};

pub type Values = BTreeMap<String, Option<String>>;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Row {
    /// The agent's own id for the session.
    pub id: String,
    /// What commands take for this row. Opaque, and safe to use in an action.
    pub r#ref: String,
    /// The start of its id, long enough to differ from every other row's.
    pub short_id: String,
    /// The shortest name that tells it from the other rows: `api`, `shop/coupons`, `shop@main`, `shop:codex`. Another machine's starts with its name: `box:api`.
    pub label: String,
    /// `claude`, `codex`, `copilot`, `gemini`, `opencode`, `pi`, `qwen`, `koryph`, or the name given to `burgee report`.
    pub agent: String,
    /// It comes from `burgee report`, which may use an agent's name.
    #[serde(skip)]
    pub reported: bool,
    /// The name of the machine that it runs on; null for this one.
    pub machine: Option<String>,
    /// The seconds that have been added to another machine's times.
    #[serde(skip)]
    pub clock_shift: i64,
    /// The label of the account that it runs under.
    pub account: String,
    /// `permission`, `question`, `error`, `working`, `compacting`, `done`, `idle` or `ended`.
    pub state: State,
    /// Whether the state is `permission`, `question` or `error`.
    pub needs_you: bool,
    /// Whether it ended by being killed or crashing in mid-turn, and you have neither seen nor resumed it.
    pub died: bool,
    /// Whether it has ended and left nothing to see. Lists leave these out.
    pub closed: bool,
    /// Whether its latest turn was interrupted, suspended, failed, or has yet to end. False if it has had none.
    pub unfinished: bool,
    /// When it entered this state.
    pub since: i64,
    /// When it last did anything.
    pub active_at: i64,
    /// Your name for it, else the generated title, else the last prompt.
    pub title: Option<String>,
    /// The repository's name, else the folder's.
    pub project: Option<String>,
    /// The git branch.
    pub branch: Option<String>,
    /// The name of the linked git worktree's folder; null in a repository's main checkout.
    pub worktree: Option<String>,
    /// Whether that worktree has been removed since it ended, so that it cannot be resumed.
    pub worktree_is_gone: bool,
    /// Where it is in tmux.
    pub tmux: Option<TmuxPlace>,
    /// Uncommitted changes and distance from upstream, as the watcher last saw them.
    pub git: Option<Git>,
    /// The folder that it works in.
    pub cwd: Option<String>,
    /// What it is doing or wants to do: `editing auth.rs`, `$ cargo test`, `thinking`.
    pub activity: Option<String>,
    /// Whether it is working with no tool or subagent running.
    pub thinking: bool,
    /// Whether it is working, and has shown no activity for `sessions.quiet_after`.
    pub quiet: bool,
    /// When its agent will try a failed request again.
    pub retry_at: Option<i64>,
    /// In place of `activity`, while it is quiet or waits long to retry: `quiet for 12m: $ cargo test`, `retrying in 4m`.
    pub stall: Option<String>,
    /// What it needs you for, in a few words.
    pub waiting_for: Option<String>,
    /// The pending or running command, the question, or the error's message, at more length.
    pub detail: Option<String>,
    /// The answers that its first question offers.
    pub options: Vec<String>,
    /// All that it asks, where its agent gives a list.
    pub questions: Vec<Question>,
    /// The message that ended its turn, as one line of plain text, at most 2,000 characters. Null again at the next prompt.
    pub reply: Option<String>,
    /// The reply's closing sentence or question.
    pub reply_end: Option<String>,
    /// The reply with its line breaks.
    pub reply_lines: Vec<String>,
    /// What its permission prompt is for: the tool, its fields, and a change as lines that start with `+` and `-`.
    pub input: Vec<String>,
    /// Why `input` is not exactly what would run; null if it is.
    pub input_flaw: Option<String>,
    /// The kind of error, such as `rate_limit`, `server_error` or `died`.
    pub error: Option<String>,
    /// When a turn that hit a usage limit will go on by itself, in the agent's words: `at 7:23pm`.
    pub continues: Option<String>,
    /// Where it runs: `tmux`, `iTerm`, `VS Code`, `desktop`, `background`, `SDK` and so on.
    pub host: Option<String>,
    /// Whether it runs with nobody at it, as `claude -p` does.
    pub unattended: bool,
    /// The model's name.
    pub model: Option<String>,
    /// Context used: the agent's own percentage where it gives one, else the share of the whole window.
    pub context_percent: Option<u64>,
    /// Context used, in tokens.
    pub context_tokens: Option<u64>,
    /// What it has cost so far, in US dollars.
    pub cost_usd: Option<f64>,
    /// What the totals count of it: with its subagents, and without what a fork or a resume brought along.
    pub spent_usd: Option<f64>,
    /// Lines that it has added.
    pub lines_added: Option<u64>,
    /// Lines that it has removed.
    pub lines_removed: Option<u64>,
    /// Its permission mode, such as `default`, `plan` or `acceptEdits`, as of its last hook.
    pub permission_mode: Option<String>,
    /// The pull request of its branch, where the status line has given one.
    pub pr: Option<PullRequest>,
    /// What your `[[values]]` last printed, by name, with those that run in its directory.
    pub values: Values,
    /// Its task list.
    pub plan: Option<Plan>,
    /// How many subagents are running.
    pub subagents: usize,
    /// What the running subagents are called.
    pub subagent_names: Vec<String>,
    /// Set while a /loop is running.
    pub r#loop: Option<Loop>,
    /// Whether a loop or monitor started its latest turn and will start another. Such a turn's end raises no alert.
    pub routine: bool,
    /// Set while its dialog can be answered with `burgee allow`, `deny` or `answer`.
    pub request: Option<Request>,
    /// Whether `burgee reply` can send it a prompt now.
    pub can_reply: bool,
    /// How its agent takes a reply, if not as your own prompt. Show it wherever you offer one.
    pub reply_caveat: Option<String>,
    /// Whether it has a result that you have seen, which `burgee session unread` brings back.
    pub seen: bool,
    /// Whether you have marked its result unread.
    pub unread: bool,
    /// Whether `burgee session close` would refuse it, since its process is unknown or serves other sessions.
    pub unclosable: bool,
    /// Set on work that koryph dispatched.
    pub bead: Option<Bead>,
    /// The folder that it is filed in.
    pub folder: Option<FolderLabel>,
    /// What commands take for its folder. Safe to use in an action.
    pub folder_id: Option<String>,
    /// What commands take for its project. Safe to use in an action.
    pub project_id: Option<String>,
    /// Whether its project is pinned.
    pub pinned: bool,
    /// Whether `title` is a name that you gave it with `burgee session rename`.
    pub renamed: bool,
    /// Whether its alerts are muted, until `burgee alerts unmute`.
    pub muted: bool,
    /// Whether its alerts are snoozed.
    pub snoozed: bool,
    /// When that snooze ends, in Unix seconds; null if it lasts until the state changes.
    pub snoozed_until: Option<i64>,
    /// The id of its own sound, `none`, or `file` for a path; null if it has not been given one.
    pub sound: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct TmuxPlace {
    /// The tmux session's name.
    pub session: Option<String>,
    /// The window's number.
    pub window: Option<u32>,
    /// The window's name.
    pub window_name: Option<String>,
    /// The pane's id, such as `%7`.
    pub pane: String,
    /// tmux names other windows after whatever runs in them, which makes a poor label.
    #[serde(skip)]
    pub named_by_user: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Plan {
    /// Steps completed.
    pub done: usize,
    /// Steps in all.
    pub total: usize,
    /// The first step in progress, else the first pending one.
    pub current: Option<String>,
    /// Every step, in order.
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Step {
    /// What the step is.
    pub text: String,
    /// `pending`, `in_progress` or `completed`.
    pub status: StepStatus,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Loop {
    /// Which cycle this is, counting from 1.
    pub cycle: u32,
    /// Seconds between cycles.
    pub every: Option<i64>,
    /// When the next cycle runs.
    pub next_at: Option<i64>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct FolderLabel {
    /// The folder's name.
    pub name: String,
    /// One of `folder_colors`.
    pub color: Color,
}
