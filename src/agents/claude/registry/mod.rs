//! `<config>/sessions/<pid>.json`: Claude Code's own list of running sessions. It is undocumented.

mod entry;
mod writer;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub use entry::{Entry, Times};
use serde::{Deserialize, Serialize};

use super::{NAME, PROGRAM};
use crate::agents::{Poll, fields};
use crate::session::{Board, Event, Facts, Key, Millis, Process, Signal, Via};
use crate::system::{digest, file, json, process};
use crate::tools::terminal;

const MAX_ENTRY_BYTES: u64 = 64 << 10;
const RETRY_AFTER: Millis = 2000;

/// What each file held when it was last read.
pub type Notes = BTreeMap<PathBuf, Known>;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Known {
    key: Key,
    process: Process,
    opened_at: Option<Millis>,
    digest: u64,
}

struct Found {
    known: Known,
    /// Set if it has changed.
    entry: Option<Entry>,
}

pub fn poll(poll: &mut Poll, notes: &mut Notes) {
    poll.watch_list.paths.insert(poll.home.user.join(PROGRAM.config_dir).join("sessions"));
    let mut newest = BTreeMap::<Key, (PathBuf, Found)>::new();
    for account in poll.board.accounts.get(NAME).into_iter().flat_map(BTreeMap::keys) {
        let folder = account.join("sessions");
        // A failed listing says nothing against the entries that are known.
        let listed = file::try_list(&folder).unwrap_or_else(|error| {
            poll.problems.push(error);
            poll.watch_list.look_again_at(poll.now + RETRY_AFTER);
            notes.keys().filter(|path| path.starts_with(&folder)).cloned().collect()
        });
        for path in listed.into_iter().filter(|path| is_entry(file::name(path))) {
            let Some(found) = read(&path, notes.get(&path)) else { continue };
            // Entries are rewritten in place, which macOS does not report for their folder.
            poll.watch_list.paths.insert(path.clone());
            let rival = newest.get(&found.known.key);
            if rival.is_none_or(|(_, rival)| rival.known.opened_at < found.known.opened_at) {
                newest.insert(found.known.key.clone(), (path, found));
            }
        }
        poll.watch_list.paths.insert(folder);
    }
    let before = std::mem::take(notes);
    for known in before.values().filter(|known| !newest.contains_key(&known.key)) {
        let left = Signal::Left { pid: known.process.pid };
        poll.events.push(Event::new(known.key.clone(), poll.now, Via::Registry, vec![left]));
    }
    for (path, Found { known, entry }) in newest.into_values() {
        if let Some(entry) = entry {
            let is_new =
                before.get(&path).is_none_or(|old| (&old.key, old.process) != (&known.key, known.process));
            let written = path.metadata().map_or(poll.now, |metadata| file::modified(&metadata));
            let times = Times {
                opened: is_new.then(|| known.opened_at.unwrap_or(written - 1)),
                status: entry.time("statusUpdatedAt").unwrap_or(written),
            };
            poll.events
                .extend(entry.events(surroundings(&entry, &path, known.process, is_new, poll.board), times));
        }
        notes.insert(path, known);
    }
}

/// The folder also holds `<pid>.<hash>.key`, which is private.
pub fn is_entry(name: &str) -> bool {
    name.strip_suffix(".json").is_some_and(|pid| !pid.is_empty() && pid.bytes().all(|b| b.is_ascii_digit()))
}

/// `None` if the file is gone, or is what a killed process left behind.
fn read(path: &Path, before: Option<&Known>) -> Option<Found> {
    let bytes = file::read(path, MAX_ENTRY_BYTES).unwrap_or(Some(Vec::new()))?;
    let digest = digest(&bytes);
    let changed = before.is_none_or(|known| known.digest != digest);
    let entry = changed.then(|| Entry::parse(json::read_object(&bytes[..])?.value)).flatten();
    let Some(entry) = entry.filter(writer::is_here) else {
        // A half-written entry says nothing new, and nor does one from a container that has the same pid.
        let known = before.filter(|known| process::is_alive(known.process))?;
        return Some(Found { known: known.clone(), entry: None });
    };
    let process = writer::of(&entry)?;
    let known = Known { key: entry.key.clone(), process, opened_at: entry.opened_at(), digest };
    Some(Found { known, entry: Some(entry) })
}

fn surroundings(entry: &Entry, path: &Path, process: Process, is_new: bool, board: &Board) -> Facts {
    let known = board.get(&entry.key).filter(|session| session.is_live()).map(|session| &session.facts);
    let mut facts = match known.filter(|_| !is_new) {
        Some(Facts { terminal, host, pane, .. }) => {
            Facts { terminal: terminal.clone(), host: host.clone(), pane: pane.clone(), ..Facts::default() }
        }
        None => {
            let launch = process::launch(process.pid);
            Facts {
                login_dir_spelled: launch.variable(super::token::STORE_VARIABLE),
                ..terminal::facts(&|name| launch.variable(name))
            }
        }
    };
    let account = path.ancestors().nth(2).unwrap_or(path);
    let folder = fields::absolute_path(&entry.fields["cwd"]);
    let transcript = known.and_then(|known| known.transcript.as_deref());
    facts.transcript = folder.as_ref().map(|folder| find_transcript(account, folder, &entry.key, transcript));
    // The entry follows worktrees but not `cd`, so its directory counts only when it changes.
    facts.cwd = folder.filter(|folder| known.is_none_or(|known| known.launch_dir.as_ref() != Some(folder)));
    Facts { process: Some(process), config_dir: Some(account.into()), ..facts }
}

/// Where the transcript is or, before the first prompt, will be.
fn find_transcript(account: &Path, folder: &Path, key: &Key, known: Option<&Path>) -> PathBuf {
    let (projects, name) = (account.join("projects"), format!("{}.jsonl", key.id));
    let project = folder.to_string_lossy().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    let usual = projects.join(project).join(&name);
    let anywhere =
        std::iter::once_with(|| file::list(&projects)).flatten().map(|project| project.join(&name));
    let mut candidates = [usual.clone()].into_iter().chain(known.map(Into::into)).chain(anywhere);
    candidates.find(|path| path.exists()).or(known.map(Into::into)).unwrap_or(usual)
}
