//! Runs the engine once in this process, with no runtime.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use rustix::time::{ClockId, clock_gettime};

use crate::agents::Role;
use crate::engine::sources::{Changes, Findings, Reading, windows};
use crate::engine::{Input, Refresher, SaveOutcome};
use crate::session::Event;
use crate::store::journal::Day;
use crate::system::{Document, Home, watcher_lock};
use crate::view::Snapshot;

/// How often to start again when another process saves first.
const MAX_ATTEMPTS: usize = 4;
/// A reading that has used no processor time for three of these is blocked, not busy.
const STALL_CHECK: Duration = Duration::from_millis(500);

/// Reads every source, with one more `event`. tmux is asked for its windows only if `asks_tmux`.
pub fn run(home: &Home, event: Option<Event>, asks_tmux: bool) -> Snapshot {
    let role = if watcher_lock::is_held(home) { Role::BesideSilentWatcher } else { Role::Alone };
    let mut refresher = Refresher::new(home, role, None);
    event.into_iter().for_each(|event| _ = refresher.deliver(event));
    for _ in 0..MAX_ATTEMPTS {
        let findings = refresher.begin(&mut Changes::everything()).and_then(read_unless_stuck);
        refresher.finish(findings);
        if asks_tmux {
            refresher.step(Input::Events(windows::ask_tmux(home, &refresher.snapshot().board)));
        }
        if refresher.save() != SaveOutcome::Outdated {
            break;
        }
    }
    if refresher.snapshot().config.history.days > 0 {
        refresher.step(Input::Today(Day::load(home).unwrap_or_default()));
    }
    refresher.engine.into_snapshot()
}

fn read_unless_stuck(reading: Reading) -> Option<Findings> {
    let (sender, finished) = mpsc::channel();
    std::thread::Builder::new().spawn(move || _ = sender.send(reading.run())).ok()?;
    let (mut spent, mut idle_checks) = (time_on_other_threads(), 0);
    while idle_checks < 3 {
        match finished.recv_timeout(STALL_CHECK) {
            Err(RecvTimeoutError::Timeout) => {}
            received => return received.ok(),
        }
        let before = std::mem::replace(&mut spent, time_on_other_threads());
        idle_checks = if spent - before < 50_000 { idle_checks + 1 } else { 0 };
    }
    None
}

/// In nanoseconds.
fn time_on_other_threads() -> i64 {
    let [process, thread] = [ClockId::ProcessCPUTime, ClockId::ThreadCPUTime].map(clock_gettime);
    (process.tv_sec - thread.tv_sec) * 1_000_000_000 + process.tv_nsec - thread.tv_nsec
}
