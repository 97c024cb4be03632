//! The prompts that the user of a link is looking at, in this machine's tmux. They need no alert.

use std::collections::BTreeSet;

use crate::remote::wire::About;
use crate::session::{Millis, Pane};
use crate::system::Home;
use crate::tools::tmux::focus;
use crate::view::Snapshot;

#[derive(Default)]
pub struct Waits {
    /// Each with its `ref` and its start.
    in_panes: Vec<((String, Millis), Pane)>,
    typed_at: Option<Millis>,
    away_after: Option<Millis>,
}

impl Waits {
    pub fn of(Snapshot { board, config, .. }: &Snapshot) -> Self {
        let waiting = board.live().filter(|session| session.state.needs_you());
        let in_panes =
            waiting.filter_map(|it| Some(((it.key.to_string(), it.since), it.facts.pane.clone()?)));
        Self {
            in_panes: in_panes.collect(),
            typed_at: board.typed_at(),
            away_after: config.alerts.away_after.millis(),
        }
    }

    /// tmux is asked about a wait only until it is first `out_of_view`, so a forgotten prompt costs nothing.
    pub fn describe(&self, home: &Home, out_of_view: &mut BTreeSet<(String, Millis)>, about: &mut About) {
        out_of_view.retain(|known| self.in_panes.iter().any(|(wait, _)| wait == known));
        (about.in_view, about.input_at) = (Vec::new(), self.typed_at);
        for (wait, pane) in &self.in_panes {
            let input =
                (!out_of_view.contains(wait)).then(|| focus::input_in(home, pane, self.away_after)).flatten();
            about.input_at = about.input_at.max(input.map(|at| at - at % 1000));
            match input {
                Some(_) => about.in_view.push(wait.0.clone()),
                None => _ = out_of_view.insert(wait.clone()),
            }
        }
    }
}
