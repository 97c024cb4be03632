//! `burgee jump` with no name: each jump goes to the next wait.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{Caller, Outcome, anywhere};
use crate::session::{Millis, State};
use crate::system::{Document, clock};
use crate::view::{Row, View};

/// Jumps closer together than this go on down the queue; a later one starts again at the longest wait.
const ROUND_LASTS: Millis = 60_000;

/// The waits that this round of jumps has been to.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Round {
    /// Each by its `ref` and its start.
    waits: Vec<(String, Millis)>,
    at: Millis,
}

impl Document for Round {
    const FILE: &str = "jumps.json";
    const VERSION: u32 = 1;
}

/// Goes to whoever has waited longest and has not had a turn yet. With nobody waiting, to an unseen result.
pub fn next(caller: &Caller) -> Result<Outcome> {
    let view = View::of(&caller.snapshot, clock::now());
    let wanted =
        |state: State| if view.counts.needs_you > 0 { state.needs_you() } else { state == State::Done };
    let rows = view.sessions.iter().filter(|row| wanted(row.state));
    let wait = |row: &Row| {
        (row.r#ref.clone(), row.session_on(&caller.snapshot.board).map_or(row.since * 1000, |it| it.since))
    };
    let mut untried: Vec<_> = rows.map(|row| (row, wait(row))).collect();
    untried.sort_by_key(|(row, (_, since))| (row.snoozed, *since));
    let mut first_error = None;
    while !untried.is_empty() {
        let index = Round::update(caller.home(), |round| Ok(round.advance(&untried, clock::now())))?;
        match anywhere::jump(caller, untried.remove(index).0) {
            Ok(outcome) => return Ok(outcome),
            Err(error) => _ = first_error.get_or_insert(error),
        }
    }
    first_error.map_or(Ok(Outcome::Say("Nothing is waiting for you.".into())), Err)
}

impl Round {
    fn advance(&mut self, queue: &[(&Row, (String, Millis))], now: Millis) -> usize {
        let unvisited = queue.iter().position(|(_, wait)| !self.waits.contains(wait));
        let index = unvisited.filter(|_| (0..ROUND_LASTS).contains(&(now - self.at))).unwrap_or_else(|| {
            self.waits.clear();
            0
        });
        self.waits.push(queue[index].1.clone());
        self.at = now;
        index
    }
}
