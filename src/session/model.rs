use serde::{Deserialize, Serialize};

use super::progress::Loop;
use super::spending::Spending;
use super::{
    Ask, Call, Context, Facts, Failure, Key, Level, Millis, Ongoing, Process, Reply, Setback, State, Step,
    Subagent, Trigger, is_default,
};

/// One conversation: its state, and the evidence that the state is worked out from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Session {
    pub key: Key,
    pub state: State,
    /// When it entered `state`.
    pub since: Millis,
    /// When the agent last did anything.
    pub active_at: Millis,
    pub facts: Facts,
    #[serde(default, skip_serializing_if = "is_default")]
    pub asks: Vec<Ask>,
    /// Tool calls begun and not over, oldest first.
    #[serde(default, skip_serializing_if = "is_default")]
    pub calls: Vec<Call>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub subagents: Vec<Subagent>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub failure: Option<Failure>,
    /// When the failed turn will go on by itself: `at 7:23pm`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub continues: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub reply: Option<Reply>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub context: Context,
    #[serde(default, skip_serializing_if = "is_default")]
    pub plan: Vec<Step>,
    #[serde(default, skip_serializing_if = "is_default", rename = "loop")]
    pub repeat: Option<Loop>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub notes: Vec<super::Note>,
    /// It has had a prompt, so there is a conversation to come back to.
    #[serde(default)]
    pub used: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) spending: Option<Spending>,
    #[serde(default)]
    pub(super) evidence: Evidence,
}

/// The reducer's working memory.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Evidence {
    pub turn: Turn,
    /// When `turn` was last confirmed. Signals about the turn with an earlier time are dropped.
    pub turn_at: Millis,
    /// The latest time that the reducer has been given.
    pub clock: Millis,
    /// When the reply was given, or cleared by a prompt.
    #[serde(skip_serializing_if = "is_default")]
    pub reply_at: Millis,
    #[serde(skip_serializing_if = "is_default")]
    pub status: Option<Status>,
    #[serde(skip_serializing_if = "is_default")]
    pub hooked_at: Option<Millis>,
    /// A hook or transcript has been seen. They report finished turns, so an unreported end is not one.
    #[serde(skip_serializing_if = "is_default")]
    pub narrated: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub compacting: bool,
    /// Only a busy registry says that the turn is running, and a slow local command looks the same.
    #[serde(skip_serializing_if = "is_default")]
    pub inferred: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub trigger: Trigger,
    /// When the user last typed a prompt.
    #[serde(skip_serializing_if = "is_default")]
    pub typed_at: Option<Millis>,
    /// The latest prompt arrived during work that the user is still waiting for.
    #[serde(skip_serializing_if = "is_default")]
    pub result_owed: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub setback: Option<Setback>,
    /// The turn had finished when its result was seen, or the session ended.
    #[serde(skip_serializing_if = "is_default")]
    pub was_finished: bool,
    /// Set while the result is marked unread: whether its pane has been in view ever since.
    #[serde(skip_serializing_if = "is_default")]
    pub unread: Option<bool>,
    /// A transcript has told of this turn's start, and so will tell of its end.
    #[serde(skip_serializing_if = "is_default")]
    pub logged: bool,
    /// The model has had its last word, and the user's hooks or a queued compaction still run.
    #[serde(skip_serializing_if = "is_default")]
    pub stopping: bool,
    /// This turn had no prompt, and began right behind one that finished: a queued compaction or command.
    #[serde(skip_serializing_if = "is_default")]
    pub follows_result: bool,
    /// `None` until a hook has said.
    #[serde(skip_serializing_if = "is_default")]
    pub ongoing: Option<Ongoing>,
    /// A prompt was typed during this turn, and may start another.
    #[serde(skip_serializing_if = "is_default")]
    pub queued: bool,
    /// The turn has finished with such a prompt waiting.
    #[serde(skip_serializing_if = "is_default")]
    pub next_is_queued: bool,
    /// A turn is not shown as over until then, because its reason or the next turn may follow.
    #[serde(skip_serializing_if = "is_default")]
    pub hold_until: Option<Millis>,
    /// Requests for permission that no dialog has shown yet.
    #[serde(skip_serializing_if = "is_default")]
    pub requests: Vec<Ask>,
    /// A state given outright, which overrides everything else.
    #[serde(skip_serializing_if = "is_default")]
    pub given: Option<State>,
    #[serde(skip_serializing_if = "is_default")]
    pub ending: Option<Ending>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Turn {
    /// None has run, or the last one stopped and no source has given the reason yet.
    #[default]
    Unknown,
    Running,
    Finished,
    Failed,
    /// Interrupted, or its result has been seen.
    Dismissed,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Status {
    pub level: Level,
    pub stamp: Option<Millis>,
    pub at: Millis,
    /// The level before it was not idle, so a return to busy means that a dialog has closed.
    #[serde(default, skip_serializing_if = "is_default")]
    pub mid_turn: bool,
    /// The level before it was a dialog.
    #[serde(default, skip_serializing_if = "is_default")]
    pub after_dialog: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Ending {
    /// The agent said so.
    Closed,
    /// Its process took up another conversation.
    Replaced,
    /// Its process seems to be gone.
    Lost,
    Withdrawn,
}

impl Session {
    pub fn new(key: Key, at: Millis) -> Self {
        Self {
            key,
            state: State::Idle,
            since: at,
            active_at: at,
            facts: Facts::default(),
            asks: Vec::new(),
            calls: Vec::new(),
            subagents: Vec::new(),
            failure: None,
            continues: None,
            reply: None,
            context: Context::default(),
            plan: Vec::new(),
            repeat: None,
            notes: Vec::new(),
            used: false,
            spending: None,
            evidence: Evidence::default(),
        }
    }

    /// What it has spent while burgee watched, with its subagents.
    pub fn spent_usd(&self) -> Option<f64> {
        let counted = self.spending.as_ref().map(|spending| spending.usd);
        counted.filter(|usd| *usd > 0.0 || self.facts.cost_usd.is_some()).or(self.facts.cost_usd)
    }

    pub(super) fn working_teammate(&self) -> Option<super::Teammate> {
        self.facts.teammate.clone().filter(|_| self.state.is_mid_turn())
    }

    pub fn is_live(&self) -> bool {
        self.state != State::Ended
    }

    /// Its process, while that holds this conversation and can hold no other.
    pub(super) fn sole_process(&self) -> Option<Process> {
        let Facts { process, shared_process, beside_others, .. } = self.facts;
        process.filter(|_| self.is_live() && shared_process != Some(true) && beside_others != Some(true))
    }

    /// Whether its own turn is running, as opposed to a subagent or a compaction between turns.
    pub fn is_in_turn(&self) -> bool {
        self.evidence.turn == Turn::Running
    }

    /// Whether its latest turn ran to its end, subagents and all.
    pub fn has_finished(&self) -> bool {
        let Evidence { turn, given, was_finished, .. } = self.evidence;
        match given {
            Some(state) => state == State::Done || (state == State::Idle && self.failure.is_none()),
            None => was_finished || (turn == Turn::Finished && self.subagents.is_empty()),
        }
    }

    /// Whether it has a result that has been seen, and can be marked unread.
    pub fn is_seen(&self) -> bool {
        let has_result = self.evidence.was_finished || self.failure.is_some() || self.reply.is_some();
        self.state == State::Idle && self.evidence.turn == Turn::Dismissed && has_result && !self.is_helper()
    }

    pub fn is_marked_unread(&self) -> bool {
        self.evidence.unread.is_some()
    }

    /// It was marked unread with its pane in view, and the user has not left since.
    pub fn stays_unread(&self) -> bool {
        self.evidence.unread == Some(true)
    }

    /// The socket of the process that holds it now.
    pub fn inbox(&self) -> Option<&std::path::Path> {
        let inbox = self.facts.inbox.as_ref()?;
        (self.facts.process?.pid == inbox.pid).then_some(&inbox.socket)
    }

    /// Whether a turn has been prompted, or has replied, since then.
    pub fn has_turned_since(&self, at: Millis) -> bool {
        self.evidence.reply_at >= at
    }

    pub fn is_unattended(&self) -> bool {
        self.facts.unattended == Some(true) || self.facts.teammate.is_some()
    }

    /// Whether the row only stands for a process that has not told of a session yet.
    pub fn is_starting(&self) -> bool {
        self.facts.starting == Some(true)
    }

    /// Whether it comes from `burgee report`. Rows stored by the first release lack the fact.
    pub fn is_reported(&self) -> bool {
        self.facts.reported.unwrap_or(self.evidence.given.is_some() && self.facts.bead.is_none())
    }

    /// Whether a loop or monitor started the latest turn and will start another, so that its end is no news.
    pub fn is_routine(&self) -> bool {
        !self.evidence.result_owed
            && match self.evidence.trigger {
                Trigger::User => false,
                Trigger::Schedule => self.repeat.is_some(),
                Trigger::Monitor => self.evidence.ongoing.is_none_or(|ongoing| ongoing.monitor),
            }
    }

    /// Whether its results go to a program or another agent. A shared server's session can be opened by anyone.
    pub(super) fn is_helper(&self) -> bool {
        self.facts.teammate.is_some() || (self.is_unattended() && self.facts.shared_process != Some(true))
    }

    pub(super) fn ongoing(&self) -> Ongoing {
        self.evidence.ongoing.unwrap_or_default()
    }

    pub(super) fn level(&self) -> Option<Level> {
        self.evidence.status.map(|status| status.level)
    }

    /// Whether the registry says if a turn is running.
    pub(super) fn has_status(&self) -> bool {
        self.level().is_some_and(|level| level != Level::Dialog)
    }

    /// Spare and pre-warmed sessions are left out until somebody uses them.
    pub fn is_listed(&self) -> bool {
        self.used || self.state.is_mid_turn() || self.facts.standby != Some(true)
    }

    /// When a hook first reported on this run of the session.
    pub fn hooked_at(&self) -> Option<Millis> {
        self.evidence.hooked_at
    }

    /// Where it was started, else where it works.
    pub fn home_dir(&self) -> Option<&std::path::Path> {
        self.facts.launch_dir.as_deref().or(self.facts.cwd.as_deref())
    }

    pub fn title(&self) -> Option<&str> {
        let Facts { title, generated_title, last_prompt, .. } = &self.facts;
        title.as_deref().or(generated_title.as_deref()).or(last_prompt.as_deref())
    }

    /// The call that the dialog on screen is about. Without hooks, that is the oldest one not yet over.
    pub fn awaited_call(&self) -> Option<&Call> {
        let waiting = matches!(self.state, State::Permission | State::Question);
        let asked = self.asks.iter().map(|ask| &ask.call).find(|call| !call.label.is_empty());
        let likeliest = match self.evidence.hooked_at {
            Some(_) => self.calls.last(),
            None => self.calls.first(),
        };
        // A dialog that the agent opened by itself is not about the call that it holds up.
        asked.or(likeliest.filter(|_| self.level() != Some(Level::Dialog))).filter(|_| waiting)
    }
}
