//! Gemini CLI. Hooks report most things. Esc and errors are only in the transcript, and an approval
//! shows only in the terminal's title.

mod hook;
mod program;
mod resumed;
mod screens;
mod setup;
mod transcript;

use program::{NAME, PROGRAM};
use serde_json::Value;

use super::screen::Screens;
use super::setup::Setup;
use super::{Agent, Caller, Poll, Program, Sender};
use crate::session::{Board, Event, Signal};
use crate::system::process;
use crate::tools::terminal::Variables;

/// From version 24, Node names its process after its main thread.
const PROCESS_NAMES: [&str; 4] = [NAME, "node", "MainThread", "bun"];

pub struct Gemini;

impl Agent for Gemini {
    fn name(&self) -> &'static str {
        NAME
    }

    fn program(&self) -> Option<&'static Program> {
        Some(&PROGRAM)
    }

    fn setup(&self) -> Option<&'static Setup> {
        Some(&setup::SETUP)
    }

    fn caller(&self, _variables: Variables) -> Caller {
        let process = process::caller(&PROCESS_NAMES);
        // An editor runs all of its conversations in one process.
        let shared = process
            .is_some_and(|process| process::launch(process.pid).has_flag(&["--acp", "--experimental-acp"]));
        Caller { process, shared }
    }

    fn screens(&self) -> &'static Screens {
        &screens::SCREENS
    }

    fn hook(&self, payload: &Value, sender: &Sender) -> Option<Event> {
        hook::decode(payload, sender)
    }

    /// The hook's reply has all that the turn said, some of it twice. The transcript's is the last message alone.
    fn interpret(&self, mut event: Event, board: &Board) -> Vec<Event> {
        if board.get(&event.key).is_some_and(|session| session.reply.is_some() && session.is_in_turn()) {
            event.drop_reply();
        }
        vec![event]
    }

    fn transcript_line(&self, line: &Value) -> Vec<Signal> {
        transcript::decode(line)
    }

    fn poll(&self, poll: &mut Poll) {
        poll.note_unattended(NAME, &["-p", "--prompt"]);
        poll.with_notes(resumed::poll);
    }
}
