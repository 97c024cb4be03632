//! The helper programs that burgee drives.

pub mod git;
pub mod program;
pub mod sound;
pub mod swiftbar;
pub mod terminal;
pub mod tmux;
