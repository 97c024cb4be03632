//! The watcher: refreshes when a file or process changes, hands the view to its tasks, and answers renders.

mod alerts;
mod arrangement;
mod cycle;
mod file_watch;
mod files;
mod git;
mod headroom;
mod instance;
mod journal;
mod machines;
mod publisher;
pub mod rescue;
mod seen;
mod server;
mod swiftbar;
mod task;
mod tmux;
mod triggers;
mod usage;
mod values;
mod watchdog;

use std::time::Duration;

use anyhow::{Result, bail};
use cycle::{Cycle, Due, Part, Signals, Wake};
use instance::Instance;
pub use instance::stop;
use publisher::Publisher;
use rustix::process::{Signal, getpid, kill_process};
use server::{Reply, Server};
use task::{Task, Tick};
use watchdog::Watchdog;

use crate::agents;
use crate::session::Millis;
use crate::snapshot::Snapshot;
pub use crate::snapshot::watcher::ensure_running;
use crate::snapshot::watcher::{Request, Served, remember_desktop, start_rescue};
use crate::store::log::{self, Incident};
use crate::store::{Home, lock, watcher_lock};
use crate::system::clock;
use crate::tools::program;
use crate::view::View;

/// A watcher that is started on demand alerts of what began this shortly before: the event that started it.
const NEWS_BEFORE_START: Millis = 15_000;
const LOCK_PATIENCE: Duration = Duration::from_millis(50);

pub enum Ending {
    Stopped,
    /// Another watcher was running already, or has taken over.
    Superfluous,
}

/// Runs until it is told to stop.
pub fn run(home: &Home, detached: bool) -> Result<Ending> {
    let signals = Signals::new(!detached)?;
    let runtime = signals.runtime.handle().clone();
    let _context = runtime.enter();
    let Some((mut instance, listener)) = Instance::claim(home, detached)? else {
        return Ok(Ending::Superfluous);
    };
    let mut server = listener.map(Server::start).transpose()?;
    prepare(home);

    let mut publisher = Publisher::new(detached.then(|| clock::now() - NEWS_BEFORE_START));
    let (mut cycle, watchdog) = (Cycle::new(home, signals, Part::Watcher), Watchdog::start(home));
    let mut request = None;
    while !cycle.is_homeless() {
        // The state directory was deleted, or a rescue has displaced this watcher.
        if !instance.is_valid() {
            let Some((again, listener)) = Instance::claim(home, detached)? else {
                return Ok(Ending::Superfluous);
            };
            (instance, server) = (again, listener.map(Server::start).transpose()?);
            cycle.start_afresh();
        }
        watchdog.turn_begins();
        turn(home, &mut cycle, &mut publisher, request.take());
        watchdog.turn_ends();
        if cycle.is_out_of_descriptors() {
            drop((cycle, server));
            _ = std::fs::remove_file(home.feed());
            publisher.tasks.iter_mut().for_each(|task| task.stop(home));
            log::note(home, "the watcher has run out of file descriptors, and ends");
            bail!("out of file descriptors; raise `ulimit -n`");
        }
        match cycle.wait(server.as_mut()) {
            Wake::Change => {}
            Wake::Request(asked, reply) => request = Some((asked, reply)),
            Wake::Suspend => {
                start_rescue(home);
                _ = kill_process(getpid(), Signal::STOP);
            }
            Wake::Stop if instance.is_valid() => {
                cycle.save();
                break;
            }
            // The outputs are another watcher's now.
            Wake::Stop => return Ok(Ending::Superfluous),
        }
    }
    _ = std::fs::remove_file(watcher_lock::socket_path(home));
    drop((server, cycle));
    publisher.tasks.iter_mut().for_each(|task| task.stop(home));
    Ok(Ending::Stopped)
}

fn prepare(home: &Home) {
    let logged_in = home.clone();
    std::panic::set_hook(Box::new(move |panic| {
        log::count(&logged_in, Incident::Panic, format_args!("watcher: {panic}"))
    }));
    lock::limit_patience(LOCK_PATIENCE);
    _ = program::remember_helpers(home, agents::commands());
    _ = remember_desktop(home);
}

fn turn(home: &Home, cycle: &mut Cycle, publisher: &mut Publisher, request: Option<(Request, Reply)>) {
    match &request {
        Some((Request::Deliver(event), _)) => cycle.refresher.deliver(event.clone()),
        Some((Request::StatusLine(line), _)) => cycle.refresher.deliver(line.event.clone()),
        _ => {}
    }
    if let Some(Due { mut restyled }) = cycle.turn(request.is_some()) {
        if std::fs::remove_file(rescue::stood_in_path(home)).is_ok() {
            publisher.tasks.iter_mut().for_each(|task| task.forget_outputs());
            restyled = true;
        }
        let next = publisher.publish(cycle.snapshot(), restyled);
        cycle.publish_at(next);
    }
    let Some((request, reply)) = request else { return };
    if matches!(request, Request::Flush) && cycle.refresher.holds_unsaved_events() {
        cycle.save();
    }
    let snapshot = cycle.snapshot();
    let served = || Served { board: &snapshot.board, problems: snapshot.problems.clone() };
    match request {
        Request::Ping => reply.send(&cycle.troubles()),
        Request::Board => reply.send(&served()),
        Request::Flush => reply.send(&cycle.refresher.holds_unsaved_events().then(served)),
        Request::Deliver(_) => reply.send(&()),
        Request::Machines => reply.send(&snapshot.machines),
        Request::Reconnect => {
            cycle.reconnect();
            reply.send(&());
        }
        Request::LastInput => reply.send(&publisher.last_input),
        Request::StatusLine(line) => reply.send(&publisher.status_line(snapshot, *line)),
    }
}

/// Calls `show` now and at each change of the view, with or without a watcher.
pub fn follow(home: &Home, show: impl FnMut(&Snapshot, &View) -> Result<()>) -> Result<()> {
    follow_as(Part::Follower, home, show)
}

/// As [`follow`], without the other machines.
pub fn follow_own(home: &Home, show: impl FnMut(&Snapshot, &View) -> Result<()>) -> Result<()> {
    follow_as(Part::OwnFollower, home, show)
}

fn follow_as(part: Part, home: &Home, mut show: impl FnMut(&Snapshot, &View) -> Result<()>) -> Result<()> {
    let signals = Signals::new(false)?;
    let runtime = signals.runtime.handle().clone();
    let _context = runtime.enter();
    let mut cycle = Cycle::new(home, signals, part);
    let mut shown: Option<View> = None;
    while !cycle.is_homeless() {
        if let Some(Due { restyled }) = cycle.turn(false) {
            let view = View::of(cycle.snapshot(), clock::now());
            // Another machine is sent the hidden rows too.
            if restyled
                || part == Part::OwnFollower
                || shown.as_ref().is_none_or(|shown| view.differs_from(shown))
            {
                show(cycle.snapshot(), &view)?;
                shown = Some(view);
            }
        }
        if matches!(cycle.wait(None), Wake::Stop) {
            break;
        }
    }
    Ok(())
}
