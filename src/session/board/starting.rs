//! An agent can be held at a dialog before it tells of a session. A row stands for its process until it does.

use super::Board;
use crate::session::{Event, Facts, Session, Signal, Via};

impl Board {
    /// Makes way for the session that `event` puts in such a row's pane, or gives its id.
    pub(super) fn retire_starting_rows(&mut self, event: &Event) {
        let is_own =
            |facts: &Facts| facts.starting.is_none() && (facts.pane.is_some() || facts.process.is_some());
        if !event.facts().any(is_own) {
            return;
        }
        self.sessions.retain(|session| !session.is_starting() || session.key != event.key);
        let is_superseded = |session: &Session| {
            let shares_pane =
                event.facts().any(|facts| facts.pane.is_some() && facts.pane == session.facts.pane);
            session.is_starting() && session.key.agent == event.key.agent && shares_pane
        };
        if let Some(index) = self.sessions.iter().position(is_superseded) {
            self.step(index, vec![Signal::Withdrawn], Via::Other, event.at);
            self.prune();
        }
    }
}
