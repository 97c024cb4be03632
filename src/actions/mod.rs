//! Going to a session, and keeping the list tidy.

pub mod answers;
pub mod anywhere;
pub mod arrange;
pub mod beads;
mod caller;
pub mod close;
mod compositor;
pub mod connections;
pub mod dialog;
pub mod jump;
pub mod launch;
pub mod menu;
mod pane;
mod place;
pub mod popup;
pub mod projects;
pub mod restore;
pub mod round;
mod routes;
pub mod start;
mod steps;
mod terminals;
pub mod visit;
pub mod visitor;

pub use caller::{Caller, Outcome};
pub use dialog::tell_failure;
