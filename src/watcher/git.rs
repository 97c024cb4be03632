//! Keeps each session's uncommitted changes and distance from upstream, so that no render has to run git.
//! All of it happens on one thread, which rests for longer the longer git takes.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::{Home, Task, Tick, log};
use crate::session::{Event, Facts, Git, Key, Millis, Signal, Via};
use crate::store::spool;
use crate::system::background::Background;
use crate::system::file::Stamp;
use crate::system::worker::Worker;
use crate::system::{clock, digest};
use crate::tools::{git, program};

const MIN_GAP: Duration = Duration::from_secs(3);
/// Git runs in one directory for at most one part in this many of the time.
const REST_FACTOR: u32 = 20;
const MAX_GAP: Duration = Duration::from_secs(1800);
/// With no sign of a change, the gap starts at this and doubles.
const FIRST_RECHECK: Duration = Duration::from_secs(60);
const LOOK_PATIENCE: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Changes(Option<Worker<Survey>>);

type Survey = BTreeMap<PathBuf, Directory>;

#[derive(Default)]
struct Directory {
    /// Differs once an agent has done something there.
    activity: u64,
    /// What each session in it shows now.
    shown: Vec<(Key, Option<Git>)>,
}

impl Task for Changes {
    fn run(&mut self, tick: &Tick) -> Option<Millis> {
        let mut survey = Survey::new();
        for session in tick.snapshot.board.live() {
            let facts = &session.facts;
            if let Some(cwd) =
                facts.cwd.as_ref().filter(|_| facts.branch.as_ref().is_some_and(|branch| !branch.is_empty()))
            {
                let dir = survey.entry(cwd.clone()).or_default();
                dir.activity = digest(&(dir.activity, session.active_at, facts.status_digest, &facts.branch));
                dir.shown.push((session.key.clone(), facts.known_git()));
            }
        }
        if !survey.is_empty() || self.0.is_some() {
            let start = || {
                let mut checker = Checker {
                    home: tick.snapshot.home.clone(),
                    checked: BTreeMap::new(),
                    background: Background::default(),
                };
                Worker::start(move |survey| checker.check_all(survey))
            };
            self.0.get_or_insert_with(start).send(survey);
        }
        None
    }
}

struct Checker {
    home: Home,
    checked: BTreeMap<PathBuf, Checked>,
    background: Background,
}

struct Checked {
    at: Instant,
    rest: Duration,
    activity: u64,
    /// Git's own files, as last seen.
    files: Option<u64>,
    looked_at: Instant,
    signs_at: Instant,
    result: Option<Git>,
}

impl Checker {
    /// Returns how soon a directory that has changed may be checked.
    fn check_all(&mut self, survey: &Survey) -> Option<Duration> {
        self.checked.retain(|dir, _| survey.contains_key(dir));
        self.background.retain(|dir| survey.contains_key(dir));
        survey.iter().filter_map(|(dir, surveyed)| self.check(dir, surveyed)).min()
    }

    fn check(&mut self, dir: &Path, surveyed: &Directory) -> Option<Duration> {
        let mut signs_at = Instant::now();
        if let Some(last) = self.checked.get_mut(dir) {
            let is_active = last.activity != surveyed.activity;
            if let Some(left) = last.rest.checked_sub(last.at.elapsed()) {
                return is_active.then_some(left);
            }
            if !is_active {
                if last.looked_at.elapsed() < MIN_GAP {
                    return None;
                }
                last.looked_at = Instant::now();
                if look(&mut self.background, dir) == last.files {
                    if last.at.elapsed() < FIRST_RECHECK + last.at.saturating_duration_since(last.signs_at) {
                        return None;
                    }
                    signs_at = last.signs_at;
                }
            }
        }

        // Git is not started in a directory that does not answer.
        let (files, began) = (look(&mut self.background, dir), Instant::now());
        let outcome = files.map(|_| git::changes(&self.home, dir));
        let last = self.checked.get(dir);
        let rest = match &outcome {
            Some(Err(error)) if error.is::<program::TimedOut>() => {
                log::note(
                    &self.home,
                    format_args!("{error} in {}, so its changes are not shown", dir.display()),
                );
                (last.map_or(Duration::ZERO, |last| last.rest) * 2).max(FIRST_RECHECK)
            }
            _ => MIN_GAP.max((began.elapsed() * REST_FACTOR).min(FIRST_RECHECK)),
        };
        let result = outcome.and_then(Result::ok);
        for (key, _) in surveyed
            .shown
            .iter()
            .filter(|(_, shown)| *shown != result || last.is_some_and(|last| last.result != result))
        {
            let facts = Facts { git: result, git_unknown: Some(result.is_none()), ..Facts::default() };
            spool::push_or_log(
                &self.home,
                Event::new(key.clone(), clock::now(), Via::Other, vec![Signal::facts(facts)]),
            );
        }
        let now = Instant::now();
        self.checked.insert(
            dir.into(),
            Checked {
                at: now,
                rest: rest.min(MAX_GAP),
                activity: surveyed.activity,
                files,
                looked_at: now,
                signs_at,
                result,
            },
        );
        None
    }
}

/// Differs once git has changed its index or fetched; `None` if the directory does not answer.
fn look(background: &mut Background, dir: &Path) -> Option<u64> {
    let own = dir.to_owned();
    background.start(dir, move || {
        let git_dir = git::checkout(&own).git_dir;
        digest(&["index", "FETCH_HEAD"].map(|name| Stamp::at(&git_dir.as_ref()?.join(name))))
    });
    background.collect(dir, LOOK_PATIENCE)
}
