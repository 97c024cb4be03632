//! A hook's input. A subagent's hooks have an id of their own, and VS Code runs these hooks too, so
//! [`super::locks`] drops those whose session has no lock.

use serde_json::Value;

use super::{NAME, PROGRAM};
use crate::agents::Sender;
use crate::session::{Event, Facts, Key, Signal, Via};

pub fn decode(payload: &Value, sender: &Sender) -> Option<Event> {
    payload["hook_event_name"].as_str().filter(|name| ["SessionStart", "UserPromptSubmit"].contains(name))?;
    let facts = Facts { beside_others: Some(true), ..sender.facts(&PROGRAM) };
    Some(Event::new(
        Key::parse(NAME, payload["session_id"].as_str()?)?,
        sender.at,
        Via::Hook,
        vec![Signal::facts(facts)],
    ))
}
