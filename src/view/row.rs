//! One session as templates see it.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::arrangement::FolderLabel;
use crate::agents::{self, accounts, calls};
use crate::session::{
    Bead, Call, Failure, Git, Key, PullRequest, Reply, Request, Session, State, StepStatus, seconds, text,
};
use crate::snapshot::Snapshot;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Row {
    /// The agent's own id for the session.
    pub id: String,
    /// What commands take for this row. Opaque, and safe to use in an action.
    pub r#ref: String,
    /// The start of its id, long enough to differ from every other row's.
    pub short_id: String,
    /// The shortest name that tells it from the other rows: `api`, `shop/coupons`, `shop@main`, `shop:codex`.
    pub label: String,
    /// `claude`, `codex`, `copilot`, `gemini`, `opencode`, `pi`, `qwen`, `koryph`, or the name given to `burgee report`.
    pub agent: String,
    /// It comes from `burgee report`, which may use an agent's name.
    #[serde(skip)]
    pub reported: bool,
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
    /// What it needs you for, in a few words.
    pub waiting_for: Option<String>,
    /// The pending or running command, the question, or the error's message, at more length.
    pub detail: Option<String>,
    /// The answers that its question offers.
    pub options: Vec<String>,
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
    /// Lines that it has added.
    pub lines_added: Option<u64>,
    /// Lines that it has removed.
    pub lines_removed: Option<u64>,
    /// Its permission mode, such as `default`, `plan` or `acceptEdits`, as of its last hook.
    pub permission_mode: Option<String>,
    /// The pull request of its branch, where the status line has given one.
    pub pr: Option<PullRequest>,
    /// What your `[[values]]` last printed, by name, with those that run in its directory.
    pub values: super::values::Values,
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
    /// Set while its permission prompt can be answered with `burgee allow` or `burgee deny`.
    pub request: Option<Request>,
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

pub(super) fn all(snapshot: &Snapshot) -> Vec<Row> {
    let board = &snapshot.board;
    let spoken_for: BTreeSet<_> =
        board.live().filter_map(|session| session.facts.stands_for.as_ref()).collect();
    let listed =
        board.sessions().iter().filter(|session| session.is_listed() && !spoken_for.contains(&session.key));
    let row = |session: &Session| {
        let worker = session
            .facts
            .stands_for
            .as_ref()
            .and_then(|key| board.get(key))
            .filter(|worker| worker.is_live());
        let row = Row::of(session, snapshot);
        match worker {
            Some(worker) => row.joined_with(Row::of(worker, snapshot)),
            None => row,
        }
    };
    listed.chain(&snapshot.saved.recalled).map(row).collect()
}

impl Row {
    pub fn key(&self) -> Option<Key> {
        Key::parse(&self.agent, &self.id)
    }

    /// Whether it is a session of an agent that burgee can start.
    pub(super) fn is_conversation(&self) -> bool {
        !self.reported && agents::named(&self.agent).is_some_and(|agent| agent.program().is_some())
    }

    pub(super) fn of(session: &Session, snapshot: &Snapshot) -> Self {
        let Session { key, state, facts, .. } = session;
        let call = session.awaited_call().or(session.calls.last().filter(|_| *state == State::Working));
        let failure = session.failure.as_ref().filter(|_| *state == State::Error || session.has_died());
        let given_activity =
            facts.activity.clone().filter(|activity| !activity.is_empty() && session.is_live());
        let label = |call: &Call| match state {
            State::Permission => calls::as_request(&call.label),
            _ => call.label.clone(),
        };
        let busy_with = call.map(label).or(given_activity);
        let continues = session.continues.clone().filter(|_| matches!(state, State::Error | State::Idle));
        let later = continues.as_ref().map(|when| format!("continues {when}"));
        let thinking = *state == State::Working && busy_with.is_none() && session.subagents.is_empty();
        let thinking = thinking && facts.activity.is_none();
        let branch = facts.branch.clone().filter(|branch| !branch.is_empty());
        let reply = session.reply.as_ref().filter(|_| snapshot.config.privacy.replies);
        let input =
            session.asks.first().and_then(|ask| ask.input.as_ref()).filter(|_| *state == State::Permission);
        Self {
            id: key.id.to_string(),
            r#ref: key.to_string(),
            agent: key.agent.clone(),
            reported: session.is_reported(),
            account: accounts::label(
                &snapshot.home,
                &snapshot.config,
                &snapshot.board,
                &key.agent,
                facts.config_dir.as_deref(),
            ),
            state: *state,
            needs_you: state.needs_you(),
            died: session.has_died(),
            closed: !session.is_live() && !session.has_died(),
            since: seconds(session.since),
            active_at: seconds(session.active_at),
            title: session.title().map(Into::into),
            project: facts.project.clone(),
            git: facts.known_git().filter(|_| session.is_live() && branch.is_some()),
            branch,
            worktree: facts.worktree.clone().filter(|folder| !folder.is_empty()),
            tmux: TmuxPlace::of(session),
            cwd: facts.cwd.as_ref().and_then(|cwd| text::sanitize(&cwd.to_string_lossy(), text::DETAIL)),
            waiting_for: match state {
                State::Permission | State::Question => busy_with.clone().or(Some(state.name().into())),
                State::Error => {
                    let cause = failure.map_or("error".into(), in_a_few_words);
                    Some(later.iter().fold(cause, |cause, later| format!("{cause}, {later}")))
                }
                _ => failure.and_then(|death| death.message.clone()),
            },
            activity: busy_with.or_else(|| match (state, session.subagents.len()) {
                (State::Compacting, _) => Some("compacting".into()),
                (State::Working, 0) => thinking.then(|| "thinking".into()),
                (State::Working, 1) => Some("waiting for a subagent".into()),
                (State::Working, count) => Some(format!("waiting for {count} subagents")),
                (State::Idle, _) if facts.suspended == Some(true) => Some("suspended".into()),
                (State::Idle, _) => later,
                _ => None,
            }),
            thinking,
            continues,
            routine: session.is_routine(),
            detail: failure
                .map_or(call.and_then(|call| call.detail.clone()), |failure| failure.message.clone()),
            options: call
                .map(|call| call.options.clone())
                .filter(|_| *state == State::Question)
                .unwrap_or_default(),
            reply: reply.map(Reply::as_one_line),
            reply_end: reply.map(|reply| reply.end.clone()),
            reply_lines: reply.map(|reply| reply.lines.clone()).unwrap_or_default(),
            input: input.map(|input| input.lines.clone()).unwrap_or_default(),
            input_flaw: input.and_then(|input| input.flaw).map(|flaw| flaw.in_words().into()),
            error: failure.map(|failure| failure.kind.clone()),
            host: facts.host.clone(),
            unattended: session.is_unattended(),
            model: facts.model.clone(),
            context_percent: session.context.percent(),
            context_tokens: session.context.tokens,
            cost_usd: facts.cost_usd,
            lines_added: facts.lines_added,
            lines_removed: facts.lines_removed,
            permission_mode: facts.permission_mode.clone(),
            pr: facts.pr.clone().filter(|pr| pr.number > 0),
            values: super::values::of(snapshot, facts.cwd.as_deref()),
            plan: Plan::of(session),
            subagents: session.subagents.len(),
            subagent_names: session.subagents.iter().filter_map(|subagent| subagent.name.clone()).collect(),
            r#loop: session.repeat.as_ref().map(|repeat| Loop {
                cycle: repeat.cycle,
                every: repeat.schedule.every,
                next_at: repeat.schedule.next_at.map(seconds),
            }),
            request: super::request::of(session, snapshot),
            bead: facts.bead.clone(),
            ..Self::default()
        }
    }

    /// A dispatcher knows the stage; the session that it started knows what is going on inside.
    fn joined_with(self, worker: Self) -> Self {
        let dispatched = Self {
            title: self.title,
            project: self.project,
            host: self.host,
            bead: self.bead,
            id: self.id,
            r#ref: self.r#ref,
            agent: self.agent,
            branch: self.branch.or(worker.branch.clone()),
            model: worker.model.clone().or(self.model),
            cost_usd: self.cost_usd.or(worker.cost_usd),
            ..worker
        };
        if self.state == State::Working && dispatched.state.is_mid_turn() {
            return dispatched;
        }
        let Self { state, needs_you, since, activity, thinking, waiting_for, detail, error, .. } = self;
        Self { state, needs_you, since, activity, thinking, waiting_for, detail, error, ..dispatched }
    }
}

/// A failure of no particular kind is told by its message.
fn in_a_few_words(failure: &Failure) -> String {
    let message = failure.message.as_deref().filter(|_| failure.kind == "error");
    message.and_then(|message| text::sanitize(message, text::LINE)).unwrap_or(failure.kind.replace('_', " "))
}

impl TmuxPlace {
    fn of(session: &Session) -> Option<Self> {
        let pane = session.facts.pane.as_ref().filter(|_| session.is_live())?;
        let window = session.facts.window.as_ref().filter(|window| window.pane == *pane);
        Some(Self {
            session: window.map(|window| window.session.clone()),
            window: window.map(|window| window.index),
            window_name: window.map(|window| window.name.clone()),
            pane: pane.id.clone(),
            named_by_user: window.is_some_and(|window| window.named_by_user),
        })
    }
}

impl Plan {
    fn of(session: &Session) -> Option<Self> {
        let with = |status| session.plan.iter().filter(move |step| step.status == status);
        (!session.plan.is_empty()).then(|| Self {
            done: with(StepStatus::Completed).count(),
            total: session.plan.len(),
            current: with(StepStatus::InProgress)
                .chain(with(StepStatus::Pending))
                .next()
                .map(|s| s.text.clone()),
            steps: session
                .plan
                .iter()
                .map(|step| Step { text: step.text.clone(), status: step.status })
                .collect(),
        })
    }
}
