//! The machine: its clock, files and processes.

pub mod background;
pub mod clock;
pub mod descriptors;
pub mod domain;
pub mod file;
pub mod json;
pub mod process;
pub mod screen;
pub mod worker;

use std::hash::{DefaultHasher, Hash, Hasher};

/// Tells whether something has changed. Not stable across releases, so a mismatch must be harmless.
pub fn digest(value: &(impl Hash + ?Sized)) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
