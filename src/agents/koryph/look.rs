//! Everything that is read from a project's own directory. It runs in the background, since that can block.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::ledger::{self, Project, Run};
use crate::session::{Millis, Process};
use crate::system::file::{self, Stamp};
use crate::system::{digest, process};

pub enum Look {
    NoRun,
    Unchanged,
    Read(Box<Ledger>),
}

pub struct Ledger {
    pub run: Run,
    pub stamp: u64,
    pub changed_at: Millis,
    pub engine: Option<Process>,
    pub engine_alive: bool,
    /// What each running bead last said that it was doing, by phase id.
    pub progress: BTreeMap<String, String>,
    /// The session ids that running agents chose for themselves, by phase id.
    pub threads: BTreeMap<String, String>,
}

/// Also gives the ledgers to watch. One whose stamp is `unchanged` is not read.
pub fn look(
    project: &Project,
    known_engine: Option<Process>,
    unchanged: Option<u64>,
    is_shared: bool,
) -> (BTreeSet<PathBuf>, Result<Look>) {
    let mut watched = BTreeSet::new();
    let ledger =
        project.latest_ledger(&mut watched).filter(|_| !(is_shared && runs_elsewhere(project, known_engine)));
    (watched, ledger.map_or(Ok(Look::NoRun), |path| read(project, &path, known_engine, unchanged)))
}

/// The ledger's pids are then not this machine's. A host name can change, so an engine seen here stays ours.
fn runs_elsewhere(project: &Project, known_engine: Option<Process>) -> bool {
    let Some((pid, Some(host))) = project.engine() else { return false };
    let was_seen_here = known_engine.is_some_and(|known| known.pid == pid && known.started.is_some());
    !was_seen_here && host.as_bytes() != rustix::system::uname().nodename().to_bytes()
}

fn read(
    project: &Project,
    path: &Path,
    known_engine: Option<Process>,
    unchanged: Option<u64>,
) -> Result<Look> {
    let Ok(metadata) = path.metadata() else { return Ok(Look::Unchanged) };
    // The lock first: an engine that finishes well writes its ledger and then lets go.
    let engine = project.engine().map(|(pid, _)| same_process(known_engine, pid));
    let engine_alive = engine.is_some_and(process::is_alive);
    let stamp = digest(&(path, Stamp::of(&metadata), &project.name, engine_alive));
    if unchanged == Some(stamp) {
        return Ok(Look::Unchanged);
    }
    let Some(run) = Run::read(path)? else { return Ok(Look::Unchanged) };
    let for_each_agent = |read: fn(&Path, &str) -> Option<String>| {
        let slots = run.slots().filter(|(_, slot)| slot.has_agent());
        slots.filter_map(|(id, _)| Some((id.clone(), read(path, id)?))).collect()
    };
    let (progress, threads) = (for_each_agent(ledger::progress), for_each_agent(ledger::thread_id));
    Ok(Look::Read(Box::new(Ledger {
        run,
        stamp,
        changed_at: file::modified(&metadata),
        engine,
        engine_alive,
        progress,
        threads,
    })))
}

/// Keeps the start time first seen, so that a reused pid does not pass for the process.
pub fn same_process(known: Option<Process>, pid: u32) -> Process {
    known.filter(|known| known.pid == pid).unwrap_or_else(|| process::identify(pid))
}
