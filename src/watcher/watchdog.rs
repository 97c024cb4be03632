//! Starts a rescue when one turn of the loop takes too long. It sleeps while the loop does.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::thread::Thread;
use std::time::Duration;

use crate::snapshot::watcher;
use crate::store::Home;

const CHECK_EVERY: Duration = Duration::from_millis(500);

pub struct Watchdog {
    /// Counts each start and end of a turn, so it is odd during one.
    turns: Arc<AtomicU64>,
    thread: Thread,
}

impl Watchdog {
    pub fn start(home: &Home) -> Self {
        let turns = Arc::new(AtomicU64::new(0));
        let (home, shared) = (home.clone(), Arc::clone(&turns));
        let thread = std::thread::spawn(move || {
            let mut rescued = 0;
            loop {
                std::thread::park();
                loop {
                    let before = shared.load(Ordering::Relaxed);
                    std::thread::sleep(CHECK_EVERY);
                    let after = shared.load(Ordering::Relaxed);
                    if after % 2 == 1 && after == before && after != rescued {
                        rescued = after;
                        watcher::start_rescue(&home);
                    }
                    if after % 2 == 0 || after == rescued {
                        break;
                    }
                }
            }
        });
        Self { turns, thread: thread.thread().clone() }
    }

    pub fn turn_begins(&self) {
        self.turns.fetch_add(1, Ordering::Relaxed);
        self.thread.unpark();
    }

    pub fn turn_ends(&self) {
        self.turns.fetch_add(1, Ordering::Relaxed);
    }
}
