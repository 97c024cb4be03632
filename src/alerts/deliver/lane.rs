use std::sync::mpsc::{SyncSender, sync_channel};

use crate::session::MOST_LIVE;
use crate::store::{Home, log};

/// A thread that works through a bounded queue, in order.
pub struct Lane<T>(SyncSender<T>);

impl<T: Send + 'static> Lane<T> {
    pub fn start(work: impl FnMut(T) + Send + 'static) -> Self {
        let (sender, queue) = sync_channel(MOST_LIVE);
        std::thread::spawn(move || queue.into_iter().for_each(work));
        Self(sender)
    }

    pub fn push(&self, home: &Home, name: &str, item: T) {
        if self.0.try_send(item).is_err() {
            log::note(home, format!("alerts: {name}: {MOST_LIVE} are waiting already, so one was dropped"));
        }
    }
}
