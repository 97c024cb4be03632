//! Gemini CLI. Hooks report most things. Esc and errors are only in the transcript, and an approval
//! shows only in the terminal's title.

mod approvals;
mod hook;
mod setup;
mod transcript;

use serde_json::Value;

use super::setup::Setup;
use super::{Agent, Caller, Poll, Program, Replayer, Sender};
use crate::session::{Board, Event, Facts, Signal, Via};
use crate::system::process;
use crate::tools::terminal::Variables;

const NAME: &str = "gemini";
const PROGRAM: Program = Program {
    title: "Gemini CLI",
    command: "gemini",
    resume: &["--resume"],
    config_dir: ".gemini",
    config_dir_variable: None,
    account_files: &[],
    archive: None,
    id_flag: None,
    jobs: None,
};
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
        let shared = process.is_some_and(|process| has_flag(process.pid, &["--acp", "--experimental-acp"]));
        Caller { process, shared }
    }

    fn hook(&self, payload: &Value, sender: &Sender) -> Option<Event> {
        hook::decode(payload, sender)
    }

    fn transcript_line(&self, line: &Value) -> Vec<Signal> {
        transcript::decode(line)
    }

    /// Only its command line tells that nobody is at a session.
    fn poll(&self, poll: &mut Poll) {
        let is_new = |event: &&Event| {
            event.key.agent == NAME
                && event.signals.iter().any(|signal| matches!(signal, Signal::Opened { .. }))
        };
        let headless = |event: &Event| {
            let pid = event.facts().find_map(|facts| facts.process)?.pid;
            let facts = Facts { unattended: Some(has_flag(pid, &["-p", "--prompt"])), ..Facts::default() };
            Some(Event::new(event.key.clone(), event.at, Via::Other, vec![Signal::facts(facts)]))
        };
        let found: Vec<_> = poll.events.iter().filter(is_new).filter_map(headless).collect();
        poll.events.extend(found);
    }

    fn listener(&self) -> Option<Box<dyn super::Listener>> {
        Some(Box::<approvals::Dialogs>::default())
    }

    fn replayer(&self) -> Option<Box<dyn Replayer>> {
        Some(Box::new(Self))
    }
}

impl Replayer for Gemini {
    fn line(&mut self, line: &Value, sender: &Sender, board: &Board) -> Vec<Event> {
        let logged = |path| sender.logged(board, path, transcript::decode(&line["payload"]));
        line["path"].as_str().and_then(logged).into_iter().collect()
    }
}

fn has_flag(pid: u32, flags: &[&str]) -> bool {
    process::launch(pid)
        .args
        .iter()
        .any(|word| word.split('=').next().is_some_and(|name| flags.contains(&name)))
}
