//! Reads that may never return: a directory on a dead mount, or behind macOS's consent prompt.
//! Each runs on a thread, one at a time for each path, and is waited for only briefly.

use std::any::Any;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Condvar, Mutex};
use std::time::{Duration, Instant};

/// A thread that is stuck cannot be ended, so past this many no more are started.
const MAX_RUNNING: usize = 1024;

/// Told the path whose result has come after the wait for it was given up.
pub type Waker = Arc<dyn Fn(&Path) + Send + Sync>;

#[derive(Default)]
pub struct Background {
    jobs: BTreeMap<PathBuf, Job>,
    waker: Option<Waker>,
}

struct Job {
    began: Instant,
    slot: Arc<(Mutex<Slot>, Condvar)>,
}

#[derive(Default)]
struct Slot {
    result: Option<Box<dyn Any + Send>>,
    is_late: bool,
}

impl Background {
    pub fn new(waker: Option<Waker>) -> Self {
        Self { jobs: BTreeMap::new(), waker }
    }

    /// Does nothing while an earlier read of `path` has not been collected.
    pub fn start<T: Send + 'static>(&mut self, path: &Path, read: impl FnOnce() -> T + Send + 'static) {
        if self.jobs.contains_key(path) || self.jobs.len() >= MAX_RUNNING {
            return;
        }
        let slot = Arc::new((Mutex::new(Slot::default()), Condvar::new()));
        let (shared, waker, own_path) = (Arc::clone(&slot), self.waker.clone(), path.to_owned());
        let spawned = std::thread::Builder::new().spawn(move || {
            let result = read();
            let Ok(mut slot) = shared.0.lock() else { return };
            slot.result = Some(Box::new(result));
            let is_late = slot.is_late;
            drop(slot);
            shared.1.notify_one();
            if let Some(wake) = waker.filter(|_| is_late) {
                wake(&own_path);
            }
        });
        if spawned.is_ok() {
            self.jobs.insert(path.into(), Job { began: Instant::now(), slot });
        }
    }

    /// The result, if it comes within `patience` of the read's start. A read is waited for only once.
    pub fn collect<T: 'static>(&mut self, path: &Path, patience: Duration) -> Option<T> {
        let job = self.jobs.get(path)?;
        let (slot, done) = &*job.slot;
        let left = patience.saturating_sub(job.began.elapsed());
        let (mut slot, _) = done
            .wait_timeout_while(slot.lock().ok()?, left, |slot| slot.result.is_none() && !slot.is_late)
            .ok()?;
        slot.is_late = true;
        let result = slot.result.take()?;
        drop(slot);
        self.jobs.remove(path);
        result.downcast().ok().map(|result| *result)
    }

    /// How long the read of `path` has been outstanding.
    pub fn age(&self, path: &Path) -> Option<Duration> {
        Some(self.jobs.get(path)?.began.elapsed())
    }

    /// Forgets the finished reads that nobody wants any more. Stuck ones stay, so that they are not started again.
    pub fn retain(&mut self, is_wanted: impl Fn(&Path) -> bool) {
        self.jobs
            .retain(|path, job| is_wanted(path) || job.slot.0.lock().is_ok_and(|slot| slot.result.is_none()));
    }
}
