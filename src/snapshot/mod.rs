//! Everything that a view is built from.

mod saved;

pub use saved::Saved;

use crate::config::Config;
use crate::remote::report::Report;
use crate::session::{Board, Problem};
use crate::store::Home;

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
