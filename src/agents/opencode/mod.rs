//! OpenCode. A plugin in its terminal interface passes on the events of its bus, and says which session is
//! on the screen.

mod answer;
mod family;
mod hook;
mod program;
mod tools;

use std::path::PathBuf;

use program::{NAME, PROGRAM};
use serde_json::Value;

use super::answering::Answering;
use super::plugin::{self, List, Plugin};
use super::setup::Object;
use super::{Agent, Caller, Program, Sender};
use crate::session::{Board, Event, SessionId};
use crate::tools::terminal::Variables;

const PLUGIN: Plugin = Plugin {
    noun: "plugin",
    // Not in `plugins/`: a file there is the server's, and makes a start wait for npm.
    file: "burgee.js",
    source: include_str!("plugin.js"),
    list: Some(List {
        file: "tui.json",
        key: "plugin",
        entry: "./burgee.js",
        older_files: &["opencode.json", "opencode.jsonc"],
        moved_settings,
    }),
    moved_dir: || {
        let config = std::env::var_os("XDG_CONFIG_HOME").map(PathBuf::from);
        config.filter(|dir| dir.is_absolute()).map(|dir| dir.join(NAME))
    },
    oldest: [1, 15, 0],
    too_new: Some([2, 0, 0]),
};

fn moved_settings(older: &Object) -> Object {
    let nested = older.get("tui").and_then(Value::as_object).into_iter().flatten();
    let nested = nested
        .filter(|(key, _)| ["scroll_speed", "scroll_acceleration", "diff_style"].contains(&key.as_str()));
    let top = older.iter().filter(|(key, value)| {
        (*key == "theme" && value.is_string()) || (*key == "keybinds" && value.is_object())
    });
    top.chain(nested).map(|(key, value)| (key.clone(), value.clone())).collect()
}

pub struct OpenCode;

impl Agent for OpenCode {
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

    fn hook(&self, payload: &Value, sender: &Sender) -> Option<Event> {
        hook::decode(payload, sender)
    }

    fn objection(&self, payload: &Value) -> Option<String> {
        let id = payload["properties"]["sessionID"].as_str().and_then(SessionId::parse);
        plugin::objection(payload, id.is_some())
    }

    fn interpret(&self, event: Event, board: &Board) -> Vec<Event> {
        family::place(event, board)
    }

    fn answering(&self) -> Option<&dyn Answering> {
        Some(self)
    }
}
