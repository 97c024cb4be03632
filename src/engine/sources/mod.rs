//! Everything that is read to work out the state.

mod agent_files;
mod changes;
mod checkouts;
mod disk;
mod processes;
mod saved;
mod spool;
mod state_file;
mod transcripts;
pub mod windows;

pub(super) use agent_files::AgentFiles;
pub use agent_files::{Findings, Reading};
pub use changes::Changes;
pub(super) use checkouts::Checkouts;
pub use checkouts::Trouble;
pub(super) use disk::{lost_events, problems as disk_problems, sweep};
pub(super) use processes::{Suspensions, deaths, shells};
pub(super) use spool::Inbox;
pub(super) use state_file::{Bookmarks, StateFile};
pub use state_file::{SaveOutcome, Stored, unreadable_dirs};
