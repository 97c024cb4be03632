//! How commands get the current state: everything that a view is built from, loaded once.

mod changes;
mod checkouts;
mod disk;
mod machines;
mod processes;
mod refresh;
mod saved;
mod stored;
mod transcripts;
pub mod watcher;
pub mod windows;

use std::path::PathBuf;
use std::sync::mpsc;
use std::time::Duration;

pub use changes::Changes;
pub use checkouts::Trouble;
pub use refresh::Refresher;
use rustix::time::{ClockId, clock_gettime};
use saved::Saved;
pub use stored::Stored;
use watcher::{Request, Served, Silence};

use crate::agents::Role;
use crate::config::Config;
use crate::remote::report::Report;
use crate::session::{Board, Event, Problem};
use crate::store::{Document, Home, spool, watcher_lock};
use crate::system::{clock, file};

/// A refresh that has used no processor time for three of these is blocked, not busy.
const STALL_CHECK: Duration = Duration::from_millis(500);

pub struct Snapshot {
    pub home: Home,
    pub config: Config,
    pub board: Board,
    pub saved: Saved,
    /// The other machines.
    pub machines: Vec<Report>,
    pub problems: Vec<Problem>,
}

impl Snapshot {
    /// With the default settings and nothing saved. No file is read.
    pub fn bare(board: Board) -> Self {
        Self {
            home: Home::under("/".into()),
            config: Config::default(),
            board,
            saved: Saved::default(),
            machines: Vec::new(),
            problems: Vec::new(),
        }
    }

    /// Reads every source now. Never fails: whatever goes wrong becomes a problem.
    pub fn refresh(home: &Home) -> Self {
        match watcher::ask(home, Request::Flush) {
            Ok(Some(served)) => Self::served(home, served).with_machines(None),
            Ok(None) => Self::work_out(home, None, Role::BesideWatcher).with_machines(None),
            Err(silence) => Self::without_watcher(home, silence, None).with_windows(),
        }
    }

    /// For renders: the watcher's board, if it answers at once.
    pub fn load_cached(home: &Home) -> Self {
        match watcher::ask(home, Request::Board) {
            Ok(served) => Self::served(home, served).with_machines(None),
            Err(silence) => Self::without_watcher(home, silence, None),
        }
    }

    /// Reads every source now, with one more event.
    pub fn without_watcher(home: &Home, silence: Silence, event: Option<Event>) -> Self {
        let role = match watcher_lock::current(home) {
            None => Role::Alone,
            // One with no socket cannot be asked, and is taken to work.
            Some(holder) if silence == Silence::Absent && !holder.listens => Role::BesideWatcher,
            Some(_) => Role::BesideSilentWatcher,
        };
        Self::work_out(home, event, role).with_machines(Some(silence))
    }

    fn with_machines(mut self, silence: Option<Silence>) -> Self {
        self.load_machines(silence);
        self
    }

    fn served(home: &Home, Served { board, problems }: Served) -> Self {
        let mut snapshot =
            Self { home: home.clone(), config: Config::load(home).0, problems, ..Self::bare(board) };
        snapshot.load_saved();
        snapshot
    }

    /// On a thread, because an agent's own files may be on a dead mount too.
    fn work_out(home: &Home, event: Option<Event>, role: Role) -> Self {
        let (sender, finished) = mpsc::channel();
        let own_home = home.clone();
        let started = std::thread::Builder::new().spawn(move || {
            let mut refresher = Refresher::new(&own_home, None);
            refresher.role = role;
            event.into_iter().for_each(|event| refresher.deliver(event));
            refresher.take_in(&Changes::everything());
            refresher.save();
            refresher.snapshot.load_saved();
            _ = sender.send(refresher.snapshot);
        });
        let (mut spent, mut idle_checks) = (time_on_other_threads(), 0);
        while started.is_ok() && idle_checks < 3 {
            match finished.recv_timeout(STALL_CHECK) {
                Ok(snapshot) => return snapshot,
                Err(mpsc::RecvTimeoutError::Disconnected) => break,
                Err(mpsc::RecvTimeoutError::Timeout) => {}
            }
            let before = std::mem::replace(&mut spent, time_on_other_threads());
            idle_checks = if spent - before < 50_000 { idle_checks + 1 } else { 0 };
        }
        Self::from_hooks_alone(home)
    }

    /// The stored board and the spool, with no agent's file read.
    fn from_hooks_alone(home: &Home) -> Self {
        let (mut board, progress) = Stored::load(home).unwrap_or_default().split();
        for record in
            spool::pending(home).iter().filter(|record| !progress.applied.contains(file::name(record)))
        {
            spool::read(home, record).unwrap_or_default().into_iter().for_each(|event| board.apply(event));
        }
        board.advance(clock::now());
        let problem = Problem::new(
            "state",
            "the agents' files cannot be read, so sessions may be out of date; is a disk or mount stuck?",
        );
        Self::served(home, Served { board, problems: vec![problem] })
    }

    pub fn load_saved(&mut self) {
        self.saved = Saved::load(&self.home, &self.config, &self.board);
    }

    /// After this process has changed a saved file.
    pub fn reloaded(&self) -> Self {
        let served = Served { board: self.board.clone(), problems: self.problems.clone() };
        Self { machines: self.machines.clone(), ..Self::served(&self.home, served) }
    }
}

/// The sessions' directories that the last refresh could not read.
pub fn unreadable_dirs(home: &Home) -> Vec<(PathBuf, Trouble)> {
    Stored::load(home).unwrap_or_default().troubles.into_iter().collect()
}

/// In nanoseconds.
fn time_on_other_threads() -> i64 {
    let [process, thread] = [ClockId::ProcessCPUTime, ClockId::ThreadCPUTime].map(clock_gettime);
    (process.tv_sec - thread.tv_sec) * 1_000_000_000 + process.tv_nsec - thread.tv_nsec
}
