//! Foreign formats in, events out. A new agent is a folder here and a line in [`ALL`].

pub mod accounts;
pub mod answering;
pub mod archive;
pub mod calls;
pub mod claude;
pub mod codex;
mod copilot;
mod description;
pub mod dispatcher;
pub mod endpoint;
pub mod fields;
mod gemini;
pub mod input;
mod koryph;
mod listener;
mod login;
mod opencode;
mod pi;
pub mod plugin;
mod poll;
mod program;
mod qwen;
mod schedule;
pub mod screen;
mod sender;
pub mod setup;
pub mod starting;
pub mod tail;

pub use description::{Agent, Application};
pub use listener::Listener;
pub use poll::{Poll, Role, WatchList};
pub use program::{Archive, JobCommands, Program};
pub use sender::{Caller, Sender};

use crate::session::{Board, Event, Session, Via};

/// The first is the one meant when none is named.
pub const ALL: &[&dyn Agent] = &[
    &claude::Claude,
    &codex::Codex,
    &gemini::Gemini,
    &copilot::Copilot,
    &opencode::OpenCode,
    &pi::Pi,
    &qwen::Qwen,
    &koryph::Koryph,
];

pub const DEFAULT: &dyn Agent = ALL[0];

pub fn named(name: &str) -> Option<&'static dyn Agent> {
    ALL.iter().copied().find(|agent| agent.name() == name)
}

/// Whether `burgee report` refuses this name. The list never grows: a script may use any other already.
pub fn is_reserved(name: &str) -> bool {
    ["claude", "codex", "gemini", "koryph"].contains(&name)
}

/// The program that a session runs in. A reported row has none, whatever name it was given.
pub fn program_of(session: &Session) -> Option<&'static Program> {
    named(&session.key.agent)?.program().filter(|_| !session.is_reported())
}

pub fn is_marked(variables: crate::tools::terminal::Variables) -> bool {
    ALL.iter().filter_map(|agent| agent.marker_variable()).any(|name| variables(name).is_some())
}

/// Applies an event as its agent interprets it.
pub fn apply(board: &mut Board, event: Event) {
    let is_own = event.via == Via::Hook && event.facts().all(|facts| facts.reported.is_none());
    match named(&event.key.agent).filter(|_| is_own) {
        Some(agent) => agent.interpret(event, board).into_iter().for_each(|event| board.apply(event)),
        None => board.apply(event),
    }
}

/// The names of those that a person can start.
pub fn names() -> impl Iterator<Item = &'static str> {
    ALL.iter().filter(|agent| agent.program().is_some()).map(|agent| agent.name())
}

/// For help texts: `a, b or c`.
pub fn names_in_words() -> String {
    match &names().collect::<Vec<_>>()[..] {
        [others @ .., last] if !others.is_empty() => format!("{} or {last}", others.join(", ")),
        only => only.concat(),
    }
}

/// Every program of theirs that burgee may have to run.
pub fn commands() -> impl Iterator<Item = &'static str> {
    ALL.iter().map(|agent| agent.program().map_or(agent.name(), |program| program.command))
}

pub fn answering(agent: &str) -> Option<&'static dyn answering::Answering> {
    named(agent)?.answering()
}

pub fn endpoint(agent: &str) -> Option<&'static dyn endpoint::Endpoint> {
    named(agent)?.endpoint()
}

/// The one whose rows are beads.
pub fn dispatcher() -> (&'static dyn Agent, &'static dyn dispatcher::Dispatcher) {
    ALL.iter().find_map(|agent| Some((*agent, agent.dispatcher()?))).expect("ALL holds a dispatcher")
}

/// The one that runs `burgee statusline`.
pub fn with_status_line() -> &'static dyn Agent {
    let has_one = |agent: &&dyn Agent| agent.setup().is_some_and(|setup| setup.status_line);
    ALL.iter().copied().find(has_one).unwrap_or(DEFAULT)
}
