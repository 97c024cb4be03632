//! Codex. Hooks report most things and the rollout says how a turn ended. Its shared server, where
//! one runs, shows what neither does: an approval granted, and sessions that have no hooks.

mod answer;
mod approvals;
mod folder;
mod hook;
pub mod limits;
mod login;
mod moved;
mod panes;
mod program;
mod rollout;
mod screens;
pub mod server;
mod setup;
mod tools;

use program::{NAME, PROGRAM, folders, is_at_a_terminal, key, sessions};
use serde_json::Value;
use tokio::task::JoinSet;

use super::answering::Answering;
use super::screen::Screens;
use super::setup::Setup;
use super::{Agent, Application, Caller, Listener, Poll, Program, Sender};
use crate::session::{Board, Event, Key, Millis, Session, Signal};
use crate::system::{Home, process};
use crate::tools::terminal::Variables;

pub struct Codex;

impl Agent for Codex {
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
        let process = process::caller(&[NAME]);
        Caller { process, shared: !process.is_some_and(|process| is_at_a_terminal(process.pid)) }
    }

    fn recorded_caller(&self, pid: Option<u32>) -> Caller {
        Caller { process: pid.map(process::identify), shared: true }
    }

    fn screens(&self) -> &'static Screens {
        &screens::SCREENS
    }

    fn hook(&self, payload: &Value, sender: &Sender) -> Option<Event> {
        hook::decode(payload, sender)
    }

    fn transcript_line(&self, line: &Value) -> Vec<Signal> {
        rollout::decode(line)
    }

    fn poll(&self, poll: &mut Poll) {
        for folder in folders(poll.board) {
            poll.watch_list.paths.insert(server::control_folder(folder));
            server::ask_once(poll, folder);
        }
        poll.with_notes(folder::poll);
        moved::poll(poll);
    }

    fn note_logins(&self, _home: &Home, board: &mut Board, now: Millis) {
        login::notice(board, now);
    }

    fn listen(&self, listener: &Listener, tasks: &mut JoinSet<()>) {
        let sockets = |board: &Board| folders(board).filter_map(|folder| server::socket_of(folder)).collect();
        tasks.spawn_local(listener.clone().for_each(sockets, server::listen));
        tasks.spawn_local(listener.clone().for_each(approvals::pending, approvals::await_start));
        tasks.spawn_local(panes::follow(listener.clone()));
    }

    fn answering(&self) -> Option<&dyn Answering> {
        Some(self)
    }

    fn application(&self, session: &Session) -> Option<Application> {
        let in_app = session.facts.host.as_deref() == Some("desktop");
        in_app.then(|| Application::Url(format!("codex://threads/{}", session.key.id)))
    }

    /// Rollouts of subagents and reviewers belong to no row.
    fn recorded_opening(&self, line: &Value) -> Option<Key> {
        let meta = Some(&line["payload"]).filter(|_| line["type"] == "session_meta")?;
        key(&meta["id"]).filter(|_| meta["session_id"].is_null() || meta["session_id"] == meta["id"])
    }
}
