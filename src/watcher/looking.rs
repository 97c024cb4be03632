//! Keeps the list tidy as time passes: a result that arrives in view is seen, and silent rows are hidden.

use std::collections::BTreeSet;

use super::{Duty, Pass};
use crate::actions::{Choices, looking, tidy};
use crate::session::{Key, Millis};
use crate::store::{Document, log};
use crate::view;

#[derive(Default)]
pub struct Looking {
    /// Each result is checked once, as it arrives. After that, tmux's hooks report a look.
    checked: BTreeSet<(Key, Millis)>,
    next_hiding: Option<Millis>,
}

impl Duty for Looking {
    fn run(&mut self, Pass { fleet, view, now, changed, .. }: &Pass) -> Option<Millis> {
        let checked_before = std::mem::take(&mut self.checked);
        let mut arrivals = Vec::new();
        for (session, pane) in looking::unseen_in_panes(&fleet.board) {
            let result = (session.key.clone(), session.since);
            if !checked_before.contains(&result) {
                arrivals.push((session.key.clone(), pane.clone()));
            }
            self.checked.insert(result);
        }
        if !arrivals.is_empty() {
            let home = fleet.home.clone();
            std::thread::spawn(move || {
                looking::see_those_in_view(&home, arrivals).unwrap_or_else(|error| log::note(&home, error));
            });
        }
        // A file that cannot be read is already a problem in the view.
        if *changed && let Ok(choices) = Choices::load(&fleet.home) {
            self.next_hiding = view::tidy::next_hiding(view, &fleet.config.sessions, &choices);
            if !choices.folders.is_empty() || !choices.sessions.is_empty() {
                let kept_up = tidy::keep_up(&fleet.home, &fleet.board, *now);
                kept_up.unwrap_or_else(|error| log::note(&fleet.home, error));
            }
        }
        self.next_hiding.filter(|at| at > now)
    }
}
