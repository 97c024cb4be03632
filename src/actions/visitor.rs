//! Acting for a user who is at another machine: nothing here is raised or opened, except in tmux.
//!
//! The two ends of an ssh or `exec` connection share no name that survives a jump host or NAT, but they began at
//! nearly the same moment. So the visitor's terminals are known by their ages.

use std::cell::Cell;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use super::routes::{self, Os};
use super::{Caller, Outcome, jump, launch, own_command, pane};
use crate::session::{Facts, Millis, Pane};
use crate::system::process;
use crate::tools::program;
use crate::tools::tmux::{self, escape, servers};

/// By how much a login here can be younger than its terminal: a password takes time to type. It can seem older,
/// since the terminals' ages were taken before this connection was made.
const LAG: std::ops::RangeInclusive<Millis> = -10_000..=120_000;
const MAX_ANCESTORS: usize = 32;

#[derive(Default)]
pub struct Visitor {
    pub terminals: Vec<Millis>,
    /// The one that shows what was asked for.
    pub chosen: Cell<Option<usize>>,
    /// The agent that took a new session's id.
    pub agent: Cell<Option<&'static str>>,
}

impl Visitor {
    /// The terminal that a process runs in, with how far their ages are apart.
    fn terminal_of(&self, pid: u32) -> Option<(Millis, usize)> {
        let tty = process::tty(pid)?;
        let parent = |pid: &u32| {
            Some(process::info(*pid)?.parent).filter(|it| process::tty(*it).as_ref() == Some(&tty))
        };
        let age = process::age(std::iter::successors(Some(pid), parent).take(MAX_ANCESTORS).last()?)?;
        let lags = self.terminals.iter().map(|terminal| terminal.saturating_sub(age)).zip(0..);
        lags.filter(|(lag, _)| LAG.contains(lag)).map(|(lag, index)| (lag.abs(), index)).min()
    }

    /// For a session that is not in tmux.
    pub(super) fn show_process(&self, facts: &Facts) -> Result<Outcome> {
        let found = facts.process.and_then(|held| self.terminal_of(held.pid));
        self.chosen
            .set(Some(found.context("it is not in tmux, and none of your terminals here shows it")?.1));
        Ok(Outcome::Done)
    }

    /// Moves no client but the visitor's: another may be somebody else's, or left over from a dropped link.
    pub(super) fn show_pane(
        &self,
        caller: &Caller,
        server: &tmux::Server,
        pane: &Pane,
        session: &str,
    ) -> Result<Outcome> {
        server.run(["select-window", "-t", &pane.id, ";", "select-pane", "-t", &pane.id])?;
        let clients = pane::clients(server)?;
        let own = clients.iter().filter_map(|client| Some((client, self.terminal_of(client.pid)?)));
        let own: Vec<_> = own.collect();
        // A terminal has one client: the nearest in age.
        let is_best = |(_, (lag, index)): &&(_, (Millis, usize))| {
            !own.iter().any(|(_, it)| it.1 == *index && it.0 < *lag)
        };
        let best = own
            .iter()
            .filter(is_best)
            .max_by_key(|(client, _)| (client.session == session, client.active_at));
        let Some((client, (_, index))) = best.filter(|_| !caller.here) else {
            let mut attach = program::command(caller.home(), "tmux")?;
            attach.args(["-u", "-S"]).arg(&pane.socket).args(["attach-session", "-t", &pane.id]);
            return Ok(Outcome::Become(attach.into()));
        };
        server.run(["switch-client", "-c", &client.name, "-t", &pane.id])?;
        self.chosen.set(Some(*index));
        Ok(Outcome::Done)
    }
}

/// Runs a launch in tmux where there is any, so that it outlasts the connection.
pub(super) fn open(
    caller: &Caller,
    launch_id: &str,
    origin: Option<&Facts>,
    name: Option<&str>,
) -> Result<Outcome> {
    let home = caller.home();
    let command = own_command(home, &["launch", launch_id])?;
    let from = origin.and_then(|facts| facts.pane.as_ref().or(facts.former_pane.as_ref()));
    let sockets: Vec<PathBuf> =
        from.map(|pane| pane.socket.clone()).into_iter().chain(servers::registered(home)).collect();
    let in_tmux = |socket: &Path| {
        let beside = from.filter(|pane| pane.socket == socket);
        pane::new_window(&tmux::Server::at(home, socket).ok()?, socket, beside, name, false, &command).ok()
    };
    if let Some(pane) = sockets.iter().filter(|_| !caller.here).find_map(|socket| in_tmux(socket)) {
        return jump::place(caller, &Facts { pane: Some(pane), ..Facts::default() }, None);
    }
    // A command over ssh has none of what the user's start-up files set, as on macOS.
    let words = routes::in_login_shell(Os::Mac, &launch::users_shell(), &command);
    let mut run = Command::new(&words[0]);
    run.args(&words[1..]);
    if let Some(mut tmux) = program::command(home, "tmux").ok().filter(|_| !caller.here) {
        tmux.args(["-u", "new-session"]).args(words.iter().map(|word| escape::argument(word)));
        run = tmux;
    }
    Ok(Outcome::Become(run.into()))
}
