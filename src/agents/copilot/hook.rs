//! A hook's input. A subagent's hooks have an id of their own, and VS Code runs these hooks too, so
//! [`super::locks`] drops those whose session has no lock.

use serde_json::Value;

use super::{NAME, PROGRAM};
use crate::agents::Sender;
use crate::session::{Ask, AskKind, Call, Event, Facts, Key, Signal, Via};

pub fn key(payload: &Value) -> Option<Key> {
    Key::parse(NAME, payload["session_id"].as_str().or(payload["sessionId"].as_str())?)
}

pub fn decode(payload: &Value, sender: &Sender) -> Option<Event> {
    let (via, signal) = match payload["hook_event_name"].as_str()? {
        "SessionStart" | "UserPromptSubmit" => {
            (Via::Hook, Signal::facts(Facts { beside_others: Some(true), ..sender.facts(&PROGRAM) }))
        }
        // The one dialog that the log lacks is an MCP server's form.
        "Notification" if payload["notification_type"] == "elicitation_dialog" => {
            (Via::Other, Signal::Waiting(Ask::new(AskKind::Question, Call::default())))
        }
        _ => return None,
    };
    Some(Event::new(key(payload)?, sender.at, via, vec![signal]))
}
