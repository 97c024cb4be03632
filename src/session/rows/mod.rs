//! Sessions and plan limits as plain data: what a view lists, and what one machine sends another.
//! The comments on the fields are the template reference.

mod color;
mod session;
pub mod usage;

pub use color::Color;
pub use session::{FolderLabel, Loop, Plan, Row, Step, TmuxPlace, Values};

use crate::session::State;

/// The `ref` here of a row that has the `ref` `own` on its machine.
pub fn qualified(own: &str, machine: &str) -> String {
    format!("{own}@{machine}")
}

/// The machine that a `ref` belongs to; `None` for this one.
pub fn machine_of(reference: &str) -> Option<&str> {
    Some(reference.rsplit_once('@')?.1)
}

impl Row {
    /// Whether a look at it would change it.
    pub fn is_unseen(&self) -> bool {
        self.died || matches!(self.state, State::Done | State::Error)
    }

    /// Its `ref` on its own machine.
    pub fn own_ref(&self) -> String {
        format!("{}/{}", self.agent, self.id)
    }

    /// When it entered its state, by its own machine's clock. Unlike `since`, no new measure of that clock moves it.
    pub fn own_since(&self) -> i64 {
        self.since - self.clock_shift
    }
}

/// A change of state: a turn began or ended, or a request came or was answered.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct Transition {
    /// `None` for a row that was only found to differ afterwards, perhaps in nothing but its cost.
    pub at: Option<crate::session::Millis>,
    /// As it was then.
    pub row: Row,
}
