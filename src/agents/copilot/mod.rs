//! GitHub Copilot CLI. A lock says that a session is open, and its event log gives every state. Hooks would
//! mislead, so they only start and wake the watcher.

mod foreground;
mod hook;
mod locks;
mod log;
mod screens;
mod setup;
mod tools;
mod workspace;

use serde_json::Value;

use super::archive::Archive;
use super::screen::Screens;
use super::setup::Setup;
use super::{Agent, Poll, Program, Sender};
use crate::session::{Event, Signal};

const NAME: &str = "copilot";
/// In a config directory. It has a directory for each session, named by its id.
const SESSIONS: &str = "session-state";
const PROGRAM: Program = Program {
    title: "Copilot CLI",
    command: "copilot",
    resume: &["--resume"],
    config_dir: ".copilot",
    config_dir_variable: Some("COPILOT_HOME"),
    account_files: &[SESSIONS],
    archive: Some(Archive { dir: SESSIONS, depth: 1, cwd: "/data/context/cwd" }),
    id_flag: Some("--session-id"),
    jobs: None,
};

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

    fn poll(&self, poll: &mut Poll) {
        poll.with_notes(locks::poll);
    }

    fn registry_dir(&self) -> &'static str {
        SESSIONS
    }
}
