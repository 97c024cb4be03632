//! `session-state/<id>/inuse.<pid>.lock`: the sessions that are open. A killed process leaves its lock behind.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::workspace::{self, Workspace};
use super::{NAME, PROGRAM, SESSIONS, foreground};
use crate::agents::Poll;
use crate::session::{Event, Facts, Key, Millis, Process, Signal, Via};
use crate::system::{file, process};
use crate::tools::terminal;

const LOG: &str = "events.jsonl";
/// Never read. It is rewritten as a session comes on the screen, and as a turn starts.
const ACTIVITY: &str = "open-sessions-state.json";
const MAX_WORKSPACE_BYTES: u64 = 256 << 10;
/// A new session's directory has its lock by then.
const LOCKED_WITHIN: Millis = 10_000;
const RETRY_AFTER: Millis = 1000;

#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Notes {
    /// By the session's directory.
    open: BTreeMap<PathBuf, Open>,
    /// For each account, the latest change to any of those. Taking a lock is one, so older ones need no look.
    latest: BTreeMap<PathBuf, Millis>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Open {
    key: Key,
    /// Oldest first, and never empty. The last is taken to be the terminal in use.
    locks: Vec<Lock>,
    workspace: Workspace,
}

impl Open {
    fn is_held_by(&self, process: Process) -> bool {
        self.locks.iter().any(|lock| lock.process == process)
    }
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Lock {
    at: Millis,
    process: Process,
}

pub fn pid_in(name: &str) -> Option<u32> {
    name.strip_prefix("inuse.")?.strip_suffix(".lock")?.parse().ok().filter(|pid| *pid > 0)
}

fn lock_file(dir: &Path, lock: &Lock) -> PathBuf {
    dir.join(format!("inuse.{}.lock", lock.process.pid))
}

pub fn poll(poll: &mut Poll, notes: &mut Notes) {
    let before = std::mem::take(notes);
    for account in poll.accounts(NAME) {
        let folder = account.join(SESSIONS);
        poll.watch_list.paths.extend([folder.clone(), account.join(ACTIVITY)]);
        // After the clock is set back, nothing can be skipped.
        let latest = before.latest.get(&account).copied().filter(|at| *at <= poll.now).unwrap_or(0);
        // A failed listing says nothing against the sessions that are known.
        let listed = file::try_list(&folder).unwrap_or_else(|error| {
            poll.problems.push(error);
            poll.watch_list.look_again_at(poll.now + RETRY_AFTER);
            before.open.keys().filter(|dir| dir.starts_with(&folder)).cloned().collect()
        });
        let shown = foreground::sessions(&account);
        // The log can trail that file.
        let stirred_at = account.join(ACTIVITY).metadata().map_or(0, |found| file::modified(&found));
        if (0..RETRY_AFTER).contains(&(poll.now - stirred_at)) {
            poll.watch_list.look_again_at(stirred_at + RETRY_AFTER);
        }
        let mut newest = 0;
        for dir in listed {
            let Some(key) = Key::parse(NAME, file::name(&dir)) else { continue };
            let changed_at = dir.metadata().map_or(0, |found| file::modified(&found));
            let known = before.open.get(&dir);
            let shown = shown.get(key.id.as_str()).map(|&(at, process)| Lock { at, process });
            if known.is_none() && shown.is_none() && changed_at < latest - LOCKED_WITHIN {
                continue;
            }
            let Ok(found) = read(&dir, key, known, shown) else {
                notes.open.extend(known.map(|known| (dir, known.clone())));
                continue;
            };
            newest = newest.max(changed_at);
            match found {
                Some(open) => {
                    poll.events.extend(news(&account, &dir, &open, known, poll.now));
                    notes.open.insert(dir, open);
                }
                None if (poll.now - changed_at).abs() < LOCKED_WITHIN => {
                    _ = poll.watch_list.paths.insert(dir)
                }
                None => {}
            }
        }
        notes.latest.extend((newest > 0).then_some((account, newest)));
    }
    for (dir, open) in &notes.open {
        // Not the directory itself, where each line of the log would count as a change.
        let files = open.locks.iter().map(|lock| lock_file(dir, lock)).chain([dir.join(workspace::FILE)]);
        poll.watch_list.paths.extend(files);
    }
    let is_open = |key: &Key| notes.open.values().any(|open| open.key == *key);
    drop_stray_hooks(poll, is_open);
    for (dir, gone) in before.open.iter().filter(|(_, known)| !is_open(&known.key)) {
        let (via, signal) = match gone.locks.last().filter(|lock| lock_file(dir, lock).exists()) {
            Some(lock) => (Via::Other, Signal::Left { pid: lock.process.pid }),
            None => (Via::Registry, Signal::Closed),
        };
        poll.events.push(Event::new(gone.key.clone(), poll.now, via, vec![signal]));
    }
}

/// A resumed session takes its lock at about the time of its first hook, in a directory that is not watched.
fn drop_stray_hooks(poll: &mut Poll, is_open: impl Fn(&Key) -> bool) {
    let is_stray = |event: &mut Event| {
        let is_hook = event.key.agent == NAME && event.facts().any(|facts| facts.beside_others.is_some());
        is_hook && !is_open(&event.key)
    };
    if poll.events.extract_if(.., is_stray).count() > 0 {
        poll.watch_list.look_again_at(poll.now + RETRY_AFTER);
    }
}

/// `None` if no living process holds the session.
fn read(dir: &Path, key: Key, known: Option<&Open>, shown: Option<Lock>) -> anyhow::Result<Option<Open>> {
    let lock = |path: &PathBuf| {
        let process = process::identify(pid_in(file::name(path))?);
        let at = file::modified(&path.metadata().ok()?);
        let is_holder = known.is_some_and(|known| known.is_held_by(process))
            || (process::began_by(process, at) && is_ours(process));
        (is_holder && process::is_alive(process)).then_some(Lock { at, process })
    };
    let mut locks: Vec<_> = file::try_list(dir)?.iter().filter_map(lock).collect();
    locks.sort_by_key(|lock| lock.at);
    // A resumed session takes its lock only at its first prompt.
    if locks.is_empty() {
        locks.extend(shown.filter(|lock| is_ours(lock.process)));
    }
    Ok((!locks.is_empty()).then(|| {
        let yaml = file::read_text(&dir.join(workspace::FILE), MAX_WORKSPACE_BYTES).ok().flatten();
        let workspace = yaml.and_then(|yaml| Workspace::parse(&yaml));
        let workspace = workspace.or_else(|| Some(known?.workspace.clone())).unwrap_or_default();
        Open { key, locks, workspace }
    }))
}

/// A lock has only a pid, which may be from a container or another machine that shares the directory.
fn is_ours(process: Process) -> bool {
    process::launch(process.pid).args.iter().take(3).any(|word| word.contains(PROGRAM.command))
}

fn news(account: &Path, dir: &Path, open: &Open, known: Option<&Open>, now: Millis) -> Option<Event> {
    let event = |at, signals| Some(Event::new(open.key.clone(), at, Via::Registry, signals));
    let lock = open.locks.last()?;
    if let Some(known) = known.filter(|known| known.locks == open.locks) {
        let renamed =
            Event::new(open.key.clone(), now, Via::Other, vec![Signal::facts(open.workspace.facts())]);
        return (known.workspace != open.workspace).then_some(renamed);
    }
    let launch = process::launch(lock.process.pid);
    let is_server = launch.has_flag(&["--acp", "--server", "--headless"]);
    let mut facts = Facts {
        shared_process: Some(is_server),
        unattended: Some(launch.has_flag(&["-p", "--prompt"])),
        config_dir: Some(account.into()),
        transcript: Some(dir.join(LOG)),
        ..held_by(lock.process, &open.workspace)
    };
    if !is_server {
        facts.merge(terminal::facts(&|name| launch.variable(name)));
    }
    // The row may have ended meanwhile: another terminal quit, or this one left the session and came back.
    let at = if known.is_some_and(|known| known.locks.contains(lock)) { now } else { lock.at };
    let resumed = !known.is_some_and(|known| known.is_held_by(lock.process));
    event(at, vec![Signal::facts(facts), Signal::Opened { resumed }])
}

pub fn held_by(process: Process, workspace: &Workspace) -> Facts {
    // A queued prompt is logged only when its own turn starts.
    Facts { process: Some(process), beside_others: Some(true), steerable: Some(true), ..workspace.facts() }
}
