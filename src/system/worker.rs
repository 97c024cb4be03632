//! A thread that works on the newest of the items sent to it, so that slow work neither blocks nor piles up.

use std::sync::{Arc, Condvar, Mutex};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

pub struct Worker<T> {
    inbox: Arc<(Mutex<Inbox<T>>, Condvar)>,
    thread: Option<JoinHandle<()>>,
}

struct Inbox<T> {
    newest: Option<T>,
    is_closed: bool,
}

impl<T: Send + 'static> Worker<T> {
    /// `work` may ask to be run again on the same item after a while, unless a newer one comes first.
    pub fn start(mut work: impl FnMut(&T) -> Option<Duration> + Send + 'static) -> Self {
        let inbox = Arc::new((Mutex::new(Inbox { newest: None, is_closed: false }), Condvar::new()));
        let shared = Arc::clone(&inbox);
        let mut serve = move || -> Option<()> {
            let (mut current, mut again_in) = (None, None);
            loop {
                let is_idle = |inbox: &mut Inbox<T>| inbox.newest.is_none() && !inbox.is_closed;
                let mut inbox = match again_in {
                    Some(wait) => shared.1.wait_timeout_while(shared.0.lock().ok()?, wait, is_idle).ok()?.0,
                    None => shared.1.wait_while(shared.0.lock().ok()?, is_idle).ok()?,
                };
                match inbox.newest.take() {
                    None if inbox.is_closed => return None,
                    newest => current = newest.or(current),
                }
                drop(inbox);
                again_in = work(current.as_ref()?);
            }
        };
        Self { inbox, thread: Some(std::thread::spawn(move || _ = serve())) }
    }

    pub fn send(&self, item: T) {
        if let Ok(mut inbox) = self.inbox.0.lock() {
            inbox.newest = Some(item);
        }
        self.inbox.1.notify_one();
    }

    /// Lets it finish what it has been sent, waiting no later than `deadline`.
    pub fn finish(mut self, deadline: Instant) {
        let thread = self.thread.take();
        drop(self);
        while thread.as_ref().is_some_and(|thread| !thread.is_finished()) && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(2));
        }
    }
}

impl<T> Drop for Worker<T> {
    fn drop(&mut self) {
        if let Ok(mut inbox) = self.inbox.0.lock() {
            inbox.is_closed = true;
        }
        self.inbox.1.notify_one();
    }
}
