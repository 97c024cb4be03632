//! The machine: its clock, files, processes and helper programs.

pub mod clock;
pub mod file;
pub mod git;
pub mod json;
pub mod process;
pub mod program;
pub mod swiftbar;
pub mod terminal;
pub mod tmux;

use std::hash::{DefaultHasher, Hash, Hasher};

/// Tells whether something has changed. Not stable across releases, so a mismatch must be harmless.
pub fn digest(value: &(impl Hash + ?Sized)) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
