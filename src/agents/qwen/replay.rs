//! A recording's registry and transcript lines.

use std::collections::BTreeMap;

use serde_json::Value;

use super::registry::Entry;
use super::{NAME, PROGRAM, transcript};
use crate::agents::{Replayer, Sender, fields};
use crate::session::{Board, Event, Facts, Key, Process, Signal, Via};

#[derive(Default)]
pub struct Recording {
    /// The session and pid in each registry file.
    holders: BTreeMap<String, (Key, u32)>,
}

impl Replayer for Recording {
    fn line(&mut self, line: &Value, sender: &Sender, _board: &Board) -> Vec<Event> {
        match line["src"].as_str() {
            Some("transcript") => Vec::from_iter(logged(line, sender)),
            Some("registry") => self.written(line, sender),
            _ => Vec::new(),
        }
    }
}

fn logged(line: &Value, sender: &Sender) -> Option<Event> {
    let key = Key::parse(NAME, fields::absolute_path(&line["path"])?.file_stem()?.to_str()?)?;
    Some(Event::new(key, sender.at, Via::Log, transcript::decode(&line["payload"])))
}

impl Recording {
    fn written(&mut self, line: &Value, sender: &Sender) -> Vec<Event> {
        let (file, entry) = (line["file"].to_string(), Entry::parse(&line["payload"]));
        let before = match &entry {
            Some(entry) => self.holders.insert(file.clone(), (entry.key.clone(), entry.pid)),
            None => self.holders.remove(&file),
        };
        if before.as_ref() == self.holders.get(&file) {
            return Vec::new();
        }
        let left = |(key, pid)| Event::new(key, sender.at, Via::Registry, vec![Signal::Left { pid }]);
        let opened = |entry: Entry| {
            let facts =
                Facts { process: Some(Process { pid: entry.pid, started: None }), ..Facts::default() };
            entry.opening(&sender.user_home.join(PROGRAM.config_dir), facts, sender.at)
        };
        before.map(left).into_iter().chain(entry.map(opened)).collect()
    }
}
