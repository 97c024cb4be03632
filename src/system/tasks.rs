//! Helpers for the watcher's tokio tasks, which all run on one thread.

use std::collections::HashMap;
use std::hash::Hash;
use std::time::Duration;

use tokio::task::{AbortHandle, JoinSet};

use super::clock;
use crate::session::Millis;

/// One task for each key. Dropping it cancels them all.
pub struct TaskMap<K> {
    tasks: JoinSet<()>,
    handles: HashMap<K, AbortHandle>,
}

impl<K> Default for TaskMap<K> {
    fn default() -> Self {
        Self { tasks: JoinSet::new(), handles: HashMap::new() }
    }
}

impl<K: Eq + Hash> TaskMap<K> {
    /// Starts a task for each new key, and cancels those whose key has gone. A finished task is not restarted.
    pub fn sync<F: Future<Output = ()> + 'static>(
        &mut self,
        keys: impl IntoIterator<Item = K>,
        mut start: impl FnMut(&K) -> F,
    ) {
        let mut before = std::mem::take(&mut self.handles);
        for key in keys {
            self.handles.entry(key).or_insert_with_key(|key| {
                before.remove(key).unwrap_or_else(|| self.tasks.spawn_local(start(key)))
            });
        }
        before.values().for_each(AbortHandle::abort);
        while self.tasks.try_join_next().is_some() {}
    }

    pub async fn join(mut self) {
        while self.tasks.join_next().await.is_some() {}
    }
}

/// Runs work that can block on another thread, and passes a panic on.
pub async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    match tokio::task::spawn_blocking(work).await.map_err(|error| error.try_into_panic()) {
        Ok(result) => result,
        Err(Ok(panic)) => std::panic::resume_unwind(panic),
        // The runtime is shutting down.
        Err(Err(_)) => std::future::pending().await,
    }
}

/// Sleeps until a time of the wall clock; for ever, without one.
pub async fn sleep_until(at: Option<Millis>) {
    match at {
        Some(at) => {
            tokio::time::sleep(Duration::from_millis((at - clock::now()).max(1).unsigned_abs())).await
        }
        None => std::future::pending().await,
    }
}

/// Delays that double, up to a limit.
#[derive(Clone, Copy)]
pub struct Backoff {
    next: Duration,
    max: Duration,
}

impl Backoff {
    pub const fn new(first: Duration, max: Duration) -> Self {
        Self { next: first, max }
    }

    pub fn next(&mut self) -> Duration {
        let delay = self.next;
        self.next = (delay * 2).min(self.max);
        delay
    }
}
