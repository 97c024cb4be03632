//! What burgee keeps for itself, and deletes when it is uninstalled.

use std::fs;
use std::path::{Path, PathBuf};

use crate::store::journal;
use crate::system::{Home, atomic, document, file};

/// Named one by one: `BURGEE_HOME` can be any directory, and the user's own choices are kept beside these.
const DISPOSABLE: &[&str] = &[
    "bin-path",
    "burgee.log",
    "burgee.log.old",
    "clocks.json",
    "config.lock",
    "desktop.json",
    "helpers.json",
    "install.json",
    "jumps.json",
    "last-config.json",
    "launches.json",
    "listeners.json",
    "owner.json",
    "privacy.json",
    "push.json",
    "refused.json",
    "rescue.lock",
    "shell.json",
    "ssh-agent.json",
    "state.json",
    "timeline.json",
    "tmux.json",
    "today.json",
    "told.json",
    "tray.lock",
    "usage-endpoint.lock",
    "usage-quota.lock",
    "usage.json",
    "values.json",
    "watcher.lock",
    "watcher.replaced",
    "watcher.silent",
    "watcher.sock",
    "watcher.starting",
];
const USERS: [&str; 3] = ["alerts.json", "kept.json", "tidy.json"];

/// Whether a file of this name is burgee's.
type IsOurs = fn(&str) -> bool;

/// Only these files go, and each directory if that empties it.
const DIRS: [(&str, IsOurs); 8] = [
    (document::SET_ASIDE, |name| name.contains(".json.corrupt-") || name.contains(".json.newer-")),
    (journal::DIR, |name| journal::date_in(name).is_some()),
    ("chimes", |name| ["rise.wav", "settle.wav"].contains(&name)),
    ("inbox", |name| name.parse::<u32>().is_ok()),
    ("requests", |name| name.split('.').next().is_some_and(|id| id.len() == 24 && hex::decode(id).is_ok())),
    ("spool", |name| {
        name.ends_with(".lost")
            || name.split('-').next().is_some_and(|time| time.len() == 16 && time.parse::<u64>().is_ok())
    }),
    ("widget", |name| ["feed.json", "card.html", "conky.txt"].contains(&name)),
    ("wrapped", |name| name.ends_with(".json") || name.ends_with(".lock")),
];

/// Returns the directories that still hold something.
pub fn sweep(home: &Home) -> Vec<PathBuf> {
    // The hooks were everybody's. Another machine's watcher ends when its lock goes.
    for sharer in home.others().chain([home.clone()]) {
        sweep_runtime(sharer.runtime());
        if sharer.is_guest() {
            _ = fs::remove_dir(sharer.runtime());
            _ = sharer.runtime().parent().map(fs::remove_dir);
        }
    }
    _ = fs::remove_dir(super::user_file::backups(home));
    let mut kept = vec![home.config.clone(), home.state.clone()];
    kept.dedup();
    kept.retain(|dir| fs::remove_dir(dir).is_err() && dir.exists());
    kept
}

fn sweep_runtime(dir: &Path) {
    remove(dir, |name| {
        let locked = name.strip_suffix(".lock").map(|stem| format!("{stem}.json")).unwrap_or_default();
        DISPOSABLE.contains(&name) || DISPOSABLE.iter().chain(&USERS).any(|document| *document == locked)
    });
    for (name, is_ours) in DIRS {
        remove(&dir.join(name), is_ours);
        _ = fs::remove_dir(dir.join(name));
    }
}

fn remove(dir: &Path, is_ours: IsOurs) {
    for path in file::list(dir) {
        if is_ours(file::name(&path)) || file::name(&path).starts_with(atomic::TEMPORARY_PREFIX) {
            _ = fs::remove_file(path);
        }
    }
}
