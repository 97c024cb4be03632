//! A result that arrives in the pane in view counts as seen.

use std::collections::BTreeSet;

use super::{Task, Tick};
use crate::session::{Key, Millis};
use crate::store::log;
use crate::tools::tmux::focus;

#[derive(Default)]
pub struct Seen {
    /// Each result is checked once, as it arrives. After that, tmux's hooks report a look.
    checked: BTreeSet<(Key, Millis)>,
}

impl Task for Seen {
    fn run(&mut self, Tick { snapshot, .. }: &Tick) -> Option<Millis> {
        let checked_before = std::mem::take(&mut self.checked);
        let mut arrivals = Vec::new();
        for (session, pane) in focus::unseen_in_panes(&snapshot.board) {
            let result = (session.key.clone(), session.since);
            if !checked_before.contains(&result) {
                arrivals.push((session.key.clone(), pane.clone()));
            }
            self.checked.insert(result);
        }
        if !arrivals.is_empty() {
            let home = snapshot.home.clone();
            std::thread::spawn(move || {
                focus::see_those_in_view(&home, arrivals).unwrap_or_else(|error| log::note(&home, error));
            });
        }
        None
    }
}
