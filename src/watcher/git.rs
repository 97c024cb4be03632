//! Keeps each session's uncommitted changes and distance from upstream, so that no render has to run git.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::thread::JoinHandle;

use super::{Task, Tick};
use crate::session::{Event, Facts, Git, Key, Millis, Session, Signal, Via};
use crate::store::{Home, spool};
use crate::system::{clock, digest, file};
use crate::tools::git;

const MIN_GAP: Millis = 3000;
/// With no sign of a change, the gap starts at this and doubles.
const FIRST_RECHECK: Millis = 60_000;

#[derive(Default)]
pub struct Changes {
    folders: BTreeMap<PathBuf, Checked>,
    worker: Option<JoinHandle<()>>,
}

#[derive(Default)]
struct Checked {
    git_dir: Option<PathBuf>,
    at: Millis,
    signs: u64,
    signs_at: Millis,
}

/// A folder, and what each session in it shows now.
type Job = (PathBuf, Vec<(Key, Option<Git>)>);

impl Task for Changes {
    fn run(&mut self, tick: &Tick) -> Option<Millis> {
        let mut by_folder = BTreeMap::<&Path, Vec<&Session>>::new();
        for session in tick.snapshot.board.live() {
            let in_repository = session.facts.branch.as_ref().is_some_and(|branch| !branch.is_empty());
            if let Some(cwd) = session.facts.cwd.as_deref().filter(|_| in_repository) {
                by_folder.entry(cwd).or_default().push(session);
            }
        }
        self.folders.retain(|folder, _| by_folder.contains_key(folder.as_path()));
        let busy = self.worker.as_ref().is_some_and(|worker| !worker.is_finished());
        let (mut jobs, mut again) = (Vec::<Job>::new(), None);
        for (folder, sessions) in by_folder {
            let fresh = || Checked { git_dir: git::checkout(folder).git_dir, ..Checked::default() };
            let checked = self.folders.entry(folder.into()).or_insert_with(fresh);
            let signs = signs_of_change(checked.git_dir.as_deref(), &sessions);
            let age = (tick.now - checked.at).abs();
            if signs == checked.signs && age < FIRST_RECHECK + (checked.at - checked.signs_at).max(0) {
                continue;
            }
            if busy || age < MIN_GAP {
                again = Some(tick.now + if busy { MIN_GAP / 6 } else { MIN_GAP - age });
                continue;
            }
            if std::mem::replace(&mut checked.signs, signs) != signs {
                checked.signs_at = tick.now;
            }
            checked.at = tick.now;
            jobs.push((folder.into(), sessions.iter().map(|s| (s.key.clone(), s.facts.git)).collect()));
        }
        if !jobs.is_empty() {
            let home = tick.snapshot.home.clone();
            self.worker =
                Some(std::thread::spawn(move || jobs.into_iter().for_each(|job| check(&home, job))));
        }
        again
    }
}

/// Differs once an agent has done something there, or git has.
fn signs_of_change(git_dir: Option<&Path>, sessions: &[&Session]) -> u64 {
    let changed_at = |name| Some(file::modified(&git_dir?.join(name).metadata().ok()?));
    let activity: Vec<_> =
        sessions.iter().map(|s| (s.active_at, s.facts.status_digest, &s.facts.branch)).collect();
    digest(&(["index", "FETCH_HEAD"].map(changed_at), activity))
}

fn check(home: &Home, (folder, sessions): Job) {
    let Ok(changes) = git::changes(home, &folder) else { return };
    for (key, _) in sessions.into_iter().filter(|(_, shown)| *shown != Some(changes)) {
        let facts = Facts { git: Some(changes), ..Facts::default() };
        _ = spool::push(home, &[Event::new(key, clock::now(), Via::Other, vec![Signal::facts(facts)])]);
    }
}
