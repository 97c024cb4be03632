//! Pi. An extension passes on its events. Its dialogs and subagents come from the user's other extensions.

mod dialog;
mod hook;
mod program;
mod screens;

use program::{NAME, PROGRAM};
use serde_json::Value;

use super::answering::Answering;
use super::plugin::{self, Plugin};
use super::screen::Screens;
use super::{Agent, Caller, Program, Sender};
use crate::session::{Board, Event, SessionId};
use crate::tools::terminal::Variables;

const PLUGIN: Plugin = Plugin {
    noun: "extension",
    file: "extensions/burgee.js",
    source: include_str!("plugin.js"),
    list: None,
    moved_dir: || None,
    oldest: [0, 84, 4],
    too_new: None,
};

pub struct Pi;

impl Answering for Pi {}

impl Agent for Pi {
    fn name(&self) -> &'static str {
        NAME
    }

    fn program(&self) -> Option<&'static Program> {
        Some(&PROGRAM)
    }

    fn plugin(&self) -> Option<&'static Plugin> {
        Some(&PLUGIN)
    }

    fn caller(&self, variables: Variables) -> Caller {
        plugin::caller(variables, &[NAME])
    }

    fn screens(&self) -> &'static Screens {
        &screens::SCREENS
    }

    fn hook(&self, payload: &Value, sender: &Sender) -> Option<Event> {
        hook::decode(payload, sender)
    }

    fn objection(&self, payload: &Value) -> Option<String> {
        plugin::objection(payload, payload["session_id"].as_str().and_then(SessionId::parse).is_some())
    }

    fn answering(&self) -> Option<&dyn Answering> {
        Some(self)
    }

    fn interpret(&self, mut event: Event, board: &Board) -> Vec<Event> {
        dialog::explain(&mut event, board);
        vec![event]
    }
}
