//! What calls for a refresh: a change to a file that one reads, the exit of an agent's process, or the sweep.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use tokio::sync::{mpsc, watch};

use super::context::Message;
use super::file_watch::{Change, FileWatch};
use super::headroom::Headroom;
use super::schedule::Deadline;
use crate::engine::Refresher;
use crate::engine::sources::Changes;
use crate::render::{style_files, style_stamp};
use crate::session::{Millis, Problem, Process};
use crate::store::spool;
use crate::system::background::Waker;
use crate::system::file::Stamp;
use crate::system::tasks::{TaskMap, blocking};
use crate::system::{Home, clock, create_private_dir, log, process};
use crate::view::Snapshot;

/// While there are sessions, this catches what no event reports: a lost file event, a jump of the clock.
pub const SWEEP: Millis = 30_000;
/// The same, while some file cannot be watched.
const POLL_EVERY: Millis = 1000;
/// A transcript gains many lines at once, and they are read together.
const LOG_SETTLES_IN: Millis = 50;

type Sender = mpsc::UnboundedSender<Message>;

pub struct Triggers {
    home: Home,
    sender: Sender,
    changes: Changes,
    refresh: Deadline,
    sweep: Deadline,
    /// A file has come, gone or been replaced, so the watches need renewing.
    has_moved: bool,
    /// burgee's own files, the agents' and the projects'. A dead mount under one kind stops no other.
    watches: Option<[Watches; 3]>,
    exits: TaskMap<Process>,
    headroom: Headroom,
    is_polling: bool,
    config_file: Option<Stamp>,
    style_files: BTreeSet<PathBuf>,
    style: Option<u64>,
}

impl Triggers {
    pub fn new(home: &Home, sender: Sender) -> Self {
        Self {
            home: home.clone(),
            sender,
            changes: Changes::default(),
            refresh: Deadline::default(),
            sweep: Deadline::default(),
            has_moved: false,
            watches: None,
            exits: TaskMap::default(),
            headroom: Headroom::new(),
            is_polling: false,
            config_file: None,
            style_files: BTreeSet::new(),
            style: None,
        }
    }

    pub fn waker(&self) -> Waker {
        let sender = self.sender.clone();
        Arc::new(move |path| {
            _ = sender.send(Message::Path { path: path.into(), is_moved: false, is_log: false })
        })
    }

    pub fn note_path(&mut self, path: PathBuf, is_moved: bool, is_log: bool) {
        let now = clock::now();
        self.changes.everything |= self.style_files.contains(&path) || path == spool::dir(&self.home);
        self.changes.paths.insert(path);
        self.has_moved |= is_moved;
        self.refresh.set(if is_log { now + LOG_SETTLES_IN } else { now }, now);
    }

    pub fn refresh_now(&mut self) {
        self.refresh.set(0, 0);
    }

    pub fn refresh_everything(&mut self) {
        self.changes.everything = true;
        self.refresh_now();
    }

    pub fn due_at(&self) -> Option<Millis> {
        self.refresh.at().into_iter().chain(self.sweep.at()).min()
    }

    /// What to read, and whether anything but a request calls for it.
    /// A request may have overtaken the notice of a record, or of a saved config.
    pub fn take_if_due(&mut self, is_asked: bool, now: Millis) -> Option<(Changes, bool)> {
        let is_sweep = self.sweep.take_if_due(now);
        let is_prompted = self.refresh.take_if_due(now) || !self.changes.paths.is_empty() && is_asked;
        if !(is_prompted || is_sweep || is_asked) {
            return None;
        }
        self.refresh = Deadline::default();
        let config_file = Stamp::at(&self.home.config_file());
        self.changes.everything |=
            is_sweep || std::mem::replace(&mut self.config_file, config_file) != config_file;
        if self.changes.everything {
            _ = create_private_dir(&spool::dir(&self.home));
            (self.sweep, self.has_moved) = (Deadline::default(), true);
        }
        Some((std::mem::take(&mut self.changes), is_prompted))
    }

    /// Whether the config, a template or a theme has changed since the last call.
    pub fn has_new_style(&mut self) -> bool {
        let files = style_files(&self.home);
        let style = Some(style_stamp(&files));
        self.style_files = files.into_iter().collect();
        std::mem::replace(&mut self.style, style) != style
    }

    pub fn has_moved(&self) -> bool {
        self.has_moved
    }

    /// Watches what the last refresh has read, and the board's processes.
    pub fn watch(&mut self, refresher: &Refresher, now: Millis) {
        let Snapshot { board, problems, machines, .. } = refresher.snapshot();
        let renew = std::mem::take(&mut self.has_moved);
        if self.headroom.is_short(board.sessions().len(), now) {
            (self.watches, self.exits) = (None, TaskMap::default());
        } else {
            let ([agents, projects], spool) = (refresher.watched_paths(), spool::dir(&self.home));
            let own = self.style_files.iter().chain([&spool]).map(PathBuf::as_path).collect();
            let start = || [(); 3].map(|()| Watches::start(&self.home, self.sender.clone()));
            let kinds = self.watches.get_or_insert_with(start).iter();
            kinds.zip([own, agents, projects]).for_each(|(kind, paths)| kind.set(paths, renew));
            self.exits.sync(board.live().filter_map(|session| session.facts.process), |&process| {
                let sender = self.sender.clone();
                async move {
                    process::exited(process).await;
                    _ = sender.send(Message::Everything);
                }
            });
        }
        let trouble = self.trouble();
        if let Some(trouble) = trouble.as_ref().filter(|_| !self.is_polling) {
            log::note(&self.home, &trouble.message);
        }
        self.is_polling = trouble.is_some();
        let has_problem = problems.iter().chain(&board.problems).any(|problem| problem.source == "state");
        if self.is_polling {
            self.sweep.set(now + POLL_EVERY, now);
        } else if board.live().next().is_some()
            || machines.iter().any(|it| !it.rows.is_empty())
            || has_problem
        {
            self.sweep.set(now + SWEEP, now);
        } else {
            self.sweep = Deadline::default();
        }
    }

    /// Why it has to poll. The sweep is enough for a project's files.
    pub fn trouble(&self) -> Option<Problem> {
        let cause = match &self.watches {
            _ if self.headroom.was_short() => {
                "it is short of file descriptors, so it looks each second; raise `ulimit -n`"
            }
            Some([own, agents, _]) if own.has_gaps.get() || agents.has_gaps.get() => {
                "it cannot watch every file, so it looks each second; raise the limit on watches"
            }
            _ => return None,
        };
        Some(Problem::new("watcher", cause))
    }

    pub fn is_out_of_descriptors(&self) -> bool {
        self.headroom.is_exhausted(clock::now())
    }
}

/// A task that keeps a set of paths watched. Asking for a watch can block.
struct Watches {
    wanted: watch::Sender<Vec<PathBuf>>,
    has_gaps: Rc<Cell<bool>>,
}

impl Watches {
    fn start(home: &Home, sender: Sender) -> Self {
        let ((wanted, mut paths), has_gaps) = (watch::channel(Vec::new()), Rc::new(Cell::new(false)));
        let (spool, notices, shared) = (spool::dir(home), sender.clone(), Rc::clone(&has_gaps));
        let mut files = FileWatch::new(move |change| _ = message(change, &spool).map(|it| notices.send(it)));
        tokio::task::spawn_local(async move {
            while paths.changed().await.is_ok() {
                let wanted = paths.borrow_and_update().iter().cloned().collect();
                let is_complete;
                (is_complete, files) = blocking(move || (files.watch(&wanted), files)).await;
                if shared.replace(!is_complete) == is_complete {
                    _ = sender.send(Message::Everything);
                }
            }
        });
        Self { wanted, has_gaps }
    }

    fn set(&self, paths: Vec<&Path>, renew: bool) {
        // Paths compare far faster as plain strings.
        let is_same =
            self.wanted.borrow().iter().map(|it| it.as_os_str()).eq(paths.iter().map(|it| it.as_os_str()));
        if !is_same || (!paths.is_empty() && (renew || self.has_gaps.get())) {
            self.wanted.send_replace(paths.into_iter().map(Into::into).collect());
        }
    }
}

fn message(change: Change, spool: &Path) -> Option<Message> {
    let Change::Path { wanted, file, is_write, is_removal } = change else {
        return Some(Message::Everything);
    };
    let extension = file.extension().unwrap_or_default();
    if wanted == spool && file.parent() == Some(spool) {
        // Half-written records are no news, and neither is our own tidying.
        return (!is_removal && extension != "part").then_some(Message::Spool);
    }
    Some(Message::Path { path: wanted.into(), is_moved: !is_write, is_log: extension == "jsonl" })
}
