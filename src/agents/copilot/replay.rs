//! A recording's locks, workspaces and log lines.

use std::collections::BTreeMap;

use serde_json::Value;

use super::workspace::{self, Workspace};
use super::{NAME, locks, log};
use crate::agents::{Replayer, Sender, fields};
use crate::session::{Board, Event, Key, Process, Signal, Via};
use crate::system::file;

#[derive(Default)]
pub struct Recording {
    /// A workspace can be written before its lock.
    workspaces: BTreeMap<Key, Workspace>,
}

impl Replayer for Recording {
    fn line(&mut self, line: &Value, sender: &Sender, board: &Board) -> Vec<Event> {
        let found = match line["src"].as_str() {
            Some("transcript") => logged(line),
            Some("registry") => self.written(line, board),
            _ => None,
        };
        Vec::from_iter(found.map(|(key, via, signals)| Event::new(key, sender.at, via, signals)))
    }
}

fn logged(line: &Value) -> Option<(Key, Via, Vec<Signal>)> {
    let path = fields::absolute_path(&line["path"])?;
    Some((Key::parse(NAME, file::name(path.parent()?))?, Via::Log, log::decode(&line["payload"])))
}

impl Recording {
    fn written(&mut self, line: &Value, board: &Board) -> Option<(Key, Via, Vec<Signal>)> {
        let (id, name) = line["file"].as_str()?.split_once('/')?;
        let key = Key::parse(NAME, id)?;
        let workspace = self.workspaces.entry(key.clone()).or_default();
        if name == workspace::FILE {
            *workspace = Workspace::parse(line["payload"]["text"].as_str()?)?;
            return Some((key, Via::Other, vec![Signal::facts(workspace.facts())]));
        }
        let process = Process { pid: locks::pid_in(name)?, started: None };
        if line["payload"].is_null() {
            return (board.get(&key)?.facts.process == Some(process))
                .then(|| (key, Via::Registry, vec![Signal::Closed]));
        }
        let facts = locks::held_by(process, workspace);
        Some((key, Via::Registry, vec![Signal::facts(facts), Signal::Opened { resumed: true }]))
    }
}
