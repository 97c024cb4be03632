//! Qwen Code. Its hooks have familiar names, but come in another order and mean other things. Its registry and
//! transcript stand in for a session that has no hooks.

mod hook;
mod program;
mod registry;
mod screens;
mod setup;
mod tools;
mod transcript;

use program::{NAME, PROGRAM};
use serde_json::Value;

use super::screen::Screens;
use super::setup::Setup;
use super::{Agent, Caller, Poll, Program, Sender};
use crate::session::{Board, Event, Process, Signal};
use crate::system::process;
use crate::tools::terminal::Variables;

/// From version 24, Node names its process after its main thread.
const PROCESS_NAMES: [&str; 4] = [NAME, "node", "MainThread", "bun"];

pub struct Qwen;

impl Agent for Qwen {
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
        let process = process::caller(&PROCESS_NAMES).map(|it| behind_supervisor(it).unwrap_or(it));
        // An editor runs all of its conversations in one process.
        let shared =
            process.is_some_and(|it| process::launch(it.pid).has_flag(&["--acp", "--experimental-acp"]));
        Caller { process, shared }
    }

    fn screens(&self) -> &'static Screens {
        &screens::SCREENS
    }

    fn hook(&self, payload: &Value, sender: &Sender) -> Option<Event> {
        hook::decode(payload, sender)
    }

    /// Word that a subagent has gone to the background must not bring back one that has stopped already.
    fn interpret(&self, mut event: Event, board: &Board) -> Vec<Event> {
        let running = board.get(&event.key).map_or(&[][..], |session| &session.subagents);
        event.signals.retain(|signal| match signal {
            Signal::SubagentStarted(it) if it.background => running.iter().any(|known| known.id == it.id),
            _ => true,
        });
        vec![event]
    }

    fn transcript_line(&self, line: &Value) -> Vec<Signal> {
        transcript::decode(line)
    }

    fn poll(&self, poll: &mut Poll) {
        poll.note_unattended(NAME, &["-p", "--prompt"]);
        poll.with_notes(registry::poll);
    }
}

/// StopFailure's hook is run by a short-lived `node --eval`, so that it can outlast Qwen Code.
fn behind_supervisor(caller: Process) -> Option<Process> {
    let parent =
        process::info(caller.pid).filter(|_| process::launch(caller.pid).has_flag(&["--eval"]))?.parent;
    let found = process::info(parent).filter(|it| PROCESS_NAMES.iter().any(|name| it.name.contains(name)))?;
    Some(Process { pid: parent, started: Some(found.started) })
}
