//! What wakes the loop: a change to a file that a source reads, or the exit of an agent's process.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::os::fd::OwnedFd;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use notify::{EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tokio::io::Interest;
use tokio::io::unix::AsyncFd;
use tokio::sync::Notify;
use tokio::task::AbortHandle;

use crate::session::{Board, Millis, Process};
use crate::store::{Home, log, spool};
use crate::system::{clock, process};

/// A transcript gains many lines at once, and they are read together.
const LOG_SETTLES_IN: Duration = Duration::from_millis(50);
/// How often to look when the system has run out of watches.
const POLL_EVERY: Millis = 1000;
/// macOS refuses a higher limit on open files.
const MAX_DESCRIPTORS: u64 = 10_240;

pub struct Triggers {
    home: Home,
    shared: Arc<Shared>,
    watcher: Option<RecommendedWatcher>,
    /// With each one's inode and birth: a replaced file needs a new watch.
    watched: BTreeMap<PathBuf, Identity>,
    exits: HashMap<Process, AbortHandle>,
    polling: bool,
}

type Identity = (u64, Option<std::time::SystemTime>);

#[derive(Default)]
struct Shared {
    spool: PathBuf,
    wanted: Mutex<BTreeSet<PathBuf>>,
    /// Watches that ended with their file.
    removed: Mutex<BTreeSet<PathBuf>>,
    now: Notify,
    soon: Notify,
}

impl Triggers {
    pub fn new(home: &Home) -> Self {
        raise_descriptor_limit();
        let shared = Arc::new(Shared { spool: spool::dir(home), ..Shared::default() });
        let listener = Arc::clone(&shared);
        let config = notify::Config::default().with_event_kinds(EventKindMask::CORE);
        let watcher = RecommendedWatcher::new(move |event| listener.hear(event), config).ok();
        Self {
            home: home.clone(),
            shared,
            watcher,
            watched: BTreeMap::new(),
            exits: HashMap::new(),
            polling: false,
        }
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

    /// Watches exactly these paths and the board's processes. Says when to look again if it could not.
    pub fn watch(&mut self, paths: BTreeSet<PathBuf>, board: &Board) -> Option<Millis> {
        self.watch_exits(board);
        let complete = self.watch_paths(paths);
        if !complete && !self.polling {
            log::note(
                &self.home,
                "cannot watch every file, so looking each second; raise the limit on watches",
            );
        }
        self.polling = !complete;
        self.polling.then(|| clock::now() + POLL_EVERY)
    }

    fn watch_paths(&mut self, paths: BTreeSet<PathBuf>) -> bool {
        let Some(watcher) = &mut self.watcher else { return false };
        let targets: BTreeMap<_, _> = paths.iter().filter_map(|path| nearest_existing(path)).collect();
        *self.shared.wanted.lock().unwrap() = paths;
        let removed = std::mem::take(&mut *self.shared.removed.lock().unwrap());
        let outdated = |path: &PathBuf, identity: &mut Identity| {
            targets.get(path) != Some(identity) || removed.contains(path)
        };
        let stale: Vec<_> = self.watched.extract_if(.., outdated).collect();
        stale.iter().for_each(|(path, _)| _ = watcher.unwatch(path));
        let mut complete = true;
        for (path, identity) in targets {
            if self.watched.contains_key(&path) {
                continue;
            }
            match watcher.watch(&path, RecursiveMode::NonRecursive) {
                Ok(()) => {
                    self.watched.insert(path, identity);
                    // It may have changed between being read and being watched.
                    self.shared.now.notify_one();
                }
                Err(_) => complete = false,
            }
        }
        complete
    }

    /// Where the system gives no notice, the sweep finds the exit.
    fn watch_exits(&mut self, board: &Board) {
        let live: HashSet<_> = board.live().filter_map(|session| session.facts.process).collect();
        self.exits.extract_if(|process, _| !live.contains(process)).for_each(|(_, task)| task.abort());
        for held in live {
            let shared = Arc::clone(&self.shared);
            let await_exit = async move {
                match exit_notice(held) {
                    Some(notice) => _ = notice.readable().await,
                    None if process::is_alive(held) => return,
                    None => {}
                }
                shared.now.notify_one();
            };
            self.exits.entry(held).or_insert_with(|| tokio::spawn(await_exit).abort_handle());
        }
    }
}

impl Shared {
    fn hear(&self, event: notify::Result<notify::Event>) {
        let Some(event) = event.ok().filter(|event| !event.need_rescan()) else {
            return self.now.notify_one();
        };
        let removal = matches!(event.kind, EventKind::Remove(_));
        let wanted = self.wanted.lock().unwrap();
        for path in &event.paths {
            let leads_to_wanted =
                wanted.range(path.clone()..).next().is_some_and(|next| next.starts_with(path));
            if removal && leads_to_wanted {
                self.removed.lock().unwrap().insert(path.clone());
            }
            let concerns_us = match path.parent() {
                // Half-written records are no news, and neither is our own tidying.
                Some(folder) if folder == self.spool => spool::is_record(path) && !removal,
                folder => leads_to_wanted || folder.is_some_and(|folder| wanted.contains(folder)),
            };
            match path.extension() {
                _ if !concerns_us => {}
                Some(extension) if extension == "jsonl" => self.soon.notify_one(),
                _ => self.now.notify_one(),
            }
        }
    }
}

#[allow(unsafe_code)]
fn exit_notice(held: Process) -> Option<AsyncFd<OwnedFd>> {
    let notice = process::exit_notice(process::pid(held.pid)?).ok()?;
    // SAFETY: an `OwnedFd` stays open, and the same, for as long as the `AsyncFd` owns it.
    unsafe { AsyncFd::register_with_interest(notice, Interest::READABLE) }.ok()
}

/// A path that does not exist yet will appear under this. Opening a FIFO or a device could hang.
fn nearest_existing(path: &Path) -> Option<(PathBuf, Identity)> {
    let (found, file) = path.ancestors().find_map(|path| Some((path, path.metadata().ok()?)))?;
    (file.is_file() || file.is_dir()).then(|| (found.into(), (file.ino(), file.created().ok())))
}

/// Each watched process takes a descriptor, and on macOS each watched file too, out of 256 by default.
fn raise_descriptor_limit() {
    let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
    let wanted = maximum.map_or(MAX_DESCRIPTORS, |maximum| maximum.min(MAX_DESCRIPTORS));
    if current.is_some_and(|current| current < wanted) {
        _ = setrlimit(Resource::Nofile, Rlimit { current: Some(wanted), maximum });
    }
}
