//! The loop: take in what changed, save and publish when that is due, then sleep until something happens.
//!
//! A change of state is saved and published at once. Mere activity is gathered, and stays in the spool until it is saved.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use tokio::runtime::Runtime;
use tokio::signal::unix::{Signal, SignalKind, signal};

use super::headroom::Headroom;
use super::machines::{self, Links};
use super::server::{Reply, Server};
use super::triggers::Triggers;
use crate::agents::Role;
use crate::remote::Clocks;
use crate::render::{style_files, style_stamp};
use crate::session::{Millis, Problem};
use crate::snapshot::watcher::Request;
use crate::snapshot::{Refresher, Snapshot, Stored};
use crate::store::{Document, Home, create_private_dir, log, spool, watcher_lock};
use crate::system::clock;
use crate::system::file::Stamp;

/// While there are sessions, this catches what no event reports: a lost file event, a jump of the clock.
pub const SWEEP: Millis = 30_000;
const PUBLISH_ACTIVITY_EVERY: Millis = 1000;
/// Even after a quiet spell: one event is usually followed by another.
const GATHER_ACTIVITY_FOR: Millis = 100;
const SAVE_ACTIVITY_AFTER: Millis = 4000;
const MAX_UNSAVED_RECORDS: usize = 200;
/// How often to look when files cannot be watched, and to try again when the state cannot be saved.
const POLL_EVERY: Millis = 1000;

/// Why the loop woke.
pub enum Wake {
    Change,
    Request(Request, Reply),
    /// Ctrl-Z.
    Suspend,
    Stop,
}

/// Listens for signals from the moment that it is made, so that none is missed.
pub struct Signals {
    pub runtime: Runtime,
    stops: [Signal; 3],
    suspend: Option<Signal>,
}

impl Signals {
    pub fn new(catch_suspend: bool) -> Result<Self> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let listen = |kind| runtime.block_on(async { signal(kind).context("cannot listen for signals") });
        let stops = [
            listen(SignalKind::terminate())?,
            listen(SignalKind::interrupt())?,
            listen(SignalKind::hangup())?,
        ];
        let suspend = catch_suspend.then(|| listen(SignalKind::from_raw(libc::SIGTSTP))).transpose()?;
        Ok(Self { runtime, stops, suspend })
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    Watcher,
    /// It leaves the saving to a watcher that runs, and has the other machines' rows from that.
    Follower,
    /// A follower of this machine alone.
    OwnFollower,
}

pub struct Cycle {
    signals: Signals,
    pub refresher: Refresher,
    triggers: Triggers,
    headroom: Headroom,
    part: Part,
    links: Links,
    had_home: bool,
    style_files: BTreeSet<PathBuf>,
    style: Option<u64>,
    config_file: Option<Stamp>,
    /// The states that were last published.
    states: u64,
    published_at: Millis,
    publish_at: Option<Millis>,
    save_at: Option<Millis>,
    sweep_at: Millis,
    is_short: bool,
    is_polling: bool,
}

/// A turn after which the outputs are due.
pub struct Due {
    /// The config, a template or a theme has changed. True the first time.
    pub restyled: bool,
}

impl Cycle {
    pub fn new(home: &Home, signals: Signals, part: Part) -> Self {
        let triggers = Triggers::new(home);
        Self {
            signals,
            refresher: Refresher::new(home, Some(triggers.waker())),
            links: Links::new(triggers.waker()),
            triggers,
            headroom: Headroom::new(),
            part,
            had_home: home.user.is_dir(),
            style_files: BTreeSet::new(),
            style: None,
            config_file: None,
            states: 0,
            published_at: 0,
            publish_at: None,
            save_at: None,
            sweep_at: 0,
            is_short: false,
            is_polling: false,
        }
    }

    pub fn snapshot(&self) -> &Snapshot {
        &self.refresher.snapshot
    }

    /// A home that is gone was a throwaway one, and writing the state would bring it back.
    pub fn is_homeless(&self) -> bool {
        self.had_home && !self.snapshot().home.user.is_dir()
    }

    pub fn is_out_of_descriptors(&self) -> bool {
        self.headroom.is_exhausted()
    }

    /// What keeps it from working as it should, for `doctor`.
    pub fn troubles(&self) -> Vec<Problem> {
        let cause = match (self.is_short, self.is_polling) {
            (true, _) => Some("it is short of file descriptors, so it looks each second; raise `ulimit -n`"),
            (_, true) => {
                Some("it cannot watch every file, so it looks each second; raise the limit on watches")
            }
            _ => None,
        };
        let own = self.snapshot().problems.iter().filter(|problem| problem.source == "state").cloned();
        cause.map(|cause| Problem::new("watcher", cause)).into_iter().chain(own).collect()
    }

    /// Has the next turn read everything again and publish it as if for the first time.
    pub fn start_afresh(&mut self) {
        (self.style, self.sweep_at, self.publish_at) = (None, 0, Some(0));
    }

    /// Has a turn publish at this time.
    pub fn publish_at(&mut self, at: Option<Millis>) {
        self.publish_at = self.publish_at.into_iter().chain(at).min();
    }

    /// Takes in what has changed. `is_request` if a client woke the loop, which in itself is no activity.
    pub fn turn(&mut self, is_request: bool) -> Option<Due> {
        let (home, now) = (self.snapshot().home.clone(), clock::now());
        let (mut changes, is_moved) = self.triggers.take();
        self.check_descriptors(now);
        // A request may overtake the notice that the config was saved.
        let config_file = Stamp::at(&home.config_file());
        changes.everything |= config_file != self.config_file
            || changes.touches_any(&self.style_files)
            || changes.touches(&spool::dir(&home));
        changes.everything |=
            self.style.is_none() || (self.needs_sweep() && !(now + 1..=now + SWEEP).contains(&self.sweep_at));
        self.config_file = config_file;

        let mut restyled = false;
        if changes.everything {
            _ = create_private_dir(&spool::dir(&home));
            let files = style_files(&home);
            let style = Some(style_stamp(&files));
            restyled = style != self.style;
            (self.style, self.style_files) = (style, files.into_iter().collect());
        }
        if self.part != Part::Watcher {
            self.refresher.role =
                if watcher_lock::is_held(&home) { Role::BesideWatcher } else { Role::Alone };
        }
        let (records, had_unsaved) =
            (self.refresher.unsaved_records(), self.refresher.holds_unsaved_events());
        let read_everything = self.refresher.take_in(&changes);
        let snapshot = &mut self.refresher.snapshot;
        match self.part {
            Part::Watcher => self.links.update(snapshot, read_everything),
            Part::Follower if read_everything || changes.touches(&Clocks::path(&home)) => {
                snapshot.load_machines(None)
            }
            _ => {}
        }

        let is_urgent = read_everything || states(self.snapshot()) != self.states;
        let is_timed = self.publish_at.into_iter().chain(self.save_at).any(|at| at <= now);
        let is_activity = !changes.paths.is_empty()
            || self.refresher.unsaved_records() != records
            || had_unsaved
            || !(is_request || is_timed);
        if is_activity {
            self.publish_at(Some(
                (now + GATHER_ACTIVITY_FOR).max(self.published_at.min(now) + PUBLISH_ACTIVITY_EVERY),
            ));
            self.save_at.get_or_insert(now + SAVE_ACTIVITY_AFTER);
        }
        let is_backed_up =
            self.refresher.unsaved_records() > MAX_UNSAVED_RECORDS && !self.refresher.cannot_save();
        if is_urgent || is_backed_up || self.save_at.is_some_and(|at| at <= now) {
            self.save();
        }

        let states = states(self.snapshot());
        let is_due = is_urgent || states != self.states || self.publish_at.is_some_and(|at| at <= now);
        if is_due || is_moved {
            self.watch(&home, is_moved || read_everything);
        }
        if read_everything || !self.needs_sweep() {
            self.sweep_at = now + if self.triggers.is_complete() { SWEEP } else { POLL_EVERY };
        }
        is_due.then(|| {
            (self.states, self.published_at, self.publish_at) = (states, now, None);
            self.refresher.snapshot.load_saved();
            Due { restyled }
        })
    }

    pub fn save(&mut self) {
        if self.part == Part::Watcher || !watcher_lock::is_held(&self.snapshot().home) {
            self.refresher.save();
        }
        self.save_at = self.refresher.cannot_save().then(|| clock::now() + POLL_EVERY);
    }

    pub fn reconnect(&self) {
        self.links.retry();
    }

    fn follows_machines(&self) -> bool {
        self.part == Part::Follower && !self.snapshot().machines.is_empty()
    }

    fn needs_sweep(&self) -> bool {
        let Snapshot { board, problems, .. } = self.snapshot();
        board.live().next().is_some()
            || self.follows_machines()
            || !self.triggers.is_complete()
            || problems.iter().chain(&board.problems).any(|problem| problem.source == "state")
    }

    fn check_descriptors(&mut self, now: Millis) {
        let is_short = self.headroom.is_short(self.snapshot().board.sessions().len(), now);
        if is_short && !self.is_short {
            self.triggers.close();
            // The watches are closed by their own threads and tasks.
            self.signals.runtime.block_on(async { tokio::time::sleep(Duration::from_millis(20)).await });
            log::note(&self.snapshot().home, "short of file descriptors, so looking each second");
            self.sweep_at = now;
        }
        self.is_short = is_short;
    }

    fn watch(&mut self, home: &Home, renew: bool) {
        if self.is_short {
            return;
        }
        let mut wanted = self.refresher.watch_list();
        wanted.paths.extend(self.style_files.iter().cloned().chain([spool::dir(home)]));
        wanted.paths.extend((self.part != Part::Watcher).then(|| Stored::path(home)));
        wanted.paths.extend(self.follows_machines().then(|| Clocks::path(home)));
        self.triggers.watch(wanted, &self.refresher.snapshot.board, renew);
        if !self.triggers.is_complete() && !self.is_polling {
            log::note(home, "cannot watch every file, so looking each second; raise the limit on watches");
        }
        self.is_polling = !self.triggers.is_complete();
    }

    pub fn wait(&mut self, server: Option<&mut Server>) -> Wake {
        let now = clock::now();
        let sweep = self.needs_sweep().then_some(self.sweep_at);
        let due =
            [self.publish_at, self.save_at, sweep, self.refresher.next_look(now)].into_iter().flatten().min();
        let Signals { runtime, stops: [terminate, interrupt, hang_up], suspend } = &mut self.signals;
        runtime.block_on(async {
            let wait = Duration::from_millis(due.map_or(0, |due| (due - now).max(1).unsigned_abs()));
            tokio::select! {
            biased;
            _ = terminate.recv() => Wake::Stop,
            _ = interrupt.recv() => Wake::Stop,
            _ = hang_up.recv() => Wake::Stop,
            Some(()) = async { suspend.as_mut()?.recv().await } => Wake::Suspend,
            Some((request, reply)) = async { server?.next().await } => Wake::Request(request, reply),
            () = self.triggers.fired() => Wake::Change,
            () = tokio::time::sleep(wait), if due.is_some() => Wake::Change,
            }
        })
    }
}

/// Differs when there is more to show than activity.
fn states(snapshot: &Snapshot) -> u64 {
    let mut hasher = DefaultHasher::new();
    for session in snapshot.board.sessions() {
        let (facts, pane) = (&session.facts, session.facts.pane.as_ref().map(|pane| &pane.id));
        (
            &session.key.id,
            session.state,
            session.since,
            session.is_listed(),
            &facts.project,
            &facts.branch,
            pane,
            facts.process,
        )
            .hash(&mut hasher);
        session.title().hash(&mut hasher);
        session.asks.iter().for_each(|ask| ask.at.hash(&mut hasher));
    }
    machines::hash_states(&snapshot.machines, &mut hasher);
    let (limits, usage) = (&snapshot.board.limits, &snapshot.config.usage);
    for account in limits.accounts().filter_map(|(agent, dir)| limits.account(agent, dir)) {
        for window in account.windows_at(0) {
            [usage.warn_percent, usage.high_percent, 100.0]
                .map(|level| window.figure.percent >= level)
                .hash(&mut hasher);
        }
    }
    snapshot
        .problems
        .iter()
        .chain(&snapshot.board.problems)
        .for_each(|problem| problem.message.hash(&mut hasher));
    hasher.finish()
}
