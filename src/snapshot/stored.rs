//! `state.json`. It is read with no lock, and replaced under one only if nobody else has replaced it meanwhile.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Board;
use super::checkouts::Trouble;
use crate::agents::tail::Cursor;
use crate::session::is_default;
use crate::store::document::Versioned;
use crate::store::lock::Lock;
use crate::store::{Document, Home, atomic};
use crate::system::digest;
use crate::system::file::Stamp;

/// The lock is held only for one write.
const LOCK_PATIENCE: Duration = Duration::from_millis(250);

/// The board, and how far each source has been read.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Stored {
    pub board: Board,
    pub(super) cursors: BTreeMap<String, Cursor>,
    pub(super) notes: BTreeMap<String, Value>,
    pub(super) applied: BTreeSet<String>,
    pub(super) troubles: BTreeMap<PathBuf, Trouble>,
}

impl Document for Stored {
    const FILE: &str = "state.json";
    const VERSION: u32 = 1;
}

/// All of [`Stored`] but the board.
#[derive(Default, Serialize)]
pub(super) struct Progress {
    /// By `agent/id`.
    pub cursors: BTreeMap<String, Cursor>,
    /// What each agent wants to remember between polls.
    pub notes: BTreeMap<String, Value>,
    /// Spool records that are in the board already: a crash can come between saving and deleting them.
    pub applied: BTreeSet<String>,
    /// The sessions' directories that could not be read.
    #[serde(skip_serializing_if = "is_default")]
    pub troubles: BTreeMap<PathBuf, Trouble>,
}

impl Stored {
    pub fn notes_of(&self, agent: &str) -> &Value {
        self.notes.get(agent).unwrap_or(&Value::Null)
    }

    pub(super) fn split(self) -> (Board, Progress) {
        let Self { board, cursors, notes, applied, troubles } = self;
        (board, Progress { cursors, notes, applied, troubles })
    }
}

/// The file as this process last knew it.
#[derive(Default)]
pub(super) struct StateFile {
    stamp: Option<Stamp>,
    digest: u64,
}

impl StateFile {
    /// Whether somebody else has saved since.
    pub fn is_outdated(&self, home: &Home) -> bool {
        Stamp::at(&Stored::path(home)).is_some_and(|stamp| Some(stamp) != self.stamp)
    }

    /// A damaged file is set aside. After any other failure this stays outdated, so nothing is saved over the file.
    pub fn load(&mut self, home: &Home) -> Result<(Board, Progress)> {
        let stamp = Stamp::at(&Stored::path(home));
        let stored =
            Stored::load(home).or_else(|_| lock(home).and_then(|_held| Stored::load_or_set_aside(home)))?;
        let (board, progress) = stored.split();
        *self = Self { stamp, digest: digest(&encode(&board, &progress)?) };
        Ok((board, progress))
    }

    /// False if somebody else has saved first. Writes only if the contents differ.
    pub fn save(&mut self, home: &Home, board: &Board, progress: &Progress) -> Result<bool> {
        let (path, bytes) = (Stored::path(home), encode(board, progress)?);
        let is_needless = match Stamp::at(&path) {
            Some(_) => digest(&bytes) == self.digest,
            None => bytes == encode(&Board::default(), &Progress::default())?,
        };
        if is_needless {
            return Ok(!self.is_outdated(home));
        }
        let _held = lock(home)?;
        if self.is_outdated(home) {
            return Ok(false);
        }
        atomic::replace(&path, &bytes)?;
        *self = Self { stamp: Stamp::at(&path), digest: digest(&bytes) };
        Ok(true)
    }
}

fn lock(home: &Home) -> Result<Lock> {
    let path = Stored::path(home).with_extension("lock");
    Lock::within(&path, LOCK_PATIENCE).inspect(|_| home.claim_if_new())?.with_context(|| {
        format!("{} is held by another process, so nothing is saved; resume or end it", path.display())
    })
}

fn encode(board: &Board, progress: &Progress) -> Result<Vec<u8>> {
    #[derive(Serialize)]
    struct Borrowed<'a> {
        board: &'a Board,
        #[serde(flatten)]
        progress: &'a Progress,
    }
    Ok(serde_json::to_vec(&Versioned { version: Stored::VERSION, data: Borrowed { board, progress } })?)
}
