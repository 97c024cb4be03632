//! The stored documents that the view is built from, besides the board.

pub mod arrangement;
pub mod journal;
pub mod requests;
pub mod retention;
pub mod silences;
pub mod usage;
pub mod values;
