//! One file of the registry.

use serde_json::Value;

use crate::agents::claude::{self, origin};
use crate::agents::fields;
use crate::session::{AskKind, Event, Facts, Inbox, Key, Level, Millis, SessionId, Signal, Via, text};

pub struct Entry {
    pub key: Key,
    pub pid: u32,
    pub fields: Value,
}

/// When the entry's session came on screen, if this is the first sight of it, and when its status last changed.
pub struct Times {
    pub opened: Option<Millis>,
    pub status: Millis,
}

/// Of a conversation's entries, the greatest is the one in use: by status, then by the time of its last use.
pub type Rank = (u8, Millis);

impl Entry {
    pub fn parse(fields: Value) -> Option<Self> {
        let pid = fields["pid"].as_u64()?.try_into().ok().filter(|pid| *pid > 0)?;
        Some(Self { key: claude::key(&fields["sessionId"])?, pid, fields })
    }

    pub fn time(&self, name: &str) -> Option<Millis> {
        fields::millis(&self.fields[name])
    }

    pub fn opened_at(&self) -> Option<Millis> {
        self.time("sessionSince").or(self.time("startedAt"))
    }

    pub fn rank(&self) -> Rank {
        let urgency = match self.level().flatten() {
            _ if self.parked_job().is_some() => 0,
            None | Some(Level::Idle | Level::Dialog) => 1,
            Some(Level::Busy) => 2,
            Some(Level::Waiting(_)) => 3,
        };
        (
            urgency,
            self.opened_at().max(self.time("statusUpdatedAt")).max(self.time("promptedAt")).unwrap_or(0),
        )
    }

    /// The background job that its conversation has moved to. Its process then only shows jobs.
    pub fn parked_job(&self) -> Option<&str> {
        self.fields["parkedJobId"].as_str()
    }

    pub fn is_background(&self) -> bool {
        self.fields["kind"] == "bg"
    }

    /// Its job, if it is a background session that some terminal shows.
    pub fn watched_job(&self) -> Option<&str> {
        let is_shown =
            self.is_background() && self.fields["unwatched"] != true && self.fields["spare"] != true;
        self.fields["jobId"].as_str().filter(|_| is_shown)
    }

    /// `surroundings` is what the machine adds: the process, its terminal, its files.
    pub fn events(&self, surroundings: Facts, times: Times) -> Vec<Event> {
        let event = |at, signals| Event::new(self.key.clone(), at, Via::Registry, signals);
        // It carries on in the background under another id, and this entry is never updated again.
        if self.parked_job().is_some() {
            return vec![event(times.status, vec![Signal::Withdrawn])];
        }
        let is_unseen = self.is_background() && surroundings.terminal.is_none();
        let facts = is_unseen
            .then_some(Signal::Detached)
            .into_iter()
            .chain([Signal::facts(self.facts(surroundings))]);
        let status = self.status();
        match times.opened {
            Some(opened) => vec![
                event(opened, facts.chain([Signal::Opened { resumed: true }]).collect()),
                // A status that outlasts a change of id belongs to background work, so it must come after.
                event(times.status.max(opened + 1), self.running().into_iter().chain(status).collect()),
            ],
            None => vec![event(times.status, facts.chain(status).collect())],
        }
    }

    fn facts(&self, mut facts: Facts) -> Facts {
        let entry = &self.fields;
        facts.launch_dir = fields::absolute_path(&entry["cwd"]);
        facts.inbox = fields::absolute_path(&entry["messagingSocketPath"])
            .map(|socket| Inbox { socket, pid: self.pid });
        facts.host = facts.host.or_else(|| entry["tmux"].is_string().then(|| "tmux".into()));
        if let Some(entrypoint) = entry["entrypoint"].as_str() {
            origin::apply_entrypoint(&mut facts, entrypoint);
        }
        if self.is_background() {
            facts.host =
                facts.host.filter(|_| facts.terminal.is_some()).or_else(|| Some("background".into()));
            facts.job = entry["jobId"].as_str().and_then(SessionId::parse).map(|job| job.to_string());
        }
        facts.standby = Some(entry["spare"] == true || origin::prewarms(&facts));
        // After /clear the entry keeps the name of the conversation before.
        let is_own = self.time("nameSince").is_none_or(|named| Some(named) >= self.time("sessionSince"));
        let name = fields::sanitized(&entry["name"], text::NAME).filter(|_| is_own);
        match entry["nameSource"].as_str() {
            Some("user") => facts.title = name,
            Some("auto") => facts.generated_title = name,
            None if entry["kind"] == "bg" && entry["name"] != entry["jobId"] => facts.generated_title = name,
            _ => {}
        }
        facts
    }

    /// Busy at first sight is a turn, unless the entry has just swapped ids and still has the old one's status.
    fn running(&self) -> Option<Signal> {
        let is_own = self.time("sessionSince").is_none_or(|since| self.time("statusUpdatedAt") > Some(since));
        (self.fields["status"] == "busy" && is_own).then_some(Signal::Running)
    }

    fn status(&self) -> Option<Signal> {
        Some(Signal::Status { level: self.level()?, stamp: self.time("statusUpdatedAt") })
    }

    /// `None` with no status yet, and `Some(None)` for one that we do not know.
    fn level(&self) -> Option<Option<Level>> {
        Some(match (self.fields["status"].as_str()?, self.fields["waitingFor"].as_str()) {
            ("busy", _) => Some(Level::Busy),
            ("idle" | "shell", _) => Some(Level::Idle),
            ("waiting", Some("dialog open")) => Some(Level::Dialog),
            ("waiting", Some("input needed")) => Some(Level::Waiting(AskKind::Question)),
            ("waiting", _) => Some(Level::Waiting(AskKind::Permission)),
            _ => None,
        })
    }
}
