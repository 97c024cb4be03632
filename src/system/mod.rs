//! The machine: its clock, files and processes, and burgee's home on it, written so that a crash leaves every file whole.

pub mod atomic;
pub mod background;
pub mod children;
pub mod clock;
mod create;
pub mod descriptors;
pub mod document;
pub mod domain;
pub mod file;
mod holder;
mod home;
pub mod json;
pub mod lock;
pub mod log;
mod owner;
pub mod process;
pub mod screen;
pub mod simulation;
pub mod tasks;
pub mod versioned;
pub mod watcher_lock;

use std::hash::{DefaultHasher, Hash, Hasher};

pub use create::{create_private_dir, give_to_user, open_private, user_behind_root};
pub use document::Document;
pub use home::Home;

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
