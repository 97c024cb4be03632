//! Connecting burgee to agents and hosts, taking it out again, and checking the connections.
//!
//! Each [`part::Part`] is a pure edit of one file's text. Asking, backing up and writing are shared.

mod binary;
mod change;
pub mod copy;
pub mod doctor;
mod guard;
mod hooks;
pub mod json;
pub mod leftovers;
mod machine;
pub mod migrate;
mod part;
mod parts;
mod receipt;
pub mod report;
pub mod tmux;
mod user_file;
mod version;

pub use change::Change;
pub use machine::Machine;
pub use part::Target;
pub use parts::{misfits, targets};
