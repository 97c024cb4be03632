//! Claude Code. Its registry says whether a session is busy, hooks say why, and the transcript and the
//! status line fill in the rest. Each of them is optional.

mod hook;
pub mod limits;
pub mod login;
mod model;
mod origin;
mod registry;
mod replay;
mod schedule;
pub mod statusline;
mod tools;
mod transcript;

use serde_json::Value;

use super::{Agent, Caller, Poll, Program, Replayer, Sender};
use crate::session::{Event, Key, Signal};
use crate::system::process;
use crate::tools::terminal::Variables;

const NAME: &str = "claude";
const PROGRAM: Program = Program {
    title: "Claude Code",
    command: "claude",
    resume: &["--resume"],
    folder: ".claude",
    folder_variable: Some("CLAUDE_CONFIG_DIR"),
};

pub struct Claude;

impl Agent for Claude {
    fn name(&self) -> &'static str {
        NAME
    }

    fn program(&self) -> Option<&'static Program> {
        Some(&PROGRAM)
    }

    fn caller(&self, variables: Variables) -> Caller {
        let named = variables("CLAUDE_PID").and_then(|pid| pid.parse().ok()).filter(|pid| *pid > 0);
        Caller { process: named.map(process::identify).or_else(|| process::caller(&[NAME])), shared: false }
    }

    fn hook(&self, payload: &Value, sender: &Sender) -> Option<Event> {
        hook::decode(payload, sender)
    }

    fn transcript_line(&self, line: &Value) -> Vec<Signal> {
        transcript::decode(line)
    }

    fn poll(&self, poll: &mut Poll) {
        poll.with_notes(registry::poll);
    }

    fn replayer(&self) -> Option<Box<dyn Replayer>> {
        Some(Box::<replay::Recording>::default())
    }
}

fn key(id: &Value) -> Option<Key> {
    Key::parse(NAME, id.as_str()?)
}
