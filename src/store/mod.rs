//! What burgee stores besides the board: the spool of events, the journal and the user's choices.

pub mod arrangement;
pub mod journal;
pub mod requests;
pub mod retention;
pub mod silences;
pub mod spool;
pub mod usage;
pub mod values;
