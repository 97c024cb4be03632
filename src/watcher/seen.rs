//! A result in the pane in view counts as seen: when it arrives, or when its user comes back.

use std::collections::BTreeSet;
use std::time::Duration;

use super::{Task, Tick};
use crate::session::{Key, Millis, Pane};
use crate::store::log;
use crate::system::worker::Worker;
use crate::tools::tmux::focus;

/// The results in panes, and how long without input means away.
type Unseen = (Vec<(Key, Pane)>, Option<Millis>);

#[derive(Default)]
pub struct Seen {
    /// A check follows each change of these. After that, tmux's hooks report a look.
    checked: BTreeSet<(Key, Millis)>,
    worker: Option<Worker<Unseen>>,
}

impl Task for Seen {
    fn run(&mut self, Tick { snapshot, .. }: &Tick) -> Option<Millis> {
        let unseen = || focus::unseen_in_panes(&snapshot.board);
        let results = unseen().map(|(session, _)| (session.key.clone(), session.since)).collect();
        if results == self.checked {
            return None;
        }
        self.checked = results;
        let home = snapshot.home.clone();
        let check = move |(unseen, away_after): &Unseen| {
            let outcome = focus::see_those_in_view(&home, unseen.clone(), *away_after);
            let gone_for = outcome.map_err(|error| log::note(&home, error)).ok()??;
            // No hook tells of a key pressed in a pane that kept the focus. A long absence is checked seldom.
            let pause = (gone_for / 20).min((*away_after)? / 2).clamp(1000, 60_000);
            Some(Duration::from_millis(pause.unsigned_abs()))
        };
        let panes = unseen().map(|(session, pane)| (session.key.clone(), pane.clone())).collect();
        let away_after = snapshot.config.alerts.away_after.millis();
        self.worker.get_or_insert_with(|| Worker::start(check)).send((panes, away_after));
        None
    }
}
