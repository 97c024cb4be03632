//! Keeps the user's arrangement in step with the board, and wakes when silence is to hide a row.

use super::{Task, Tick, log};
use crate::saved::arrangement;
use crate::session::{Board, Millis};
use crate::system::clock;
use crate::system::worker::Worker;
use crate::view::arrangement::next_hiding;

#[derive(Default)]
pub struct KeepUp {
    /// It waits for a lock and syncs to disk.
    worker: Option<Worker<Board>>,
}

impl Task for KeepUp {
    fn run(&mut self, &Tick { snapshot, view, now, changed, .. }: &Tick) -> Option<Millis> {
        let chosen = &snapshot.saved.arrangement;
        if changed && (!chosen.folders.is_empty() || !chosen.sessions.is_empty()) {
            let home = snapshot.home.clone();
            let keep_up = move |board: &Board| {
                arrangement::keep_up(&home, board, clock::now())
                    .unwrap_or_else(|error| log::note(&home, error));
                None
            };
            self.worker.get_or_insert_with(|| Worker::start(keep_up)).send(snapshot.board.clone());
        }
        next_hiding(view, &snapshot.config.sessions, chosen).filter(|at| *at > now)
    }
}
