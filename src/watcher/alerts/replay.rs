//! The alerts that a recording would raise, with the default settings and no pane in view.

use super::{Debounce, Decider, Notice, SentAlerts};
use crate::render::Renderer;
use crate::session::rows::Transition;
use crate::session::{Board, Millis};
use crate::store::silences::Silences;
use crate::view::{Snapshot, View};

pub struct AlertReplay {
    snapshot: Snapshot,
    renderer: Renderer,
    decider: Decider,
    debounce: Debounce,
    again_at: Option<Millis>,
}

impl AlertReplay {
    /// As if the watcher had started at `start`, before any session.
    pub fn new(start: Millis) -> Self {
        Self {
            renderer: Renderer::shipped(),
            snapshot: Snapshot::bare(Board::default()),
            decider: Decider::new(SentAlerts::default()),
            debounce: Debounce::default(),
            again_at: Some(start),
        }
    }

    /// The alerts that came due before the board became `board` at `now`, and then those of that moment.
    pub fn observe(
        &mut self,
        board: &Board,
        transitions: Vec<Transition>,
        now: Millis,
    ) -> Vec<(Millis, Notice)> {
        let mut raised = Vec::new();
        while let Some(due) = self.again_at.filter(|due| *due < now) {
            self.decide(due, &mut raised);
        }
        self.snapshot.board.clone_from(board);
        self.decider.take(transitions);
        self.decide(now, &mut raised);
        raised
    }

    fn decide(&mut self, now: Millis, raised: &mut Vec<(Millis, Notice)>) {
        let (view, config) = (View::of(&self.snapshot, now), &self.snapshot.config.alerts);
        let decision = self.decider.decide(&view, &self.snapshot.board, config, now);
        for (alert, row) in decision.alerts {
            let mut notice = Notice::new(alert, row, &view, &self.renderer, &Silences::default(), config);
            notice.sound.take_if(|_| !self.debounce.allows(now));
            raised.push((now, notice));
        }
        self.again_at = decision.again_at;
    }
}
