//! For a watcher that holds its lock and does not answer: another process updates its outputs, and may replace it.

use std::fs::{self, File};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::publisher::Publisher;
use super::{files, instance, tmux};
use crate::session::{Millis, Problem};
use crate::snapshot::Snapshot;
use crate::snapshot::watcher::{self, Silence};
use crate::store::lock::{self, Lock};
use crate::store::watcher_lock::{self, Holder};
use crate::store::{Home, log, spool};
use crate::system::{clock, file, process};

/// A debugger or a profiler suspends a process for less.
const SUSPENDED_FOR: Duration = Duration::from_millis(300);
const SILENT_FOR: Duration = Duration::from_millis(800);
/// It may only be slow, as when it first reads many transcripts.
const REPLACED_AFTER: Duration = Duration::from_secs(8);
/// Whatever stopped one watcher may stop the next.
const MIN_GAP: Millis = 60_000;

/// Left by a stand-in, so that the watcher knows that its outputs have been written by another.
pub fn stood_in_path(home: &Home) -> PathBuf {
    home.runtime().join("watcher.silent")
}

/// Why the watcher does not answer, if it does not.
pub fn diagnose(home: &Home) -> Option<(Holder, &'static str)> {
    let before = watcher_lock::current(home)?;
    let patience = if process::is_stopped(before.process) { SUSPENDED_FOR } else { SILENT_FOR };
    let answer = watcher::ping(home, patience);
    let holder = watcher_lock::current(home).filter(|holder| holder.process == before.process)?;
    match answer {
        Ok(_) => None,
        Err(_) if process::is_stopped(holder.process) => Some((holder, "is suspended")),
        Err(Silence::TimedOut) => Some((holder, "does not answer")),
        Err(Silence::Absent) => None,
    }
}

/// Returns whether the old watcher has been displaced, so that this process should become the next.
pub fn run(home: &Home, may_replace: bool) -> Result<bool> {
    let Some(_only_one) = Lock::within(&watcher::rescue_lock(home), Duration::from_millis(20))? else {
        return Ok(false);
    };
    let Some((holder, cause)) = diagnose(home) else { return Ok(false) };
    let replaced = home.runtime().join("watcher.replaced");
    let was_just_replaced =
        replaced.metadata().is_ok_and(|mark| (clock::now() - file::modified(&mark)).abs() < MIN_GAP);
    let may_replace = may_replace && !was_just_replaced;
    if !may_replace || !process::is_stopped(holder.process) {
        stand_in(home, cause);
        if !may_replace || !matches!(watcher::ping(home, REPLACED_AFTER), Err(Silence::TimedOut)) {
            return Ok(false);
        }
    }

    let path = watcher_lock::lock_path(home);
    let is_same = |lock: &File| watcher_lock::holder(lock).is_some_and(|now| now.process == holder.process);
    let Some(lock) = lock::held(&path).filter(is_same) else { return Ok(false) };
    File::create(&replaced)?.set_modified(std::time::SystemTime::now())?;
    log::note(home, format_args!("the watcher (pid {}) {cause}, so another takes over", holder.process.pid));
    // One that a person runs is left to them. It ends by itself once it finds its lock gone.
    if holder.detached {
        instance::signal_holder(&lock, true);
    }
    fs::remove_file(path)?;
    Ok(true)
}

/// Writes the true state to tmux and the files once, with a problem that says why it will not stay true.
fn stand_in(home: &Home, cause: &str) {
    let mut snapshot = Snapshot::without_watcher(home, Silence::TimedOut, None);
    snapshot.problems.insert(0, Problem::new("watcher", format!("the watcher {cause}; see `burgee doctor`")));
    let mut publisher = Publisher::of(vec![Box::<tmux::Push>::default(), Box::<files::Files>::default()]);
    // tmux's marks follow once its thread has learned the layout.
    let until = Instant::now() + Duration::from_millis(600);
    while Instant::now() < until && watcher_lock::is_held(home) {
        publisher.publish(&snapshot, false);
        std::thread::sleep(Duration::from_millis(100));
    }
    if watcher_lock::is_held(home) {
        _ = File::create(stood_in_path(home));
        spool::poke(home);
    }
}
