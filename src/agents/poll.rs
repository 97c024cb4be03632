//! What an agent has to work with in one refresh.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::config::Config;
use crate::session::{Board, Event, Facts, Millis, Signal, Via};
use crate::system::background::Background;
use crate::system::{Home, process};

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
    /// For a dispatcher, which starts other agents: the usual one, and each one's program.
    pub default_agent: &'static str,
    pub program_of: fn(&str) -> Option<&'static super::Program>,
    pub role: Role,
    pub background: &'a mut Background,
    /// How long to wait for a read in the background.
    pub patience: Duration,
}

impl Poll<'_> {
    /// For an agent whose command line alone tells that nobody is at a session, by one of `flags`.
    pub(super) fn note_unattended(&mut self, agent: &str, flags: &[&str]) {
        let is_new = |event: &&Event| {
            event.key.agent == agent
                && event.signals.iter().any(|signal| matches!(signal, Signal::Opened { .. }))
        };
        let headless = |event: &Event| {
            let pid = event.facts().find_map(|facts| facts.process)?.pid;
            let facts = Facts { unattended: Some(process::launch(pid).has_flag(flags)), ..Facts::default() };
            Some(Event::new(event.key.clone(), event.at, Via::Other, vec![Signal::facts(facts)]))
        };
        let found: Vec<_> = self.events.iter().filter(is_new).filter_map(headless).collect();
        self.events.extend(found);
    }

    /// An agent's config directories. One that is not on the machine has none, and so is never watched.
    pub(super) fn accounts(&self, agent: &str) -> Vec<PathBuf> {
        self.board.accounts.get(agent).into_iter().flat_map(|dirs| dirs.keys().cloned()).collect()
    }

    /// Runs `read` with the source's notes from the last refresh, and keeps them for the next.
    pub(super) fn with_notes<N: Default + PartialEq + Serialize + DeserializeOwned>(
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
#[derive(Clone, Default)]
pub struct WatchList {
    /// Files and folders that a change will show in. They need not exist yet.
    pub paths: BTreeSet<PathBuf>,
    /// The same, in a project's directory, where even asking for a watch can block.
    pub project_paths: BTreeSet<PathBuf>,
    pub again_at: Option<Millis>,
}

impl WatchList {
    pub fn look_again_at(&mut self, at: Millis) {
        self.again_at = Some(self.again_at.map_or(at, |sooner| sooner.min(at)));
    }
}

/// Who is refreshing.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Watcher,
    /// A command, while a watcher holds its lock and does not answer.
    BesideSilentWatcher,
    Alone,
}

impl Role {
    /// Whether to keep out of a project's directory. On a dead mount, a read that queues behind one of the
    /// watcher's cannot be interrupted, and would keep this process from exiting.
    pub fn skips(self, is_silent: bool) -> bool {
        is_silent && self == Self::BesideSilentWatcher
    }
}
