//! Each session's project and branch. A directory that does not answer costs only its own rows' branch.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::changes::Changes;
use crate::agents::Role;
use crate::session::{Board, Event, Facts, Millis, Problem, Session, Signal, Via, text};
use crate::system::background::{Background, Waker};
use crate::system::file;
use crate::tools::git::{self, Checkout};

/// A directory that has taken this long does not answer.
const SILENT_AFTER: Duration = Duration::from_secs(1);
/// For one that did not answer last time either.
const SHORT_PATIENCE: Duration = Duration::from_millis(20);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Trouble {
    Silent,
    /// macOS has been told not to let this application in.
    Denied,
}

type Troubles = BTreeMap<PathBuf, Trouble>;

#[derive(Default)]
struct Reading {
    checkout: Checkout,
    /// The directory is there and readable, so having no repository is news.
    is_there: bool,
    is_denied: bool,
    is_gone: bool,
    /// The files that change with the branch.
    heads: Vec<PathBuf>,
}

pub struct Checkouts {
    role: Role,
    background: Background,
    patience: Duration,
    readings: BTreeMap<PathBuf, Reading>,
    is_waiting: bool,
}

impl Checkouts {
    pub fn new(role: Role, waker: Option<Waker>, patience: Duration) -> Self {
        Self {
            role,
            background: Background::new(waker),
            patience,
            readings: BTreeMap::new(),
            is_waiting: false,
        }
    }

    /// Whether some directory has yet to answer or to count as silent.
    pub fn is_waiting(&self) -> bool {
        self.is_waiting
    }

    pub fn heads(&self) -> impl Iterator<Item = &PathBuf> {
        self.readings.values().flat_map(|reading| &reading.heads)
    }

    /// An event for each session whose project, branch or worktree has changed.
    pub fn check(
        &mut self,
        board: &Board,
        troubles: &mut Troubles,
        changes: &Changes,
        now: Millis,
    ) -> Vec<Event> {
        // Paths compare far faster as plain strings.
        let mut by_dir = BTreeMap::<&std::ffi::OsStr, Vec<&Session>>::new();
        for session in board.sessions().iter().filter(|session| session.facts.bead.is_none()) {
            let is_current = session.is_live() || session.facts.project.is_none();
            // Worktrees are removed once their work is merged, and the conversation then has nowhere to resume.
            let in_worktree = session.facts.worktree.as_ref().is_some_and(|name| !name.is_empty());
            if let Some(dir) = if is_current {
                session.facts.cwd.as_deref()
            } else {
                session.home_dir().filter(|_| in_worktree)
            } {
                by_dir.entry(dir.as_os_str()).or_default().push(session);
            }
        }
        let is_wanted = |dir: &Path| by_dir.contains_key(dir.as_os_str());
        self.readings.retain(|dir, _| is_wanted(dir));
        self.background.retain(is_wanted);
        troubles.retain(|dir, _| is_wanted(dir));

        for dir in by_dir.keys() {
            let dir = Path::new(dir);
            if self.role.skips(troubles.get(dir) == Some(&Trouble::Silent)) {
                continue;
            }
            let is_current = |reading: &Reading| {
                !changes.everything && !reading.heads.iter().any(|head| changes.touches(head))
            };
            if !self.readings.get(dir).is_some_and(is_current) {
                let own = dir.to_owned();
                self.background.start(dir, move || read(&own));
            }
        }
        self.is_waiting = false;
        let mut findings = Vec::new();
        for (dir, sessions) in &by_dir {
            let dir = Path::new(dir);
            self.collect(dir, troubles);
            let Some(reading) = self.readings.get(dir) else { continue };
            findings.extend(sessions.iter().filter_map(|session| {
                let facts = Signal::facts(news(session, dir, reading, troubles.get(dir).copied())?);
                Some(Event::new(session.key.clone(), now, Via::Other, vec![facts]))
            }));
        }
        findings
    }

    fn collect(&mut self, dir: &Path, troubles: &mut Troubles) {
        let was_silent = troubles.get(dir) == Some(&Trouble::Silent);
        if let Some(reading) =
            self.background.collect::<Reading>(dir, if was_silent { SHORT_PATIENCE } else { self.patience })
        {
            troubles.remove(dir);
            troubles.extend(reading.is_denied.then(|| (dir.into(), Trouble::Denied)));
            self.readings.insert(dir.into(), reading);
        } else if let Some(age) = self.background.age(dir) {
            if was_silent || age >= SILENT_AFTER {
                troubles.insert(dir.into(), Trouble::Silent);
                self.readings.insert(dir.into(), Reading::default());
            } else {
                self.is_waiting = true;
            }
        }
    }

    pub fn problems(&self, board: &Board, troubles: &Troubles) -> Option<Problem> {
        let is_denied = |session: &&Session| {
            session.facts.cwd.as_ref().and_then(|dir| troubles.get(dir)) == Some(&Trouble::Denied)
        };
        let denied: BTreeSet<_> =
            board.live().filter(is_denied).filter_map(|session| session.facts.project.as_deref()).collect();
        let names = denied.into_iter().collect::<Vec<_>>().join(", ");
        let way_out = "allow the application that started burgee in System Settings > Privacy & Security > Files and Folders";
        (!names.is_empty())
            .then(|| Problem::new("git", format!("the branch of {names} cannot be read; {way_out}")))
    }
}

fn read(dir: &Path) -> Reading {
    let checkout = git::checkout(dir);
    let listing = std::fs::read_dir(dir);
    let heads = checkout
        .git_dir
        .iter()
        .flat_map(|git_dir| ["HEAD", "reftable/tables.list"].map(|name| git_dir.join(name)));
    Reading {
        heads: heads.filter(|head| head.exists()).collect(),
        is_there: listing.is_ok(),
        is_gone: listing.as_ref().is_err_and(|error| error.kind() == std::io::ErrorKind::NotFound),
        is_denied: listing.is_err_and(|error| error.raw_os_error() == Some(libc::EPERM)),
        checkout,
    }
}

/// The facts that differ from what the session has.
fn news(session: &Session, dir: &Path, reading: &Reading, trouble: Option<Trouble>) -> Option<Facts> {
    let (known, found) = (&session.facts, &reading.checkout);
    if !session.is_live() && known.project.is_some() {
        let differs = reading.is_gone != (known.worktree_is_gone == Some(true));
        return differs.then(|| Facts { worktree_is_gone: Some(reading.is_gone), ..Facts::default() });
    }
    // An empty branch or worktree is how a known one is withdrawn.
    let withdrawn = || known.branch.as_ref().map(|_| String::new());
    let own_name = || known.project.clone().or_else(|| text::sanitize(file::name(dir), text::NAME));
    let worktree = match found.branch {
        None if trouble.is_some() || !reading.is_there => known.worktree.clone(),
        _ => found.worktree.clone().or_else(|| known.worktree.as_ref().map(|_| String::new())),
    };
    let (project, branch) = match trouble {
        Some(Trouble::Silent) => (own_name(), withdrawn()),
        // A directory that is gone or closed to us says nothing against what is known.
        _ if !reading.is_there && found.branch.is_none() => (own_name(), known.branch.clone()),
        _ if (&found.project, &worktree) == (&known.project, &known.worktree)
            && found.branch.is_some()
            && found.branch == known.branch =>
        {
            return None;
        }
        _ => (found.project.clone(), found.branch.clone().or_else(withdrawn)),
    };
    let differs = (&project, &branch, &worktree) != (&known.project, &known.branch, &known.worktree);
    (project.is_some() && differs).then(|| Facts { project, branch, worktree, ..Facts::default() })
}
