//! For a watcher that does not answer, or was killed: another process updates its outputs, and may replace it.

use std::fs::{self, File};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;

use super::publisher::Publisher;
use super::{instance, tasks};
use crate::config::Config;
use crate::engine::Engine;
use crate::engine::client::{self, Silence};
use crate::session::{Board, Millis, Problem};
use crate::store::spool;
use crate::system::lock::{self, Lock};
use crate::system::watcher_lock::{self, Holder};
use crate::system::{Home, clock, file, log, process};
use crate::view::Snapshot;

/// A debugger or a profiler suspends a process for less.
const SUSPENDED_FOR: Duration = Duration::from_millis(300);
const SILENT_FOR: Duration = Duration::from_millis(800);
/// It may only be slow, as when it first reads many transcripts.
const REPLACED_AFTER: Duration = Duration::from_secs(8);
const SHOWN_WITHIN: Duration = Duration::from_secs(3);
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
    let answer = client::ping(home, patience);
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
    let Some(_only_one) = Lock::within(&client::rescue_lock(home), Duration::from_millis(20))? else {
        return Ok(false);
    };
    let Some((holder, cause)) = diagnose(home) else { return Ok(false) };
    let replaced = home.runtime().join("watcher.replaced");
    let was_just_replaced =
        replaced.metadata().is_ok_and(|mark| (clock::now() - file::modified(&mark)).abs() < MIN_GAP);
    let may_replace = may_replace && !was_just_replaced;
    if !may_replace || !process::is_stopped(holder.process) {
        let snapshot = Snapshot::without_watcher(home, Silence::TimedOut, None);
        if watcher_lock::is_held(home) {
            stand_in(snapshot, format!("the watcher {cause}; see `burgee doctor`"))?;
        }
        if !may_replace || !matches!(client::ping(home, REPLACED_AFTER), Err(Silence::TimedOut)) {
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

/// Run by the guard of a watcher that was killed. Nothing keeps the outputs true, so they show no sessions.
pub fn after_crash(home: &Home) -> Result<()> {
    if !home.runtime().is_dir() || watcher_lock::is_held(home) {
        return Ok(());
    }
    let (home, config) = (home.clone(), Config::load(home).0);
    let snapshot = Snapshot { home, config, ..Snapshot::bare(Board::default()) };
    stand_in(snapshot, "the watcher was killed, so no sessions are shown. The next hook starts another, as does `burgee watch`".into())
}

/// Writes to tmux and the files once, with a problem that says why they will not stay true.
fn stand_in(mut snapshot: Snapshot, problem: String) -> Result<()> {
    snapshot.problems.insert(0, Problem::new("watcher", problem));
    let home = snapshot.home.clone();
    tasks::block_on(async {
        let mut publisher = Publisher::new(&home, tokio::sync::mpsc::unbounded_channel().0);
        let mut displays = tokio::task::JoinSet::new();
        tasks::spawn_displays(&mut displays, publisher.context());
        publisher.publish(&mut Engine::new(snapshot), None, clock::now());
        // With the publisher gone, each ends once it has shown this.
        drop(publisher);
        _ = tokio::time::timeout(SHOWN_WITHIN, displays.join_all()).await;
    })?;
    if watcher_lock::is_held(&home) {
        _ = File::create(stood_in_path(&home));
        spool::poke(&home);
    }
    Ok(())
}
