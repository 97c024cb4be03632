//! A recording's rollout and index lines.

use serde_json::Value;

use super::{folder, rollout};
use crate::agents::{Replayer, Sender};
use crate::session::{Board, Event, Facts, Signal, Via};

pub struct Recording;

impl Replayer for Recording {
    fn line(&mut self, line: &Value, sender: &Sender, board: &Board) -> Vec<Event> {
        let Some(path) = line["path"].as_str() else { return Vec::new() };
        let logged = &line["payload"];
        let event = if path.ends_with(folder::INDEX) {
            folder::name(logged).map(|(key, name)| Event::new(key, sender.at, Via::Other, vec![name]))
        } else {
            opening(path, logged, sender).or_else(|| sender.logged(board, path, rollout::decode(logged)))
        };
        event.into_iter().collect()
    }
}

/// A rollout begins before the first hook names it. Those of subagents and reviewers belong to no row.
fn opening(path: &str, line: &Value, sender: &Sender) -> Option<Event> {
    let meta = Some(&line["payload"]).filter(|_| line["type"] == "session_meta")?;
    let is_main = meta["session_id"].is_null() || meta["session_id"] == meta["id"];
    let key = super::key(&meta["id"]).filter(|key| is_main && path.contains(key.id.as_str()))?;
    let mut signals = rollout::decode(line);
    signals.push(Signal::facts(Facts { transcript: Some(path.into()), ..Facts::default() }));
    Some(Event::new(key, sender.at, Via::Registry, signals))
}
