//! The one owner of the board. It does no I/O, and time is an argument.

use std::collections::HashSet;
use std::sync::Arc;

use super::transitions::{Batch, TransitionQueue};
use crate::agents;
use crate::config::Config;
use crate::remote::report::Report;
use crate::session::rows::Transition;
use crate::session::{Board, Event, Happened, MAX_LIVE, Millis, Problem, Via};
use crate::store::journal::Day;
use crate::store::values::Results;
use crate::view::{self, Saved, Snapshot, View};

/// A line of a transcript that is older than this is history, and what it changes is no news.
const MAX_LOG_LAG: Millis = 10_000;

/// What a source has found.
pub enum Input {
    /// In any order. Applying them also runs the timed follow-ups that are due.
    Events(Vec<Event>),
    /// As another process has stored it.
    Board(Box<Board>),
    /// A board of which only the accounts and their limits count.
    Accounts(Box<Board>),
    Config(Box<Config>),
    /// The saved files. Today's totals and the values have inputs of their own.
    Saved(Box<Saved>),
    Today(Day),
    Value(String, Results),
    /// The machines to list, in order.
    Machines(Vec<Report>),
    /// News of one of those, and what has happened there.
    Machine(Box<Report>, Vec<Transition>),
    /// A machine that has turned out to be this one.
    NoMachine(String),
    /// What is wrong with burgee's own files, and with the agents'.
    Problems {
        own: Vec<Problem>,
        sources: Vec<Problem>,
    },
}

pub struct Publication {
    pub view: View,
    pub batch: Batch,
    /// The `ref` of every row, hidden ones included.
    pub refs: HashSet<String>,
    /// When time alone will change the view.
    pub expires_at: Option<Millis>,
}

pub struct Engine {
    /// Shared with the outputs, and copied at the first change after a publication.
    snapshot: Arc<Snapshot>,
    queue: TransitionQueue,
}

impl Engine {
    pub fn new(snapshot: Snapshot) -> Self {
        Self { snapshot: Arc::new(snapshot), queue: TransitionQueue::default() }
    }

    pub fn snapshot(&self) -> &Arc<Snapshot> {
        &self.snapshot
    }

    pub fn into_snapshot(self) -> Snapshot {
        Arc::unwrap_or_clone(self.snapshot)
    }

    pub fn step(&mut self, input: Input, now: Millis) {
        let snapshot = Arc::make_mut(&mut self.snapshot);
        let Snapshot { board, saved, machines, .. } = snapshot;
        match input {
            Input::Events(mut events) => {
                let retention = snapshot.config.retention;
                events.iter_mut().filter(|_| retention.drops_replies).for_each(Event::drop_reply);
                self.queue.push_local(apply(board, events, now));
                if retention.erases_replies {
                    board.forget_replies();
                }
            }
            Input::Board(stored) => *board = *stored,
            Input::Accounts(found) => (board.accounts, board.limits) = (found.accounts, found.limits),
            Input::Config(config) => snapshot.config = *config,
            Input::Saved(new) => {
                let Saved { today, values, .. } = std::mem::take(saved);
                *saved = Saved { today, values, ..*new };
            }
            Input::Today(today) => saved.today = today,
            Input::Value(name, results) => _ = saved.values.insert(name, results),
            Input::Machines(reports) => *machines = reports,
            Input::Machine(report, transitions) => {
                if let Some(known) = machines.iter_mut().find(|known| known.name == report.name) {
                    self.queue.push_remote(&report, transitions);
                    *known = *report;
                }
            }
            Input::NoMachine(name) => machines.retain(|known| known.name != name),
            Input::Problems { own, mut sources } => {
                let full =
                    || format!("only {MAX_LIVE} sessions can be open at once; newer ones are not shown");
                sources.extend(board.is_full().then(|| Problem::new("state", full())));
                (snapshot.problems, board.problems) = (own, sources);
            }
        }
    }

    pub fn has_transitions(&self) -> bool {
        !self.queue.is_empty()
    }

    pub fn publish(&mut self, now: Millis) -> Publication {
        let snapshot = &*self.snapshot;
        let rows = view::all_rows(snapshot, now);
        let batch = self.queue.drain(snapshot, &rows);
        let refs = rows.iter().map(|row| row.r#ref.clone()).collect();
        let view = View::of_rows(rows, snapshot, now);
        Publication { expires_at: view::expires_at(&view, snapshot, now), view, batch, refs }
    }
}

/// In the order of their own times, so that a late line of a transcript cannot undo a newer hook.
fn apply(board: &mut Board, mut events: Vec<Event>, now: Millis) -> Happened {
    let news = events.iter().filter(|event| event.via != Via::Log && !event.signals.is_empty());
    board.rewind(now, news.map(|event| event.at).fold(now, Millis::min));
    events.iter_mut().for_each(|event| event.at = event.at.min(now));
    events.sort_by_key(|event| event.at);
    let mut happened = Happened::default();
    for event in events {
        board.advance(event.at);
        happened.append(board.take_happened());
        let is_history = event.via == Via::Log && now - event.at > MAX_LOG_LAG;
        agents::apply(board, event);
        let caused = board.take_happened();
        if !is_history {
            happened.append(caused);
        }
    }
    board.advance(now);
    happened.append(board.take_happened());
    happened
}
