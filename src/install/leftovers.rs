//! What burgee keeps for itself, and deletes when it is uninstalled.

use std::fs;
use std::path::PathBuf;

use crate::store::{Home, atomic};
use crate::system::file;

/// Named one by one: `BURGEE_HOME` can be any folder, and the user's own choices are kept beside these.
const DISPOSABLE: &[&str] = &[
    "bin-path",
    "burgee.log",
    "burgee.log.old",
    "chimes",
    "config.lock",
    "helpers.json",
    "install.json",
    "jumps.json",
    "launches.json",
    "requests",
    "spool",
    "state.json",
    "tmux.json",
    "told.json",
    "usage-endpoint.lock",
    "usage-quota.lock",
    "usage.json",
    "watcher.lock",
    "watcher.starting",
    "widget",
    "wrapped",
];
const USERS: [&str; 3] = ["alerts.json", "kept.json", "tidy.json"];

/// Returns the folders that still hold something.
pub fn sweep(home: &Home) -> Vec<PathBuf> {
    for path in file::list(&home.state) {
        let name = file::name(&path);
        let locked = name.strip_suffix(".lock").map(|stem| format!("{stem}.json")).unwrap_or_default();
        let is_lock = DISPOSABLE.iter().chain(&USERS).any(|document| *document == locked);
        if DISPOSABLE.contains(&name) || is_lock || name.starts_with(atomic::TEMPORARY_PREFIX) {
            _ = fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path));
        }
    }
    _ = fs::remove_dir(super::change::backups(home));
    let mut kept = vec![home.config.clone(), home.state.clone()];
    kept.dedup();
    kept.retain(|folder| fs::remove_dir(folder).is_err() && folder.exists());
    kept
}
