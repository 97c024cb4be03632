//! The two things that Codex keeps beside its rollouts: each session's name, and a lock while it is open.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::NAME;
use crate::agents::tail::Cursor;
use crate::agents::{Poll, fields};
use crate::session::{Event, Facts, Key, Signal, Via, text};

pub const INDEX: &str = "session_index.jsonl";
const LOCKS: &str = "thread-writer-locks";

/// By config folder; only those with an open session.
pub type Notes = BTreeMap<PathBuf, Folder>;

#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Folder {
    index: Cursor,
    /// The sessions that were open while the index was read.
    named: BTreeSet<Key>,
    locked: BTreeSet<Key>,
}

pub fn poll(poll: &mut Poll, notes: &mut Notes) {
    let known = super::sessions(poll.board).map(|session| (&session.key, &session.facts));
    let arriving = poll.events.iter().filter(|event| event.key.agent == NAME);
    let arriving = arriving.flat_map(|event| event.facts().map(|facts| (&event.key, facts)));
    let mut open = BTreeMap::<PathBuf, BTreeSet<Key>>::new();
    for (key, facts) in known.chain(arriving) {
        if let Some(folder) = &facts.config_dir {
            open.entry(folder.clone()).or_default().insert(key.clone());
        }
    }
    notes.retain(|folder, _| open.contains_key(folder));
    for (path, keys) in open {
        let folder = notes.entry(path.clone()).or_default();
        let unlocked = folder.unlocked(&path.join(LOCKS), &keys).into_iter().map(|key| (key, Signal::Closed));
        let found = folder.names(&path.join(INDEX), keys).into_iter().chain(unlocked);
        poll.events.extend(found.map(|(key, signal)| Event::new(key, poll.now, Via::Other, vec![signal])));
        poll.watch_list.paths.extend([path.join(INDEX), path.join(LOCKS)]);
    }
}

impl Folder {
    fn names(&mut self, index: &Path, open: BTreeSet<Key>) -> Vec<(Key, Signal)> {
        // A resumed session was named long ago.
        if !open.is_subset(&self.named) {
            self.index = Cursor::default();
        }
        let lines = self
            .index
            .read(index, |line| name(line).filter(|(key, _)| open.contains(key)).into_iter().collect());
        self.named = open;
        lines.into_iter().flat_map(|(_, names)| names).collect()
    }

    /// Shows that a session closed while no hook or watcher was there to hear it. The lock is never taken,
    /// since that could block Codex. Only a lock that disappears counts: older versions have none.
    fn unlocked(&mut self, locks: &Path, open: &BTreeSet<Key>) -> Vec<Key> {
        let is_locked = |key: &&Key| locks.join(format!("{}.lock", key.id)).exists();
        let before = std::mem::replace(&mut self.locked, open.iter().filter(is_locked).cloned().collect());
        before.into_iter().filter(|key| !self.locked.contains(key)).collect()
    }
}

pub fn name(line: &Value) -> Option<(Key, Signal)> {
    let title = Some(fields::sanitized(&line["thread_name"], text::NAME)?);
    Some((super::key(&line["id"])?, Signal::facts(Facts { title, ..Facts::default() })))
}
