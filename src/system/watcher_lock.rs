//! There is one watcher: whoever holds its lock.

use std::path::PathBuf;

use super::holder::FILE;
pub use super::holder::{Build, Holder, holder, may_start};
use crate::system::{Home, lock};

pub fn lock_path(home: &Home) -> PathBuf {
    home.runtime().join(FILE)
}

pub fn is_held(home: &Home) -> bool {
    lock::held(&lock_path(home)).is_some()
}

/// The running watcher, once it has said who it is.
pub fn current(home: &Home) -> Option<Holder> {
    holder(&lock::held(&lock_path(home))?)
}

pub fn socket_path(home: &Home) -> PathBuf {
    home.runtime().join("watcher.sock")
}
