//! Following the state: a subscription to the watcher or, while there is none, the engine run twice a second.

use std::io::{BufRead, BufReader, ErrorKind};
use std::time::Duration;

use anyhow::Result;

use super::ask::{self, Request, Silence, Update};
use super::{once, snapshot, start};
use crate::session::rows::Transition;
use crate::system::{Home, clock, process, watcher_lock};
use crate::view::{Snapshot, View};

const POLL_EVERY: Duration = Duration::from_millis(500);
/// For the first update, and then between checks that the watcher has not been suspended.
const PATIENCE: Duration = Duration::from_secs(3);

pub struct Change {
    pub snapshot: Snapshot,
    /// What has happened since the last change. Only a watcher knows.
    pub transitions: Vec<Transition>,
    /// The config, a template or a theme is new.
    pub is_restyled: bool,
}

/// Calls `show` now and at each change of the view, until it fails or the home is deleted.
pub fn follow(home: &Home, mut show: impl FnMut(&Snapshot, &View) -> Result<()>) -> Result<()> {
    let mut shown: Option<View> = None;
    each_change(home, true, |Change { snapshot, transitions, is_restyled }| {
        let view = View::of(&snapshot, clock::now());
        // A hidden row changes without changing the view.
        if is_restyled
            || !transitions.is_empty()
            || shown.as_ref().is_none_or(|shown| view.differs_from(shown))
        {
            show(&snapshot, &view)?;
            shown = Some(view);
        }
        Ok(())
    })
}

/// Calls `take` whenever anything on this machine may have changed.
pub fn follow_own(home: &Home, take: impl FnMut(Change) -> Result<()>) -> Result<()> {
    each_change(home, false, take)
}

fn each_change(home: &Home, with_machines: bool, mut take: impl FnMut(Change) -> Result<()>) -> Result<()> {
    let had_home = home.user.is_dir();
    // Only this once, so that `burgee watch --stop` is not undone.
    start::ensure_running(home);
    while home.user.is_dir() || !had_home {
        let Some(silence) = subscribe(home, with_machines, &mut take)? else { continue };
        let mut snapshot = once::run(home, None, false);
        if with_machines {
            snapshot = snapshot::with_unheard_machines(snapshot, silence);
        }
        take(Change { snapshot, transitions: Vec::new(), is_restyled: false })?;
        std::thread::sleep(POLL_EVERY);
    }
    Ok(())
}

/// Returns when the watcher has gone. `None` if it sent something first.
fn subscribe(
    home: &Home,
    with_machines: bool,
    take: &mut impl FnMut(Change) -> Result<()>,
) -> Result<Option<Silence>> {
    if is_suspended(home) {
        start::start_rescue(home);
        return Ok(Some(Silence::TimedOut));
    }
    let Ok(stream) = ask::open(home, Request::Subscribe { with_machines }, PATIENCE) else {
        return Ok(Some(Silence::Absent));
    };
    let (mut lines, mut line, mut has_heard) = (BufReader::new(stream), Vec::new(), false);
    loop {
        match lines.read_until(b'\n', &mut line) {
            Err(error) if error.kind() != ErrorKind::WouldBlock => {}
            Err(_) if has_heard && !is_suspended(home) => continue,
            Err(_) => return Ok(Some(Silence::TimedOut)),
            Ok(_) => {}
        }
        let Ok(Update { state, transitions, is_restyled }) =
            serde_json::from_slice(&std::mem::take(&mut line))
        else {
            return Ok((!has_heard).then_some(Silence::Absent));
        };
        has_heard = true;
        // With nothing on show that could go stale, nothing wakes.
        let is_empty = state.board.live().next().is_none() && state.machines.is_empty();
        _ = lines.get_ref().set_read_timeout((!is_empty).then_some(PATIENCE));
        take(Change { snapshot: snapshot::served(home, state), transitions, is_restyled })?;
    }
}

fn is_suspended(home: &Home) -> bool {
    watcher_lock::current(home).is_some_and(|holder| process::is_stopped(holder.process))
}
