use std::sync::mpsc::{SyncSender, sync_channel};

use crate::session::MAX_LIVE;
use crate::store::{Home, log};

/// A thread that works through a bounded queue, in order.
pub struct Queue<T>(SyncSender<T>);

impl<T: Send + 'static> Queue<T> {
    pub fn start(work: impl FnMut(T) + Send + 'static) -> Self {
        let (sender, items) = sync_channel(MAX_LIVE);
        std::thread::spawn(move || items.into_iter().for_each(work));
        Self(sender)
    }

    pub fn push(&self, home: &Home, name: &str, item: T) {
        if self.0.try_send(item).is_err() {
            log::note(home, format!("alerts: {name}: {MAX_LIVE} are waiting already, so one was dropped"));
        }
    }
}
