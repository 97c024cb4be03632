//! The lossless queue of what has happened, as rows. The view keeps only the newest state.

use std::collections::HashMap;

use crate::remote::report::Report;
use crate::session::rows::{self, Row, Transition};
use crate::session::{Happened, Noted, State};
use crate::view::Snapshot;

/// What makes a row news. The cost of a turn is taken once that is over.
type Mark = (State, i64, Option<f64>);

fn mark(row: &Row) -> Mark {
    (row.state, row.since, row.spent_usd.or(row.cost_usd).filter(|_| !row.state.is_mid_turn()))
}

/// All that has happened since the last publication, in order.
#[derive(Default)]
pub struct Batch {
    pub transitions: Vec<Transition>,
    /// Prompts, and how requests were answered.
    pub notes: Vec<Noted>,
}

impl Batch {
    pub fn is_empty(&self) -> bool {
        self.transitions.is_empty() && self.notes.is_empty()
    }
}

#[derive(Default)]
pub struct TransitionQueue {
    local: Happened,
    remote: Vec<Transition>,
    /// By `ref`, as last drained.
    marks: HashMap<String, Mark>,
}

impl TransitionQueue {
    pub fn is_empty(&self) -> bool {
        self.local.changes.is_empty() && self.local.notes.is_empty() && self.remote.is_empty()
    }

    pub fn push_local(&mut self, happened: Happened) {
        self.local.append(happened);
    }

    pub fn push_remote(&mut self, Report { name, shift, .. }: &Report, transitions: Vec<Transition>) {
        self.remote.extend(transitions.into_iter().map(|Transition { at, row }| {
            let r#ref = rows::qualified(&row.own_ref(), name);
            let row = Row { r#ref, machine: Some(name.clone()), since: row.since + shift, ..row };
            Transition { at: at.map(|at| at.saturating_add(shift * 1000)), row }
        }));
    }

    /// What was queued, and then each of the current `rows` that has changed in some other way.
    pub fn drain(&mut self, snapshot: &Snapshot, rows: &[Row]) -> Batch {
        let current: HashMap<_, _> = rows.iter().map(|row| (row.r#ref.as_str(), row)).collect();
        let Happened { changes, mut notes } = std::mem::take(&mut self.local);
        notes.retain(|noted| current.contains_key(noted.r#ref.as_str()));
        let local = changes.into_iter().filter_map(|(at, copy)| {
            let row = Row::of(&copy, snapshot);
            // A session that is on the board and has no row is a spare, or part of another's row.
            let has_row = current.contains_key(row.r#ref.as_str()) || snapshot.board.get(&copy.key).is_none();
            (has_row && copy.is_listed() && copy.facts.stands_for.is_none())
                .then_some(Transition { at: Some(at), row })
        });
        let mut transitions: Vec<_> = local.chain(self.remote.drain(..)).collect();

        let mut latest = HashMap::new();
        for Transition { row, .. } in transitions.iter_mut().rev() {
            let Some(&now) = current.get(row.r#ref.as_str()) else {
                row.label = row.project.clone().unwrap_or_else(|| row.agent.clone());
                continue;
            };
            // A reply or a request's details may have come just after the change itself.
            if !latest.contains_key(&now.r#ref) && (now.state, now.since) == (row.state, row.since) {
                row.clone_from(now);
            }
            latest.entry(&now.r#ref).or_insert(mark(row));
            (row.label, row.project) = (now.label.clone(), now.project.clone());
            (row.branch, row.worktree) = (now.branch.clone(), now.worktree.clone());
        }

        self.marks.retain(|r#ref, _| current.contains_key(r#ref.as_str()));
        for row in rows {
            let known = self.marks.get(&row.r#ref);
            if latest.get(&row.r#ref).or(known) != Some(&mark(row)) {
                transitions.push(Transition { at: None, row: row.clone() });
            }
            if known != Some(&mark(row)) {
                self.marks.insert(row.r#ref.clone(), mark(row));
            }
        }
        Batch { transitions, notes }
    }
}
