//! Keeps each session's uncommitted changes and distance from upstream, so that no render has to run git.
//! One directory is checked at a time, and rests for longer the longer git takes.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::context::Context;
use crate::session::{Board, Event, Facts, Git, Key, Millis, Signal, Via};
use crate::system::background::Background;
use crate::system::file::Stamp;
use crate::system::tasks::blocking;
use crate::system::{Home, clock, digest, log};
use crate::tools::{git, program};

const MIN_GAP: Duration = Duration::from_secs(3);
/// Git runs in one directory for at most one part in this many of the time.
const REST_FACTOR: u32 = 20;
const MAX_GAP: Duration = Duration::from_secs(1800);
/// With no sign of a change, the gap starts at this and doubles.
const FIRST_RECHECK: Duration = Duration::from_secs(60);
const LOOK_PATIENCE: Duration = Duration::from_secs(2);

type Survey = BTreeMap<PathBuf, Directory>;

#[derive(Default)]
struct Directory {
    /// Differs once an agent has done something there.
    activity: u64,
    /// What each session in it shows now.
    shown: Vec<(Key, Option<Git>)>,
}

pub async fn run(mut context: Context) {
    let (home, (checked, background, found)) = (context.home.clone(), Default::default());
    let (mut checker, mut again_at) = (Checker { home, checked, background, found }, None);
    while context.changed_or(again_at).await {
        let survey = survey(&context.latest().snapshot.board);
        checker.checked.retain(|dir, _| survey.contains_key(dir));
        checker.background.retain(|dir| survey.contains_key(dir));
        again_at = None;
        for (dir, surveyed) in survey {
            match checker.checked.get(&dir).and_then(|last| last.rest_left(&surveyed)) {
                Some(left) => again_at = again_at.into_iter().chain(left).min(),
                None => {
                    // A project's directory may be on a dead mount.
                    let checking = blocking(move || (checker.check(&dir, &surveyed), checker));
                    ((), checker) = tokio::select! {
                        checked = checking => checked,
                        () = context.stopping() => return,
                    };
                    checker.found.drain(..).for_each(|event| context.report(event));
                }
            }
        }
    }
}

fn survey(board: &Board) -> Survey {
    let mut survey = Survey::new();
    for session in board.live() {
        let facts = &session.facts;
        if let Some(cwd) =
            facts.cwd.as_ref().filter(|_| facts.branch.as_ref().is_some_and(|it| !it.is_empty()))
        {
            let dir = survey.entry(cwd.clone()).or_default();
            dir.activity = digest(&(dir.activity, session.active_at, facts.status_digest, &facts.branch));
            dir.shown.push((session.key.clone(), facts.known_git()));
        }
    }
    survey
}

struct Checker {
    home: Home,
    checked: BTreeMap<PathBuf, Checked>,
    background: Background,
    found: Vec<Event>,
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

impl Checked {
    /// `None` if it may be looked at now. Otherwise, when to come back to it if something has happened there.
    fn rest_left(&self, surveyed: &Directory) -> Option<Option<Millis>> {
        let is_active = self.activity != surveyed.activity;
        match self.rest.checked_sub(self.at.elapsed()) {
            Some(left) => Some(is_active.then(|| clock::now() + left.as_millis() as Millis + 1)),
            None => (!is_active && self.looked_at.elapsed() < MIN_GAP).then_some(None),
        }
    }
}

impl Checker {
    fn check(&mut self, dir: &Path, surveyed: &Directory) {
        let mut signs_at = Instant::now();
        if let Some(last) = self.checked.get_mut(dir).filter(|last| last.activity == surveyed.activity) {
            last.looked_at = Instant::now();
            if look(&mut self.background, dir) == last.files {
                if last.at.elapsed() < FIRST_RECHECK + last.at.saturating_duration_since(last.signs_at) {
                    return;
                }
                signs_at = last.signs_at;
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
            self.found.push(Event::new(key.clone(), clock::now(), Via::Other, vec![Signal::facts(facts)]));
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
