//! A recording's status line, registry and transcript lines.

use std::collections::BTreeMap;

use serde_json::Value;

use super::registry::{self, Entry, Times};
use super::{NAME, statusline, transcript};
use crate::agents::{Replayer, Sender, fields};
use crate::session::{Board, Event, Facts, Key, Millis, Process, Signal, Via};

#[derive(Default)]
pub struct Recording {
    /// Each registry file, by account and name.
    entries: BTreeMap<(String, String), Entry>,
}

impl Replayer for Recording {
    fn line(&mut self, line: &Value, sender: &Sender, _board: &Board) -> Vec<Event> {
        match line["src"].as_str() {
            Some("statusline") => statusline::decode(&line["payload"], sender).into_iter().collect(),
            Some("transcript") => logged(line, sender).into_iter().collect(),
            Some("registry") => self.registry(line, sender),
            _ => Vec::new(),
        }
    }
}

fn logged(line: &Value, sender: &Sender) -> Option<Event> {
    let path = fields::absolute_path(&line["path"])?;
    let key = Key::parse(NAME, path.file_stem()?.to_str()?)?;
    Some(Event::new(key, sender.at, Via::Log, transcript::decode(&line["payload"])))
}

impl Recording {
    fn registry(&mut self, line: &Value, sender: &Sender) -> Vec<Event> {
        let Some(name) = line["file"].as_str().filter(|name| registry::is_entry(name)) else {
            return Vec::new();
        };
        let file = (line["config_dir"].to_string(), name.to_owned());
        let entry = Entry::parse(line["payload"].clone());
        if entry.is_none() && !line["payload"].is_null() {
            return Vec::new();
        }
        let holder = |entry: &Entry| (entry.key.clone(), entry.pid);
        let before = self.entries.remove(&file).as_ref().map(holder);
        let now = entry.as_ref().map(holder);
        self.entries.extend(entry.map(|entry| (file, entry)));
        let mut events = Vec::new();
        if let Some((key, pid)) = before.clone().filter(|_| before != now) {
            let left = || vec![Event::new(key.clone(), sender.at, Via::Registry, vec![Signal::Left { pid }])];
            events = self.in_use(&key).map_or_else(left, |other| report(other, false, sender.at));
        }
        if let Some((entry, pid)) = now.as_ref().and_then(|(key, pid)| Some((self.in_use(key)?, *pid))) {
            events.extend(report(entry, entry.pid == pid && before != now, sender.at));
        }
        events
    }

    fn in_use(&self, key: &Key) -> Option<&Entry> {
        self.entries.values().filter(|entry| entry.key == *key).max_by_key(|entry| entry.rank())
    }
}

fn report(entry: &Entry, is_new: bool, at: Millis) -> Vec<Event> {
    // The payload's times are wall-clock, so only the distance between them carries over.
    let open_for =
        entry.time("updatedAt").zip(entry.opened_at()).map_or(0, |(now, then)| (now - then).max(0));
    let surroundings = Facts {
        process: Some(Process { pid: entry.pid, started: None }),
        cwd: fields::absolute_path(&entry.fields["cwd"]),
        ..Facts::default()
    };
    entry.events(surroundings, Times { opened: is_new.then_some(at - open_for), status: at })
}
