//! The machine: its clock, files and processes.

pub mod background;
pub mod children;
pub mod clock;
pub mod descriptors;
pub mod domain;
pub mod file;
pub mod json;
pub mod process;
pub mod screen;
pub mod simulation;
pub mod tasks;

use std::hash::{DefaultHasher, Hash, Hasher};

/// Whether macOS's ways apply. The `darwin-rules` feature has the tests meet them on Linux.
pub const IS_MACOS: bool = cfg!(any(target_os = "macos", feature = "darwin-rules"));

#[cfg(all(feature = "darwin-rules", not(debug_assertions)))]
compile_error!("darwin-rules is for tests, and cannot be part of a release build");

/// Tells whether something has changed. Not stable across releases, so a mismatch must be harmless.
pub fn digest(value: &(impl Hash + ?Sized)) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
