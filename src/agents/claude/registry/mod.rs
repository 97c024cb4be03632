//! `<config>/sessions/<pid>.json`: Claude Code's own list of running sessions. It is undocumented.

mod entry;
mod viewer;
mod writer;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use entry::Rank;
pub use entry::{Entry, Times};
use serde::{Deserialize, Serialize};

use super::{NAME, PROGRAM};
use crate::agents::{Poll, fields};
use crate::session::{Board, Event, Facts, Key, Millis, Process, Signal, Via, is_default};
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
    #[serde(default)]
    rank: Rank,
    /// Another process has the same conversation open, and is the one in use.
    #[serde(default, skip_serializing_if = "is_default")]
    outranked: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    parked_job: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    watched: bool,
}

struct Found {
    known: Known,
    /// Set if it has changed.
    entry: Option<Entry>,
}

pub fn poll(poll: &mut Poll, notes: &mut Notes) {
    poll.watch_list.paths.insert(poll.home.user.join(PROGRAM.config_dir).join("sessions"));
    let mut holders = BTreeMap::<Key, Vec<(PathBuf, Found)>>::new();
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
            holders.entry(found.known.key.clone()).or_default().push((path, found));
        }
        poll.watch_list.paths.insert(folder);
    }
    let before = std::mem::take(notes);
    for (path, known) in before.iter().filter(|(_, known)| !holders.contains_key(&known.key)) {
        let left = Signal::Left { pid: known.process.pid };
        // An orderly end removes the entry.
        let was_killed = path.exists() && !process::is_alive(known.process);
        let via = if was_killed { Via::Other } else { Via::Registry };
        poll.events.push(Event::new(known.key.clone(), poll.now, via, vec![left]));
    }
    let known = holders.values().flatten().map(|(_, found)| &found.known);
    let parked: Vec<_> = known.filter_map(|it| Some((it.parked_job.clone()?, it.process.pid))).collect();
    for (key, mut copies) in holders {
        copies.sort_by_key(|(_, found)| found.known.rank);
        let one_has_left = before.values().filter(|old| old.key == key).count() > copies.len();
        let Some((path, Found { known, entry })) = copies.pop() else { continue };
        notes
            .extend(copies.into_iter().map(|(path, other)| (path, Known { outranked: true, ..other.known })));
        let old = before.get(&path).filter(|old| (&old.key, old.process) == (&key, known.process));
        let takes_over = one_has_left || old.is_some_and(|old| old.outranked);
        if let Some(entry) = entry.or_else(|| takes_over.then(|| read(&path, None)?.entry).flatten()) {
            let written = path.metadata().map_or(poll.now, |metadata| file::modified(&metadata));
            let times = Times {
                opened: old.is_none().then(|| known.opened_at.unwrap_or(written - 1)),
                status: entry.time("statusUpdatedAt").unwrap_or(written),
            };
            let stayed = old.is_some_and(|old| old.watched == known.watched);
            let place = place(&entry, poll.board, stayed, &parked);
            poll.events
                .extend(entry.events(surroundings(&entry, &path, known.process, place, poll.board), times));
        }
        notes.insert(path, Known { outranked: false, ..known });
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
    let known = Known {
        key: entry.key.clone(),
        process,
        opened_at: entry.opened_at(),
        digest,
        rank: entry.rank(),
        outranked: false,
        parked_job: entry.parked_job().map(Into::into),
        watched: entry.watched_job().is_some(),
    };
    Some(Found { known, entry: Some(entry) })
}

/// Its terminal, host and pane. The machine is asked only if they may have changed.
fn place(entry: &Entry, board: &Board, stayed: bool, parked: &[(String, u32)]) -> Facts {
    let known =
        board.get(&entry.key).filter(|session| stayed && session.is_live()).map(|session| &session.facts);
    match (known.filter(|known| known.process.is_some_and(|it| it.pid == entry.pid)), entry.watched_job()) {
        (Some(Facts { terminal, host, pane, .. }), _) => {
            Facts { terminal: terminal.clone(), host: host.clone(), pane: pane.clone(), ..Facts::default() }
        }
        (None, Some(job)) => viewer::terminal(job, parked),
        (None, None) if entry.is_background() => Facts::default(),
        (None, None) => {
            let launch = process::launch(entry.pid);
            terminal::facts(&|name| launch.variable(name))
        }
    }
}

fn surroundings(entry: &Entry, path: &Path, process: Process, mut facts: Facts, board: &Board) -> Facts {
    let known = board.get(&entry.key).filter(|session| session.is_live()).map(|session| &session.facts);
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
