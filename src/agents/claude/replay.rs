//! A recording's status line, registry and transcript lines.

use std::collections::BTreeMap;

use serde_json::Value;

use super::registry::{self, Entry, Times};
use super::{NAME, statusline, transcript};
use crate::agents::{Replayer, Sender, fields};
use crate::session::{Board, Event, Facts, Key, Process, Signal, Via};

#[derive(Default)]
pub struct Recording {
    /// The session and pid in each registry file, by account and name.
    holders: BTreeMap<(String, String), (Key, u32)>,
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
        let left = |(key, pid)| Event::new(key, sender.at, Via::Registry, vec![Signal::Left { pid }]);
        if line["payload"].is_null() {
            return self.holders.remove(&file).map(left).into_iter().collect();
        }
        let Some(entry) = Entry::parse(line["payload"].clone()) else { return Vec::new() };
        let holder = (entry.key.clone(), entry.pid);
        let before = self.holders.insert(file, holder.clone());
        // The payload's times are wall-clock, so only the distance between them carries over.
        let open_for =
            entry.time("updatedAt").zip(entry.opened_at()).map_or(0, |(now, then)| (now - then).max(0));
        let is_new = before.as_ref() != Some(&holder);
        let times = Times { opened: is_new.then_some(sender.at - open_for), status: sender.at };
        let surroundings = Facts {
            process: Some(Process { pid: entry.pid, started: None }),
            cwd: fields::absolute_path(&entry.fields["cwd"]),
            ..Facts::default()
        };
        before.filter(|_| is_new).map(left).into_iter().chain(entry.events(surroundings, times)).collect()
    }
}
