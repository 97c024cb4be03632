//! The contents of the watcher's lock file.

use std::fs::{self, File};
use std::os::unix::fs::FileExt;

use serde::{Deserialize, Serialize};

use crate::session::{Millis, Process};
use crate::system::file;

pub(super) const FILE: &str = "watcher.lock";

#[derive(Serialize, Deserialize)]
pub struct Holder {
    pub process: Process,
    pub build: Build,
    /// It was started on demand, so no person is waiting on it.
    #[serde(default)]
    pub detached: bool,
    /// It has a socket. Without one, its silence means nothing.
    #[serde(default)]
    pub listens: bool,
}

/// The version, then the binary's time of change.
#[derive(PartialEq, PartialOrd, Serialize, Deserialize)]
pub struct Build(Vec<u32>, Millis);

impl Build {
    pub fn ours() -> Self {
        let version = env!("CARGO_PKG_VERSION").split('.').map_while(|part| part.parse().ok()).collect();
        Self(
            version,
            std::env::current_exe().and_then(fs::metadata).map_or(0, |binary| file::modified(&binary)),
        )
    }
}

pub fn may_start() -> bool {
    std::env::var_os("BURGEE_AUTOSTART").is_none_or(|value| value != "0")
}

pub fn holder(lock: &File) -> Option<Holder> {
    let mut bytes = [0; 256];
    let length = lock.read_at(&mut bytes, 0).ok()?;
    serde_json::from_slice(&bytes[..length]).ok()
}
