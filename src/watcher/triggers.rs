//! What wakes the loop: a change to a file that a refresh reads, or the exit of an agent's process.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::os::fd::OwnedFd;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::io::Interest;
use tokio::io::unix::AsyncFd;
use tokio::sync::Notify;
use tokio::task::AbortHandle;

use super::Home;
use super::file_watch::{Change, FileWatch};
use crate::agents::WatchList;
use crate::session::{Board, Process};
use crate::snapshot::Changes;
use crate::store::spool;
use crate::system::background::Waker;
use crate::system::process;
use crate::system::worker::Worker;

/// A transcript gains many lines at once, and they are read together.
const LOG_SETTLES_IN: Duration = Duration::from_millis(50);

pub struct Triggers {
    shared: Arc<Shared>,
    files: FileWatch,
    /// Projects' directories have a thread and a watch of their own, so that one which blocks stops no other kind.
    projects: Option<Worker<BTreeSet<PathBuf>>>,
    watched: WatchList,
    exits: HashMap<Process, AbortHandle>,
    is_complete: bool,
}

#[derive(Default)]
struct Shared {
    spool: PathBuf,
    pending: Mutex<Pending>,
    now: Notify,
    soon: Notify,
}

#[derive(Default)]
struct Pending {
    changes: Changes,
    /// A file has come, gone or been replaced, so the watches need renewing.
    is_moved: bool,
}

impl Triggers {
    pub fn new(home: &Home) -> Self {
        let shared = Arc::new(Shared { spool: spool::dir(home), ..Shared::default() });
        Self {
            files: shared.file_watch(),
            shared,
            projects: None,
            watched: WatchList::default(),
            exits: HashMap::new(),
            is_complete: false,
        }
    }

    pub fn waker(&self) -> Waker {
        let shared = Arc::clone(&self.shared);
        Arc::new(move |path| {
            shared.hear(Change::Path { wanted: path, file: path, is_write: true, is_removal: false })
        })
    }

    pub async fn fired(&self) {
        let settled = async {
            self.shared.soon.notified().await;
            tokio::time::sleep(LOG_SETTLES_IN).await;
        };
        tokio::select! {
        () = self.shared.now.notified() => {}
        () = settled => {}
        }
    }

    /// What has changed since the last call, and whether the watches need renewing.
    pub fn take(&self) -> (Changes, bool) {
        let Pending { changes, is_moved } = std::mem::take(&mut *self.shared.pending.lock().unwrap());
        (changes, is_moved)
    }

    /// Whether every file is watched. If not, the loop has to look for itself.
    pub fn is_complete(&self) -> bool {
        self.is_complete
    }

    /// Watches exactly these paths and the board's processes.
    pub fn watch(&mut self, wanted: WatchList, board: &Board, renew: bool) {
        self.watch_exits(board);
        if renew || !self.is_complete || wanted.paths != self.watched.paths {
            self.is_complete = self.files.watch(&wanted.paths);
        }
        if (renew && !wanted.project_paths.is_empty()) || wanted.project_paths != self.watched.project_paths {
            let start = || {
                let mut files = self.shared.file_watch();
                // The sweep covers what cannot be watched.
                Worker::start(move |paths| {
                    files.watch(paths);
                    None
                })
            };
            self.projects.get_or_insert_with(start).send(wanted.project_paths.clone());
        }
        self.watched = wanted;
    }

    /// Gives back every descriptor, until the next `watch`.
    pub fn close(&mut self) {
        self.files.close();
        self.exits.drain().for_each(|(_, task)| task.abort());
        (self.projects, self.watched, self.is_complete) = (None, WatchList::default(), false);
    }

    /// Where the system gives no notice, the sweep finds the exit.
    fn watch_exits(&mut self, board: &Board) {
        let live: HashSet<_> = board.live().filter_map(|session| session.facts.process).collect();
        self.exits.extract_if(|process, _| !live.contains(process)).for_each(|(_, task)| task.abort());
        for held in live {
            let shared = Arc::clone(&self.shared);
            let await_exit = async move {
                match exit_notice(held) {
                    Some(notice) if process::is_alive(held) => _ = notice.readable().await,
                    None if process::is_alive(held) => return,
                    _ => {}
                }
                shared.hear(Change::Unknown);
            };
            self.exits.entry(held).or_insert_with(|| tokio::spawn(await_exit).abort_handle());
        }
    }
}

impl Shared {
    fn file_watch(self: &Arc<Self>) -> FileWatch {
        let shared = Arc::clone(self);
        FileWatch::new(move |change| shared.hear(change))
    }

    fn hear(&self, change: Change) {
        let mut pending = self.pending.lock().unwrap();
        let bell = match change {
            Change::Unknown => {
                pending.changes.everything = true;
                &self.now
            }
            Change::Path { wanted, file, is_removal, .. }
                if wanted == self.spool && file.parent() == Some(wanted) =>
            {
                // Half-written records are no news, and neither is our own tidying.
                if is_removal || file.extension().is_some_and(|extension| extension == "part") {
                    return;
                }
                &self.now
            }
            Change::Path { wanted, file, is_write, .. } => {
                pending.changes.paths.insert(wanted.into());
                pending.is_moved |= !is_write;
                if file.extension().is_some_and(|extension| extension == "jsonl") {
                    &self.soon
                } else {
                    &self.now
                }
            }
        };
        drop(pending);
        bell.notify_one();
    }
}

#[allow(unsafe_code)]
fn exit_notice(held: Process) -> Option<AsyncFd<OwnedFd>> {
    let notice = process::exit_notice(process::pid(held.pid)?).ok()?;
    // SAFETY: an `OwnedFd` stays open, and the same, for as long as the `AsyncFd` owns it.
    unsafe { AsyncFd::register_with_interest(notice, Interest::READABLE) }.ok()
}
