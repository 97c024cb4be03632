//! Everything that a view is built from.

use std::collections::BTreeSet;

use crate::config::Config;
use crate::remote::report::Report;
use crate::session::{Board, Key, Problem, Session};
use crate::store::arrangement::Arrangement;
use crate::store::journal::Day;
use crate::store::silences::Silences;
use crate::store::usage::Fetched;
use crate::store::values::Values;
use crate::system::Home;
use crate::tools::sound::Sound;

#[derive(Clone)]
pub struct Snapshot {
    pub home: Home,
    pub config: Config,
    pub board: Board,
    pub saved: Saved,
    /// The other machines.
    pub machines: Vec<Report>,
    pub problems: Vec<Problem>,
}

/// What is stored besides the board and the config.
#[derive(Clone, Default)]
pub struct Saved {
    pub arrangement: Arrangement,
    /// Filed conversations that the board has forgotten.
    pub recalled: Vec<Session>,
    /// Their keys, and those of which no copy was found.
    pub looked_for: BTreeSet<Key>,
    pub silences: Silences,
    pub fetched: Fetched,
    pub values: Values,
    /// The latest day in the journal, which may be over.
    pub today: Day,
    /// The sounds that a menu offers.
    pub sounds: Vec<Sound>,
    /// The ids of the requests that can still be answered.
    pub open_requests: BTreeSet<String>,
    /// What could not be read.
    pub problems: Vec<Problem>,
}

impl Snapshot {
    /// With the default settings and nothing saved. No file is read.
    pub fn bare(board: Board) -> Self {
        Self {
            home: Home::under("/".into()),
            config: Config::default(),
            board,
            saved: Saved::default(),
            machines: Vec::new(),
            problems: Vec::new(),
        }
    }
}

impl AsRef<Board> for Snapshot {
    fn as_ref(&self) -> &Board {
        &self.board
    }
}
