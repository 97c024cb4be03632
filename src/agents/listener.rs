//! What an agent's tasks in the watcher have to work with: the newest board, and a way to report events.

use std::hash::Hash;
use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::sync::{mpsc, watch};

use crate::session::{Board, Event};
use crate::system::Home;
use crate::system::tasks::TaskMap;

/// A dialog is polled a twentieth of its age apart, within these bounds.
const MIN_POLL_INTERVAL: Duration = Duration::from_millis(250);
const MAX_POLL_INTERVAL: Duration = Duration::from_secs(5);

pub type SharedBoard = Arc<dyn AsRef<Board>>;

#[derive(Clone)]
pub struct Listener {
    pub home: Home,
    boards: watch::Receiver<SharedBoard>,
    events: mpsc::UnboundedSender<Event>,
}

impl Listener {
    pub fn new(
        home: Home,
        boards: watch::Receiver<SharedBoard>,
        events: mpsc::UnboundedSender<Event>,
    ) -> Self {
        Self { home, boards, events }
    }

    /// Waits for the next board, and returns what `read` makes of it; `None` once the watcher is stopping.
    pub async fn next<T>(&mut self, read: impl FnOnce(&Board) -> T) -> Option<T> {
        self.boards.changed().await.ok()?;
        Some(read((**self.boards.borrow_and_update()).as_ref()))
    }

    pub fn report(&self, event: Event) {
        _ = self.events.send(event);
    }

    /// Runs `task` once for each key that `keys` finds on the board, and cancels it when the key has gone.
    pub async fn for_each<K: Clone + Eq + Hash, F: Future<Output = ()> + 'static>(
        mut self,
        keys: impl Fn(&Board) -> Vec<K>,
        task: impl Fn(K, Self) -> F,
    ) {
        let mut tasks = TaskMap::default();
        while let Some(keys) = self.next(&keys).await {
            tasks.sync(keys, |key| task(key.clone(), self.clone()));
        }
    }
}

/// The pause between two looks at a dialog that opened at `began`.
pub async fn poll_pause(began: Instant) {
    tokio::time::sleep((began.elapsed() / 20).clamp(MIN_POLL_INTERVAL, MAX_POLL_INTERVAL)).await
}
