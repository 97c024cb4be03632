//! `state.json`. It is read with no lock, and replaced under one only if nobody else has replaced it meanwhile.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::checkouts::Trouble;
use crate::agents::tail::Cursor;
use crate::session::Board;
use crate::system::document::Versioned;
use crate::system::file::Stamp;
use crate::system::lock::Lock;
use crate::system::{Document, Home, atomic, digest};

/// The lock is held only for one write.
const LOCK_PATIENCE: Duration = Duration::from_millis(250);

/// The board, and how far each source has been read.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Stored {
    pub board: Board,
    pub cursors: BTreeMap<String, Cursor>,
    pub notes: BTreeMap<String, Value>,
    /// Spool records that are in the board already.
    pub applied: BTreeSet<String>,
    /// The sessions' directories that could not be read.
    pub troubles: BTreeMap<PathBuf, Trouble>,
}

impl Document for Stored {
    const FILE: &str = "state.json";
    const VERSION: u32 = 1;
}

/// How far the agents' files have been read.
#[derive(Default)]
pub struct Bookmarks {
    /// By `agent/id`.
    pub cursors: BTreeMap<String, Cursor>,
    /// What each agent wants to remember between polls.
    pub notes: BTreeMap<String, Value>,
}

/// [`Stored`], to be written without a copy.
#[derive(Serialize)]
struct Borrowed<'a> {
    board: &'a Board,
    cursors: &'a BTreeMap<String, Cursor>,
    notes: &'a BTreeMap<String, Value>,
    applied: &'a BTreeSet<String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    troubles: &'a BTreeMap<PathBuf, Trouble>,
}

impl Stored {
    pub fn notes_of(&self, agent: &str) -> &Value {
        self.notes.get(agent).unwrap_or(&Value::Null)
    }

    fn encode(&self) -> Result<Vec<u8>> {
        let Self { board, cursors, notes, applied, troubles } = self;
        encode(Borrowed { board, cursors, notes, applied, troubles })
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum SaveOutcome {
    Written,
    Unchanged,
    /// Another process has saved first: refresh, and try again.
    Outdated,
    /// The state is still known, only not kept.
    Failed,
}

/// The file as this process last knew it.
#[derive(Default)]
pub struct StateFile {
    stamp: Option<Stamp>,
    digest: u64,
}

impl StateFile {
    /// Whether somebody else has saved since.
    pub fn is_outdated(&self, home: &Home) -> bool {
        Stamp::at(&Stored::path(home)).is_some_and(|stamp| Some(stamp) != self.stamp)
    }

    /// A damaged file is set aside. After any other failure this stays outdated, so nothing is saved over the file.
    pub fn load(&mut self, home: &Home) -> Result<Stored> {
        let stamp = Stamp::at(&Stored::path(home));
        let stored =
            Stored::load(home).or_else(|_| lock(home).and_then(|_held| Stored::load_or_set_aside(home)))?;
        *self = Self { stamp, digest: digest(&stored.encode()?) };
        Ok(stored)
    }

    pub fn save(
        &mut self,
        home: &Home,
        board: &Board,
        Bookmarks { cursors, notes }: &mut Bookmarks,
        applied: &BTreeSet<String>,
        troubles: &BTreeMap<PathBuf, Trouble>,
    ) -> Result<SaveOutcome> {
        let live: BTreeSet<_> = board.live().map(|session| session.key.to_string()).collect();
        cursors.retain(|key, _| live.contains(key));
        let (path, bytes) =
            (Stored::path(home), encode(Borrowed { board, cursors, notes, applied, troubles })?);
        let is_needless = match Stamp::at(&path) {
            Some(_) => digest(&bytes) == self.digest,
            None => bytes == Stored::default().encode()?,
        };
        if is_needless {
            return Ok(if self.is_outdated(home) { SaveOutcome::Outdated } else { SaveOutcome::Unchanged });
        }
        let _held = lock(home)?;
        if self.is_outdated(home) {
            return Ok(SaveOutcome::Outdated);
        }
        atomic::replace(&path, &bytes)?;
        *self = Self { stamp: Stamp::at(&path), digest: digest(&bytes) };
        Ok(SaveOutcome::Written)
    }
}

/// The sessions' directories that could not be read, as last saved.
pub fn unreadable_dirs(home: &Home) -> Vec<(PathBuf, Trouble)> {
    Stored::load(home).unwrap_or_default().troubles.into_iter().collect()
}

fn lock(home: &Home) -> Result<Lock> {
    let path = Stored::path(home).with_extension("lock");
    Lock::within(&path, LOCK_PATIENCE).inspect(|_| home.claim_if_new())?.with_context(|| {
        format!("{} is held by another process, so nothing is saved; resume or end it", path.display())
    })
}

fn encode(data: Borrowed) -> Result<Vec<u8>> {
    Ok(serde_json::to_vec(&Versioned { version: Stored::VERSION, data })?)
}
