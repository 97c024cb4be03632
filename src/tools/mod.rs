//! The helper programs that burgee drives.

pub mod child;
pub mod git;
pub mod net;
pub mod presence;
pub mod program;
mod run;
pub mod shell;
pub mod sound;
pub mod swiftbar;
pub mod terminal;
pub mod tmux;
pub mod tray;
