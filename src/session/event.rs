//! What sources report, in terms common to all agents. All text in here is already sanitized.

use serde::{Deserialize, Serialize};

use super::limits::Reading;
use super::{
    Facts, Input, Key, Millis, PlanChange, Question, Reply, Request, Schedule, State, Terms, is_default,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Event {
    pub key: Key,
    pub at: Millis,
    pub via: Via,
    pub signals: Vec<Signal>,
}

impl Event {
    pub fn new(key: Key, at: Millis, via: Via, signals: Vec<Signal>) -> Self {
        Self { key, at, via, signals }
    }

    pub fn facts(&self) -> impl Iterator<Item = &Facts> {
        self.signals.iter().filter_map(|signal| match signal {
            Signal::Facts(facts) => Some(&**facts),
            _ => None,
        })
    }
}

/// How an event reached us, which decides how far it is trusted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Via {
    /// The agent told us as it happened.
    Hook,
    /// A live list of sessions: a registry, a server, a ledger.
    #[serde(rename = "roster")]
    Registry,
    /// A transcript, which trails the other sources and holds old history too.
    Log,
    /// Anything that is not the agent's own activity: the status line, a probe, the user.
    #[serde(rename = "aside")]
    Other,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Signal {
    Facts(Box<Facts>),
    /// The conversation came on screen; `resumed` when it may bring history with it.
    Opened {
        resumed: bool,
    },
    Prompted {
        text: Option<String>,
    },
    /// What submitted the latest prompt, which `text` repeats.
    Triggered {
        by: Trigger,
        text: Option<String>,
    },
    /// A turn is running; what started it is unknown.
    Running,
    /// A turn is running. If none was, a prompt has begun it.
    Began,
    CallStarted(Call),
    /// The call is past its dialog, if it had one.
    CallApproved {
        id: String,
    },
    /// The user has answered a dialog through burgee.
    Decided {
        label: String,
        allowed: bool,
    },
    CallEnded(Call),
    /// Every call of this actor is over, refused ones included.
    CallsEnded {
        actor: Option<String>,
    },
    Asked(Ask),
    /// A dialog may follow, unless something else decides first.
    Requested(Ask),
    /// The dialog for this actor's earliest request for this tool is up. With no such request, it is as given.
    Shown(Ask),
    /// A dialog is up; counts only when nothing better describes it.
    Waiting(Ask),
    /// The text of a dialog that the agent opened by itself; counts only if the session seems to be at one.
    Notice(Call),
    Answered {
        actor: Option<String>,
    },
    /// What else goes on after the turn that is about to finish.
    Ongoing(Ongoing),
    /// `background` lists the subagents still at work, where the agent says.
    Finished {
        background: Option<Vec<Subagent>>,
    },
    /// The model has had its last word, but the user's hooks can still send the turn back. Where a transcript
    /// is following the turn, that says when it is over.
    Stopping,
    /// The turn's end is not shown for a moment, since word of a hook that holds it may follow.
    Hold,
    /// Why the turn will not have finished if it stops now; `None` once it is past that.
    Setback(Option<Setback>),
    /// The running turn, if there is one, is over. It has finished, unless it had a setback.
    Stopped,
    /// The message that ended a turn.
    Replied(Reply),
    /// The reply is not the last word after all.
    ReplyGone,
    /// The latest prompt and its reply have been taken back.
    Rewound,
    /// What its tmux pane showed, while the agent had done nothing since `active_at`.
    Screen {
        shows: Sight,
        active_at: Millis,
    },
    Interrupted,
    Failed(Failure),
    /// When the failed turn will go on by itself, in the agent's words: `at 7:23pm`. `None` calls that off.
    Continues(Option<String>),
    /// No turn is running; how the last one ended is unknown.
    Quiet,
    /// As `Quiet`, and a turn that was still running takes its subagents with it.
    Halted,
    Compacting,
    Compacted,
    SubagentStarted(Subagent),
    SubagentStopped {
        id: String,
    },
    /// The agent's own busy, waiting or idle status. `stamp` differs for each change of level.
    Status {
        level: Option<Level>,
        stamp: Option<Millis>,
    },
    /// A state given outright.
    Set {
        state: State,
        failure: Option<Failure>,
    },
    Tokens(Option<u64>),
    /// Dollars to add to its cost.
    Spent(f64),
    /// What a subagent has cost so far, where its session's own cost leaves that out.
    SubagentCost {
        id: String,
        usd: f64,
    },
    Window(u64),
    /// What the window must be, if the agent has not said or the tokens have outgrown it.
    WindowGuessed(u64),
    /// A model's id that has no readable form. It never replaces the name that a status line gave.
    ModelId(String),
    /// The folder of a row that has none yet, or that starts again after it ended.
    FirstFolder(std::path::PathBuf),
    /// The agent's own percentage of context used.
    ContextStated(Option<f64>),
    Plan(PlanChange),
    Scheduled(Option<Schedule>),
    CycleBegan,
    Limits(Reading),
    /// A transcript's copy of something that hooks report sooner; dropped while they do.
    Echo(Box<Signal>),
    /// The session continues, but its terminal no longer shows it.
    Detached,
    /// The row stays when its process exits.
    Released,
    /// The user looked.
    Seen,
    /// The user wants a seen result back. While its pane stays `in_view`, that is no look.
    Unread {
        in_view: bool,
    },
    Closed,
    /// It goes on under another id, or was never a conversation: leave no row.
    Withdrawn,
    /// This process no longer holds the session.
    Left {
        pid: u32,
    },
}

impl Signal {
    pub fn facts(facts: Facts) -> Self {
        Self::Facts(Box::new(facts))
    }

    /// The conversation has gone back to an earlier point.
    pub fn rewound() -> [Self; 2] {
        [Self::Rewound, Self::Seen]
    }

    pub fn echo(self) -> Self {
        Self::Echo(Box::new(self))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    Busy,
    Waiting(AskKind),
    /// A dialog is open. Between turns it is the user's own, such as a model picker.
    Dialog,
    Idle,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Sight {
    /// One that no event tells of, with its own line.
    Dialog(AskKind, String),
    /// Of several requests or questions, the one with this text is showing.
    Request(String),
    /// The title says that a turn is running.
    Busy,
    /// The title says that none is.
    Ready,
    Nothing,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Trigger {
    /// The user, or work that the user is waiting for.
    #[default]
    User,
    Schedule,
    /// A background monitor's output.
    Monitor,
}

/// Background work that an agent lists as a whole, without naming the subagents in it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Ongoing {
    pub workflow: bool,
    /// It has teammates, whether busy or idle.
    pub team: bool,
    pub monitor: bool,
}

impl Ongoing {
    pub(super) fn has_subagents(self) -> bool {
        self.workflow || self.team
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Call {
    #[serde(skip_serializing_if = "is_default")]
    pub id: Option<String>,
    /// The subagent that makes the call; `None` for the main agent.
    #[serde(skip_serializing_if = "is_default")]
    pub actor: Option<String>,
    pub tool: String,
    /// A few words: `editing auth.rs`.
    pub label: String,
    /// The command, path or question at more length.
    #[serde(skip_serializing_if = "is_default")]
    pub detail: Option<String>,
    /// The answers that a question offers.
    #[serde(skip_serializing_if = "is_default")]
    pub options: Vec<String>,
    /// Every question, where the agent gives a list.
    #[serde(skip_serializing_if = "is_default")]
    pub questions: Vec<Question>,
    /// Which of those is on the screen.
    #[serde(skip_serializing_if = "is_default")]
    pub showing: usize,
    /// When a failed request to the model will be tried again.
    #[serde(skip_serializing_if = "is_default")]
    pub retry_at: Option<Millis>,
}

impl Call {
    /// Permission requests carry no call id, so those are matched by what they do, where `other` says.
    pub fn is(&self, other: &Self) -> bool {
        match (&self.id, &other.id) {
            (Some(ours), Some(theirs)) => ours == theirs,
            _ => {
                let alike = self.detail == other.detail || other.detail.is_none();
                alike && (&self.actor, &self.tool) == (&other.actor, &other.tool)
            }
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AskKind {
    #[default]
    Permission,
    Question,
}

impl From<AskKind> for State {
    fn from(kind: AskKind) -> Self {
        match kind {
            AskKind::Permission => Self::Permission,
            AskKind::Question => Self::Question,
        }
    }
}

/// A dialog. Its `call.tool` is empty when it is not about one tool call.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Ask {
    pub kind: AskKind,
    pub call: Call,
    /// Set by the reducer.
    pub at: Millis,
    /// It appears when the turn ends, and stays until the next one starts.
    #[serde(skip_serializing_if = "is_default")]
    pub after_turn: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub request: Option<Box<Request>>,
    #[serde(skip_serializing_if = "is_default")]
    pub terms: Terms,
    #[serde(skip_serializing_if = "is_default")]
    pub input: Option<Input>,
}

impl Ask {
    pub fn new(kind: AskKind, call: Call) -> Self {
        Self { kind, call, ..Self::default() }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    pub kind: String,
    pub message: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Setback {
    /// The user said no or pressed Esc, or the model was never asked for a reply.
    Refused,
    Failed(Failure),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Subagent {
    pub id: String,
    pub name: Option<String>,
    /// It outlives the turn that started it.
    pub background: bool,
}
