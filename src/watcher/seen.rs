//! Keeps the list tidy as time passes: a result that arrives in view is seen, and silent rows are hidden.

use std::collections::BTreeSet;

use super::{Task, Tick};
use crate::saved::arrangement::{self, Arrangement};
use crate::session::{Key, Millis};
use crate::store::{Document, log};
use crate::tools::tmux::focus;
use crate::view;

#[derive(Default)]
pub struct Seen {
    /// Each result is checked once, as it arrives. After that, tmux's hooks report a look.
    checked: BTreeSet<(Key, Millis)>,
    next_hiding: Option<Millis>,
}

impl Task for Seen {
    fn run(&mut self, Tick { snapshot, view, now, changed, .. }: &Tick) -> Option<Millis> {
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
        // A file that cannot be read is already a problem in the view.
        if *changed && let Ok(arrangement) = Arrangement::load(&snapshot.home) {
            self.next_hiding = view::arrangement::next_hiding(view, &snapshot.config.sessions, &arrangement);
            if !arrangement.folders.is_empty() || !arrangement.sessions.is_empty() {
                let kept_up = arrangement::keep_up(&snapshot.home, &snapshot.board, *now);
                kept_up.unwrap_or_else(|error| log::note(&snapshot.home, error));
            }
        }
        self.next_hiding.filter(|at| at > now)
    }
}
