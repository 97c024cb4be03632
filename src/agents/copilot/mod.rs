//! GitHub Copilot CLI. A lock says that a session is open, and its event log gives every state. Hooks would
//! mislead, so they only start and wake the watcher.

mod foreground;
mod hook;
mod locks;
mod log;
mod program;
mod screens;
mod setup;
mod tools;
mod workspace;

use program::{NAME, PROGRAM, SESSIONS};
use serde_json::Value;

use super::screen::Screens;
use super::setup::Setup;
use super::{Agent, Poll, Program, Sender};
use crate::session::{Event, Signal};

pub struct Copilot;

impl Agent for Copilot {
    fn name(&self) -> &'static str {
        NAME
    }

    fn program(&self) -> Option<&'static Program> {
        Some(&PROGRAM)
    }

    fn setup(&self) -> Option<&'static Setup> {
        Some(&setup::SETUP)
    }

    fn marker_variable(&self) -> Option<&'static str> {
        Some("COPILOT_CLI")
    }

    fn screens(&self) -> &'static Screens {
        &screens::SCREENS
    }

    fn hook(&self, payload: &Value, sender: &Sender) -> Option<Event> {
        hook::decode(payload, sender)
    }

    fn transcript_line(&self, line: &Value) -> Vec<Signal> {
        log::decode(line)
    }

    fn transcript_cut(&self) -> Vec<Signal> {
        Signal::rewound().into()
    }

    fn poll(&self, poll: &mut Poll) {
        poll.with_notes(locks::poll);
    }

    fn registry_dir(&self) -> &'static str {
        SESSIONS
    }
}
