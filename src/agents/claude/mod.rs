//! Claude Code. Its registry says whether a session is busy, hooks say why, and the transcript and the
//! status line fill in the rest. Each of them is optional.

mod answer;
mod endpoint;
mod hook;
pub mod limits;
mod login;
mod model;
mod origin;
mod program;
mod prompt;
mod registry;
mod screens;
mod setup;
mod statusline;
mod team;
mod token;
mod tools;
mod transcript;

use program::{NAME, PROGRAM, key};
use serde_json::Value;

use super::answering::Answering;
use super::endpoint::Endpoint;
use super::screen::Screens;
use super::setup::Setup;
use super::{Agent, Application, Caller, Poll, Program, Sender};
use crate::session::{Board, Event, Millis, Session, Signal};
use crate::system::{Home, process};
use crate::tools::terminal::Variables;

pub struct Claude;

impl Agent for Claude {
    fn name(&self) -> &'static str {
        NAME
    }

    fn program(&self) -> Option<&'static Program> {
        Some(&PROGRAM)
    }

    fn setup(&self) -> Option<&'static Setup> {
        Some(&setup::SETUP)
    }

    fn caller(&self, variables: Variables) -> Caller {
        let named = variables("CLAUDE_PID").and_then(|pid| pid.parse().ok()).filter(|pid| *pid > 0);
        Caller { process: named.map(process::identify).or_else(|| process::caller(&[NAME])), shared: false }
    }

    fn screens(&self) -> &'static Screens {
        &screens::SCREENS
    }

    fn hook(&self, payload: &Value, sender: &Sender) -> Option<Event> {
        hook::decode(payload, sender)
    }

    fn objection(&self, payload: &Value) -> Option<String> {
        super::description::usual_objection(self.setup(), payload)
            .filter(|_| !origin::has_foreign_fields(payload))
    }

    fn transcript_line(&self, line: &Value) -> Vec<Signal> {
        transcript::decode(line)
    }

    fn poll(&self, poll: &mut Poll) {
        team::poll(poll);
        poll.with_notes(registry::poll);
    }

    fn status_line(&self, input: &Value, sender: &Sender) -> Option<Event> {
        statusline::decode(input, sender)
    }

    fn has_light_theme(&self, sender: &Sender) -> Option<bool> {
        statusline::has_light_theme(&sender.config_dir(self.program()?))
    }

    fn note_logins(&self, home: &Home, board: &mut Board, now: Millis) {
        login::notice(home, board, now);
    }

    fn answering(&self) -> Option<&dyn Answering> {
        Some(self)
    }

    fn application(&self, session: &Session) -> Option<Application> {
        match (session.facts.entrypoint.as_deref(), session.facts.host.as_deref()) {
            (Some("claude-vscode"), _) => {
                Some(Application::Editor(format!("anthropic.claude-code/open?session={}", session.key.id)))
            }
            (_, Some("desktop")) => Some(Application::Bundle("com.anthropic.claudefordesktop")),
            _ => None,
        }
    }

    fn endpoint(&self) -> Option<&dyn Endpoint> {
        Some(&endpoint::Anthropic)
    }
}
