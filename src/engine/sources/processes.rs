//! Whether the sessions' processes still live, and still run.

use std::collections::BTreeSet;

use crate::session::{Board, Event, Facts, Key, Millis, Process, Session, Signal, State, Via};
use crate::system::{clock, process};

/// Nothing announces Ctrl-Z. A working session is checked a tenth of its silence apart, within these bounds.
const MIN_INTERVAL: Millis = 5000;
const MAX_INTERVAL: Millis = 60_000;

/// An event for each session whose process is gone.
pub fn deaths(board: &Board, now: Millis) -> Vec<Event> {
    let left = |session: &Session| {
        let dead = session.facts.process.filter(|held| !process::is_alive(*held))?;
        let signals = hang_up(session).into_iter().chain([Signal::Left { pid: dead.pid }]);
        Some(Event::new(session.key.clone(), now, Via::Other, signals.collect()))
    };
    board.live().filter_map(left).collect()
}

/// A crash leaves the shell at its prompt. If that has lost its terminal too, with no restart of the machine,
/// the user closed it.
fn hang_up(session: &Session) -> Option<Signal> {
    let shell = session.facts.shell.filter(|_| session.active_at > clock::booted_at())?;
    let is_open = process::is_alive(shell) && process::tty(shell.pid).is_some_and(|tty| tty.exists());
    (!is_open).then(|| Signal::facts(Facts { hung_up: Some(true), ..Facts::default() }))
}

/// Notes the shell of each of these sessions that is in a turn, while its process is still there to say.
pub fn shells(board: &Board, keys: &BTreeSet<Key>, now: Millis) -> Vec<Event> {
    let found = |session: &Session| {
        let Facts { process, shared_process, shell, .. } = session.facts;
        let is_due = session.state.is_mid_turn() && shell.is_none() && shared_process != Some(true);
        let facts =
            Facts { shell: Some(process::shell_of(process.filter(|_| is_due)?.pid)?), ..Facts::default() };
        Some(Event::new(session.key.clone(), now, Via::Other, vec![Signal::facts(facts)]))
    };
    keys.iter().filter_map(|key| board.get(key)).filter_map(found).collect()
}

/// Notices that a working agent has been suspended, or has come back.
#[derive(Default)]
pub struct Suspensions {
    checked_at: Millis,
}

impl Suspensions {
    pub fn check(&mut self, board: &Board, everything: bool, now: Millis) -> Vec<Event> {
        let is_due = everything || now < self.checked_at || self.next_check(board).is_none_or(|at| at <= now);
        if is_due {
            self.checked_at = now;
        }
        let change = |(session, process): (&Session, Process)| {
            let was = session.facts.suspended == Some(true);
            ((is_due || was) && process::is_stopped(process) != was).then(|| {
                let facts = Facts { suspended: Some(!was), ..Facts::default() };
                Event::new(session.key.clone(), now, Via::Other, vec![Signal::facts(facts)])
            })
        };
        checked(board).filter_map(change).collect()
    }

    /// `None` while no agent works.
    pub fn next_check(&self, board: &Board) -> Option<Millis> {
        let silence = checked(board).map(|(session, _)| self.checked_at - session.active_at).min()?;
        Some(self.checked_at + (silence / 10).clamp(MIN_INTERVAL, MAX_INTERVAL))
    }
}

/// A shared server goes on while its client is suspended.
fn checked(board: &Board) -> impl Iterator<Item = (&Session, Process)> {
    board.live().filter_map(|session| {
        let Session { state, facts, .. } = session;
        let matters = matches!(state, State::Working | State::Compacting) || facts.suspended == Some(true);
        Some((session, facts.process.filter(|_| matters && facts.shared_process != Some(true))?))
    })
}

/// A registry says only that a session has left it. If hooks would have told of an orderly end and its process
/// is gone, it is as lost as one that [`deaths`] finds.
pub(super) fn recognize_losses(board: &Board, events: &mut [Event]) {
    for index in 0..events.len() {
        let Event { key, signals, .. } = &events[index];
        let ([Signal::Left { pid }], Some(session)) = (&signals[..], board.get(key)) else { continue };
        let is_hooked =
            session.hooked_at().is_some() || events.iter().any(|it| it.key == *key && it.via == Via::Hook);
        if is_hooked && session.facts.process.is_some_and(|held| held.pid == *pid && !process::is_alive(held))
        {
            events[index].via = Via::Other;
            events[index].signals.splice(..0, hang_up(session));
        }
    }
}
