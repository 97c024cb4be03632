//! When to publish and when to save. A change of state is published at once, and mere activity is gathered.
//! Saving comes after publishing, and is rationed: until then an event's record stays in the spool.

use std::hash::{DefaultHasher, Hash, Hasher};

use crate::session::Millis;
use crate::view::Snapshot;

const PUBLISH_ACTIVITY_EVERY: Millis = 1000;
/// Even after a quiet spell: one event is usually followed by another.
const GATHER_ACTIVITY_FOR: Millis = 100;
pub const SAVE_EVERY: Millis = 4000;
/// Leaves the outputs time to go first.
const SAVE_DELAY: Millis = 30;

/// A time that is due, or none.
#[derive(Clone, Copy, Default)]
pub struct Deadline {
    at: Option<Millis>,
    set_at: Millis,
}

impl Deadline {
    /// Keeps the earlier of the two.
    pub fn set(&mut self, at: Millis, now: Millis) {
        *self = Self { at: Some(self.at().map_or(at, |sooner| sooner.min(at))), set_at: now };
    }

    pub fn at(self) -> Option<Millis> {
        self.at
    }

    /// True once. A clock that has been set back makes it due.
    pub fn take_if_due(&mut self, now: Millis) -> bool {
        self.at.take_if(|at| *at <= now || now < self.set_at).is_some()
    }
}

#[derive(Default)]
pub struct Schedule {
    pub publish: Deadline,
    pub save: Deadline,
    published_at: Millis,
    saved_at: Millis,
    /// The states that were last published.
    states: u64,
}

impl Schedule {
    /// After anything has gone into the engine.
    pub fn note(&mut self, snapshot: &Snapshot, is_urgent: bool, now: Millis) {
        let states = states(snapshot);
        if std::mem::replace(&mut self.states, states) != states || is_urgent {
            self.publish.set(now, now);
            self.save.set((now + SAVE_DELAY).max(self.saved_at.min(now) + SAVE_EVERY), now);
        } else {
            let gathered =
                (now + GATHER_ACTIVITY_FOR).max(self.published_at.min(now) + PUBLISH_ACTIVITY_EVERY);
            self.publish.set(gathered, now);
            self.save.set(now + SAVE_EVERY, now);
        }
    }

    pub fn published(&mut self, now: Millis) {
        (self.publish, self.published_at) = (Deadline::default(), now);
    }

    /// Only a save that wrote something counts against the next.
    pub fn saved(&mut self, has_written: bool, now: Millis) {
        self.save = Deadline::default();
        if has_written {
            self.saved_at = now;
        }
    }
}

/// Differs when there is more to show than activity.
fn states(Snapshot { board, config, machines, problems, .. }: &Snapshot) -> u64 {
    let mut hasher = DefaultHasher::new();
    for session in board.sessions() {
        let (facts, pane) = (&session.facts, session.facts.pane.as_ref().map(|pane| &pane.id));
        (&session.key.id, session.state, session.since, session.is_listed(), session.title())
            .hash(&mut hasher);
        (&facts.project, &facts.branch, pane, facts.process).hash(&mut hasher);
        session.asks.iter().for_each(|ask| ask.at.hash(&mut hasher));
    }
    for report in machines {
        (&report.name, report.online, &report.error, report.states).hash(&mut hasher);
    }
    let levels = [config.usage.warn_percent, config.usage.high_percent, 100.0];
    for account in board.limits.accounts().filter_map(|(agent, dir)| board.limits.account(agent, dir)) {
        for window in account.windows_at(0) {
            levels.map(|level| window.figure.percent >= level).hash(&mut hasher);
        }
    }
    problems.iter().chain(&board.problems).for_each(|problem| problem.message.hash(&mut hasher));
    hasher.finish()
}
