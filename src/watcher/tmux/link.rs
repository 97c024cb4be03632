//! One server's options, set from a thread of their own so that a hung server delays nothing else.

mod options;
mod worker;

use std::collections::{BTreeMap, BTreeSet};
use std::io::PipeWriter;
use std::path::Path;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use worker::Worker;

use crate::snapshot::windows::Windows;
use crate::store::Home;
use crate::system::file::Stamp;

/// Longer than a first call may take, so that one in flight is killed and not left behind.
const CLOSES_WITHIN: Duration = Duration::from_secs(3);

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scope {
    Global,
    /// The counts for a narrow bar.
    Short,
    Window(String),
    Pane(String),
}

/// What should be set; all else should not.
pub type Options = BTreeMap<Scope, String>;

#[derive(Clone, Default, PartialEq)]
pub struct Layout {
    pub server_pid: u32,
    /// The window of each pane.
    pub windows: BTreeMap<String, String>,
    /// What each pane's session and window are called.
    pub names: Windows,
}

pub struct Link {
    pub server: Stamp,
    pub layout: Layout,
    sent: Option<Options>,
    looked_for: BTreeSet<(u32, String)>,
    orders: Sender<Options>,
    layouts: Receiver<Layout>,
    /// Closed with the link, which wakes a worker that is waiting for the server.
    _open: Option<PipeWriter>,
}

impl Link {
    /// Assumes nothing about what the server holds: its first call sets every option.
    pub fn open(home: &Home, socket: &Path, server: Stamp) -> Self {
        let ((orders, inbox), (outbox, layouts)) = (mpsc::channel(), mpsc::channel());
        let (closed, _open) = std::io::pipe().ok().unzip();
        let worker = Worker::new(home, socket, outbox, closed);
        std::thread::spawn(move || worker.serve(&inbox));
        Self {
            server,
            layout: Layout::default(),
            sent: None,
            looked_for: BTreeSet::new(),
            orders,
            layouts,
            _open,
        }
    }

    /// Whether there is reason to send besides a change of the view: the link is new, or the layout is.
    pub fn take_news(&mut self) -> bool {
        let newest = self.layouts.try_iter().last();
        newest.map(|layout| self.layout = layout).is_some() || self.sent.is_none()
    }

    /// False the first time that it is asked about a pane that the layout lacks.
    pub fn has_looked_for(&mut self, server_pid: u32, pane: &str) -> bool {
        self.layout.windows.contains_key(pane) || !self.looked_for.insert((server_pid, pane.into()))
    }

    /// With `look`, the layout is read again even if no option has changed.
    pub fn send(&mut self, options: Options, look: bool) {
        if look || self.sent.as_ref() != Some(&options) {
            _ = self.orders.send(options.clone());
            self.sent = Some(options);
        }
    }

    /// The thread ends once it has cleared the options, or has failed to.
    pub fn close(self) -> Closing {
        _ = self.orders.send(Options::new());
        Closing { layouts: self.layouts, until: Instant::now() + CLOSES_WITHIN }
    }
}

pub struct Closing {
    layouts: Receiver<Layout>,
    until: Instant,
}

impl Closing {
    /// Waits for the thread to end, but not for a hung server.
    pub fn join(self) -> Option<()> {
        loop {
            match self.layouts.recv_timeout(self.until.checked_duration_since(Instant::now())?) {
                Ok(_) => {}
                Err(RecvTimeoutError::Disconnected) => return Some(()),
                Err(RecvTimeoutError::Timeout) => return None,
            }
        }
    }
}
