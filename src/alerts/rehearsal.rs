//! The alerts that a recording would raise, with the default settings and no pane in view.

use super::{Choices, Decider, Notice, Ringer, Told};
use crate::config::Config;
use crate::fleet::Fleet;
use crate::render::Renderer;
use crate::session::{Board, Millis};
use crate::store::Home;
use crate::view::View;

pub struct Rehearsal {
    fleet: Fleet,
    renderer: Renderer,
    decider: Decider,
    ringer: Ringer,
    again_at: Option<Millis>,
}

impl Rehearsal {
    /// As if the watcher had started at `start`, before any session.
    pub fn new(start: Millis) -> Self {
        // No file can be under it, so none of the user's is read.
        let (home, config) = (Home::under("/dev/null".into()), Config::default());
        Self {
            renderer: Renderer::new(&home, &config),
            fleet: Fleet { home, config, board: Board::default(), problems: Vec::new() },
            decider: Decider::new(Told::default()),
            ringer: Ringer::default(),
            again_at: Some(start),
        }
    }

    /// The alerts that came due before the board became `board` at `now`, and then those of that moment.
    pub fn observe(&mut self, board: &Board, now: Millis) -> Vec<(Millis, Notice)> {
        let mut raised = Vec::new();
        while let Some(due) = self.again_at.filter(|due| *due < now) {
            self.decide(due, &mut raised);
        }
        self.fleet.board.clone_from(board);
        self.decide(now, &mut raised);
        raised
    }

    fn decide(&mut self, now: Millis, raised: &mut Vec<(Millis, Notice)>) {
        let (view, config) = (View::of(&self.fleet, now), &self.fleet.config.alerts);
        let decision = self.decider.decide(&view, &self.fleet.board, config, now);
        for (alert, row) in decision.alerts {
            let mut notice = Notice::new(alert, row, &view, &self.renderer, &Choices::default(), config);
            notice.sound.take_if(|_| !self.ringer.rings(now));
            raised.push((now, notice));
        }
        self.again_at = decision.again_at;
    }
}
