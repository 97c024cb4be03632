//! `<config>/sessions/<pid>.json`: the sessions that are open in terminals, with no state. A killed process leaves
//! its entry behind. An entry also holds a secret, `ipcToken`, so no part of one is kept or quoted but [`Entry`].

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::NAME;
use crate::agents::{Poll, fields};
use crate::session::{Event, Facts, Key, Millis, Process, Signal, Via};
use crate::system::{domain, file, json, process};
use crate::tools::terminal;

const MAX_ENTRY_BYTES: u64 = 64 << 10;
const RETRY_AFTER: Millis = 2000;

/// Whose each file was when it was last read.
pub type Notes = BTreeMap<PathBuf, (Key, Process)>;

pub struct Entry {
    pub key: Key,
    pub pid: u32,
    cwd: PathBuf,
    started_at: Option<Millis>,
    /// On Linux, `BOOT_ID:TICKS`.
    start_stamp: Option<String>,
    namespace: Option<u64>,
}

impl Entry {
    /// An editor's or a server's sessions are left to their hooks.
    pub fn parse(entry: &Value) -> Option<Self> {
        entry["kind"].as_str().is_none_or(|kind| kind == "tui").then_some(Self {
            key: Key::parse(NAME, entry["sessionId"].as_str()?)?,
            pid: entry["pid"].as_u64()?.try_into().ok().filter(|pid| *pid > 0)?,
            cwd: fields::absolute_path(&entry["cwd"])?,
            started_at: fields::millis(&entry["startedAt"]),
            start_stamp: fields::id(&entry["procStart"]),
            namespace: entry["pidNs"].as_u64(),
        })
    }

    /// `None` if it has gone, or is in a container or on another machine.
    fn writer(&self) -> Option<Process> {
        let process = process::identify(self.pid);
        let is_here = self.namespace.is_none_or(|number| domain::namespace() == format!("pid:[{number}]"));
        let is_same = match self.start_stamp.as_ref().filter(|_| process::START_STAMP_IS_TICKS) {
            Some(stamp) => *stamp == format!("{}:{}", domain::boot(), process.started?),
            None => self.started_at.is_none_or(|at| process::began_by(process, at)),
        };
        (is_here && is_same && process::is_alive(process)).then_some(process)
    }

    pub fn opening(&self, account: &Path, surroundings: Facts, at: Millis) -> Event {
        let project = self.cwd.to_string_lossy().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        let facts = Facts {
            cwd: Some(self.cwd.clone()),
            launch_dir: Some(self.cwd.clone()),
            config_dir: Some(account.into()),
            transcript: Some(account.join(format!("projects/{project}/chats/{}.jsonl", self.key.id))),
            steerable: Some(true),
            ..surroundings
        };
        Event::new(
            self.key.clone(),
            at,
            Via::Registry,
            vec![Signal::facts(facts), Signal::Opened { resumed: true }],
        )
    }
}

pub fn poll(poll: &mut Poll, notes: &mut Notes) {
    let before = std::mem::take(notes);
    for account in poll.accounts(NAME) {
        let folder = account.join("sessions");
        // A failed listing says nothing against the entries that are known.
        let listed = file::try_list(&folder).unwrap_or_else(|error| {
            poll.problems.push(error);
            poll.watch_list.look_again_at(poll.now + RETRY_AFTER);
            before.keys().filter(|path| path.starts_with(&folder)).cloned().collect()
        });
        poll.watch_list.paths.insert(folder);
        for path in listed.into_iter().filter(|path| is_entry(file::name(path))) {
            let holder = read(poll, &account, &path, before.get(&path));
            notes.extend(holder.map(|holder| (path, holder)));
        }
    }
    for (key, process) in before.values().filter(|known| notes.values().all(|holder| holder != *known)) {
        let left = Signal::Left { pid: process.pid };
        poll.events.push(Event::new(key.clone(), poll.now, Via::Registry, vec![left]));
    }
}

fn is_entry(name: &str) -> bool {
    name.strip_suffix(".json").is_some_and(|pid| pid.parse::<u32>().is_ok())
}

/// Who holds the entry. Reports its session if that is new, and has no hooks to tell of it.
fn read(
    poll: &mut Poll,
    account: &Path,
    path: &Path,
    known: Option<&(Key, Process)>,
) -> Option<(Key, Process)> {
    let bytes = file::read(path, MAX_ENTRY_BYTES).unwrap_or(Some(Vec::new()))?;
    let Some(entry) = json::read_object(&bytes[..]).and_then(|read| Entry::parse(&read.value)) else {
        return known.filter(|(_, process)| process::is_alive(*process)).cloned();
    };
    let holder = (entry.key.clone(), entry.writer()?);
    let is_heard = poll.board.get(&entry.key).is_some_and(|it| it.is_live() && it.hooked_at().is_some())
        || poll.events.iter().any(|event| event.key == entry.key && event.via == Via::Hook);
    if known != Some(&holder) && !is_heard {
        let launch = process::launch(entry.pid);
        let surroundings =
            Facts { process: Some(holder.1), ..terminal::facts(&|name| launch.variable(name)) };
        let written = path.metadata().map_or(poll.now, |found| file::modified(&found));
        poll.events.push(entry.opening(account, surroundings, written));
    }
    Some(holder)
}
