//! Foreign formats in, events out. A new agent is a folder here and a line in [`ALL`].

pub mod accounts;
pub mod calls;
pub mod claude;
pub mod codex;
pub mod fields;
mod gemini;
mod koryph;
pub mod tail;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::config::Config;
use crate::session::{Board, Event, Facts, Millis, Process, Signal, Via};
use crate::store::Home;
use crate::tools::terminal::Variables;

pub const ALL: &[&dyn Agent] = &[&claude::Claude, &codex::Codex, &gemini::Gemini, &koryph::Koryph];

pub fn named(name: &str) -> Option<&'static dyn Agent> {
    ALL.iter().copied().find(|source| source.name() == name)
}

/// The names of the sources that are agents.
pub fn agents() -> impl Iterator<Item = &'static str> {
    ALL.iter().filter(|source| source.program().is_some()).map(|source| source.name())
}

/// Every method but `name` is optional.
pub trait Agent: Sync {
    fn name(&self) -> &'static str;

    /// How the agent is started and where it keeps its config; `None` for a source that is not an agent.
    fn program(&self) -> Option<&'static Program> {
        None
    }

    /// Who is running this hook or status line. The only part of a hook that looks at the machine.
    fn caller(&self, _variables: Variables) -> Caller {
        Caller::default()
    }

    /// As `caller`, for a recording, which gives only the pid.
    fn recorded_caller(&self, pid: Option<u32>) -> Caller {
        Caller { process: pid.map(|pid| Process { pid, started: None }), shared: false }
    }

    /// Decodes a hook's input.
    fn hook(&self, _payload: &Value, _sender: &Sender) -> Option<Event> {
        None
    }

    /// Decodes one line of a session's transcript.
    fn transcript_line(&self, _line: &Value) -> Vec<Signal> {
        Vec::new()
    }

    /// Reads whatever else the agent keeps. Runs at each refresh, so it must be cheap when nothing changed.
    fn poll(&self, _poll: &mut Poll) {}

    /// Starts anything that must stay connected. Only the watcher calls it, after each refresh.
    fn listen(&self, _home: &Home, _board: &Board) {}

    /// A decoder for the lines of a recording that `hook` does not cover.
    fn replayer(&self) -> Option<Box<dyn Replayer>> {
        None
    }
}

pub struct Program {
    /// The agent's full name, for messages.
    pub title: &'static str,
    pub command: &'static str,
    /// The arguments that come before a session's id to resume it.
    pub resume: &'static [&'static str],
    /// Its default config folder, in the user's home.
    pub folder: &'static str,
    /// The variable that chooses another config folder.
    pub folder_variable: Option<&'static str>,
}

#[derive(Clone, Copy, Default)]
pub struct Caller {
    pub process: Option<Process>,
    /// The process serves other sessions too.
    pub shared: bool,
}

/// The circumstances of a hook or status line run, live or recorded.
pub struct Sender<'a> {
    pub at: Millis,
    pub caller: Caller,
    pub variables: Variables<'a>,
    pub user_home: &'a Path,
}

impl Sender<'_> {
    /// The process, the account and, unless the process is shared, the terminal.
    pub fn facts(&self, program: &Program) -> Facts {
        let spelled =
            program.folder_variable.and_then(self.variables).filter(|dir| Path::new(dir).is_absolute());
        let terminal = (!self.caller.shared).then(|| crate::tools::terminal::facts(self.variables));
        Facts {
            process: self.caller.process,
            shared_process: self.caller.process.map(|_| self.caller.shared),
            config_dir: Some(spelled.as_ref().map_or(self.user_home.join(program.folder), PathBuf::from)),
            config_dir_spelled: spelled,
            ..terminal.unwrap_or_default()
        }
    }

    /// The event for a recorded transcript line, if that file is a live session's.
    pub fn logged(&self, board: &Board, path: &str, signals: Vec<Signal>) -> Option<Event> {
        let session =
            board.live().find(|session| session.facts.transcript.as_deref() == Some(path.as_ref()))?;
        Some(Event::new(session.key.clone(), self.at, Via::Log, signals))
    }
}

/// What a source has to work with in one refresh, and where it puts what it finds.
pub struct Poll<'a> {
    pub home: &'a Home,
    pub config: &'a Config,
    pub board: &'a Board,
    pub now: Millis,
    pub notes: &'a mut Value,
    /// Already holds this refresh's spooled events.
    pub events: &'a mut Vec<Event>,
    pub watch_list: &'a mut WatchList,
    pub problems: &'a mut Vec<anyhow::Error>,
}

impl Poll<'_> {
    /// Runs `read` with the source's notes from the last refresh, and keeps them for the next.
    fn with_notes<N: Default + PartialEq + Serialize + DeserializeOwned>(
        &mut self,
        read: impl FnOnce(&mut Self, &mut N),
    ) {
        let mut notes = serde_json::from_value(self.notes.take()).unwrap_or_default();
        read(self, &mut notes);
        if notes != N::default() {
            *self.notes = serde_json::to_value(notes).unwrap_or_default();
        }
    }
}

/// When the watcher should refresh next.
#[derive(Default)]
pub struct WatchList {
    /// Files and folders that a change will show in. They need not exist yet.
    pub paths: BTreeSet<PathBuf>,
    pub again_at: Option<Millis>,
}

impl WatchList {
    pub fn look_again_at(&mut self, at: Millis) {
        self.again_at = Some(self.again_at.map_or(at, |sooner| sooner.min(at)));
    }
}

/// Decodes the `statusline`, `registry` and `transcript` lines of one recording.
pub trait Replayer {
    fn line(&mut self, line: &Value, sender: &Sender, board: &Board) -> Vec<Event>;
}
