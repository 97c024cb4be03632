//! Choosing the terminal that a launch opens in.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::caller::{Caller, Outcome, own_command, own_pane, own_socket};
use super::launch::{self, Launch};
use super::routes::{self, Os, Step};
use super::{pane, place, steps};
use crate::session::{Facts, Millis, Pane};
use crate::system::file;
use crate::tools::program;
use crate::tools::tmux::{self, escape, servers};

/// Runs `launch` in a terminal like `origin`'s. If the same launch id was issued after `since` and is still
/// opening or running, goes there instead.
pub fn open(
    caller: &Caller,
    launch_id: &str,
    launch: Launch,
    origin: Option<&Facts>,
    since: Millis,
) -> Result<Outcome> {
    let home = caller.home();
    let keep_path = program::on_path(file::name(&launch.program)).is_some();
    let may_take_over = !launch.needs_own_terminal;
    if let Some(Launch { runner, dir, .. }) = launch::issue(home, launch_id, launch, since)? {
        let gone_there = runner.and_then(|runner| show(caller, &runner, Some(&dir)).ok());
        return Ok(gone_there.unwrap_or(Outcome::Say("It is open already.".into())));
    }
    in_some_terminal(caller, launch_id, origin, keep_path, may_take_over)
        .inspect_err(|_| launch::withdraw(home, launch_id))
}

/// Goes to the pane, tab or window that `facts` describe.
pub fn show(caller: &Caller, facts: &Facts, dir: Option<&Path>) -> Result<Outcome> {
    place::select(caller, facts, dir, attach_client)
}

fn attach_client(caller: &Caller, pane: &Pane, facts: &Facts) -> Outcome {
    let socket = pane.socket.to_string_lossy();
    let args = ["-S", &socket, "attach-session", "-t", &pane.id];
    let attach = || {
        ensure!(own_socket().is_none(), "tmux would be nested");
        let launch = Launch::new(caller.home(), "tmux", &args, &caller.home().user)?;
        let outer = Facts { pane: None, ..facts.clone() };
        open(caller, &format!("tmux-{}", pane.server_pid), launch, Some(&outer), 0)
    };
    attach().unwrap_or_else(|_| {
        let line = shlex::try_join(args).unwrap_or_default();
        Outcome::Say(format!("Its pane is selected, but no terminal shows it; run `tmux {line}`."))
    })
}

/// In order: where it came from, the configured terminal, the caller's tmux or terminal, any tmux in use,
/// the system's terminal.
fn in_some_terminal(
    caller: &Caller,
    launch_id: &str,
    origin: Option<&Facts>,
    keep_path: bool,
    may_take_over: bool,
) -> Result<Outcome> {
    let home = caller.home();
    let name = origin.filter(|_| launch_id.starts_with(launch::RESUME)).and_then(pane::old_name);
    if caller.visitor.is_some() {
        return for_visitor(caller, launch_id, origin, name);
    }
    if caller.here {
        return launch::take(home, launch_id);
    }
    let command = own_command(home, &["launch", launch_id])?;
    let shell = launch::users_shell();
    let in_shell = routes::in_login_shell(Os::THIS, &shell, &command);
    let in_tmux = |socket: &Path, beside: Option<&Pane>| {
        let pane = pane::new_window(
            &tmux::Server::at(home, socket).ok()?,
            socket,
            beside,
            name,
            keep_path,
            &in_shell,
        )
        .ok()?;
        let window = Facts {
            pane: Some(pane),
            terminal: origin.and_then(|facts| facts.terminal.clone()),
            ..Facts::default()
        };
        // The window exists now, so failing to reach it must not open another.
        Some(
            show(caller, &window, None)
                .unwrap_or_else(|error| Outcome::Say(format!("Opened, but {error:#}."))),
        )
    };
    let from_pane = origin.and_then(|facts| {
        facts.pane.as_ref().or(facts.former_pane.as_ref().filter(|_| facts.terminal.is_none()))
    });
    if let Some(outcome) = from_pane.and_then(|pane| in_tmux(&pane.socket, Some(pane))) {
        return Ok(outcome);
    }
    let like_origin = || {
        let terminal = origin?.terminal.as_ref()?;
        steps::first_that_works(home, &routes::open(Os::THIS, terminal, &shell, &command)).ok()?;
        // With several processes, the new one comes forward by itself, and the recorded one is not it.
        let focus = routes::focus(Os::THIS, terminal, None, None);
        let is_new_process = focus.select.is_empty() && !focus.raise_any.is_empty();
        if !is_new_process {
            _ = steps::first_that_works(home, &focus.raise);
        }
        Some(Outcome::Done)
    };
    // Under tmux, the variables name whichever terminal started the server: a weaker clue.
    let was_in_tmux = origin.is_some_and(|facts| facts.host.as_deref() == Some("tmux"));
    if !was_in_tmux && let Some(outcome) = like_origin() {
        return Ok(outcome);
    }
    if let [program, args @ ..] = &caller.snapshot.config.sessions.terminal[..] {
        let opened = steps::first_that_works(home, &[Step::new(program, args).args(&in_shell).lasting()]);
        return opened.map(|()| Outcome::Done).context("cannot open `[sessions] terminal`");
    }
    if let Some(outcome) = own_socket().and_then(|socket| in_tmux(&socket, own_pane().as_ref())) {
        return Ok(outcome);
    }
    if may_take_over && launch::at_a_terminal() {
        return launch::take(home, launch_id);
    }
    if was_in_tmux && let Some(outcome) = like_origin() {
        return Ok(outcome);
    }
    let is_attached = |socket: &PathBuf| {
        let clients = tmux::Server::at(home, socket).and_then(|server| server.run(["list-clients"]));
        clients.is_ok_and(|clients| !clients.is_empty())
    };
    let attached = servers::registered(home).into_iter().find(is_attached);
    if let Some(outcome) = attached.and_then(|socket| in_tmux(&socket, None)) {
        return Ok(outcome);
    }
    let opened = steps::first_that_works(home, &routes::default_terminal(Os::THIS, &command));
    opened
        .map(|()| Outcome::Done)
        .context("no terminal would open (run this in one, or set `[sessions] terminal`)")
}

/// Runs a launch in tmux where there is any, so that it outlasts the connection.
fn for_visitor(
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
        return show(caller, &Facts { pane: Some(pane), ..Facts::default() }, None);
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
