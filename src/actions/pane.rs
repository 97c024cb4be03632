//! tmux's panes and clients.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::caller::{Caller, own_pane, own_socket};
use crate::session::{Facts, Pane};
use crate::tools::tmux::{Server, escape};

pub struct Client {
    pub name: String,
    pub pid: u32,
    pub width: usize,
    pub height: usize,
    pub session: String,
    pub active_at: u64,
}

/// What a server says of one of its panes.
pub struct Found {
    pub session: String,
    pub tty: PathBuf,
}

/// `None` if the pane has gone, or its id now belongs to another server on the same socket.
pub fn find(server: &Server, pane: &Pane) -> Option<Found> {
    let format = "#{pid} #{pane_id} #{session_id} #{pane_tty}";
    let report = server.run(["display-message", "-p", "-t", &pane.id, format]).ok()?;
    match report.split_whitespace().collect::<Vec<_>>()[..] {
        [server_pid, id, session, tty] if server_pid.parse() == Ok(pane.server_pid) && id == pane.id => {
            Some(Found { session: session.into(), tty: tty.into() })
        }
        _ => None,
    }
}

pub fn clients(server: &Server) -> Result<Vec<Client>> {
    let format =
        "#{client_name} #{client_pid} #{client_width} #{client_height} #{session_id} #{client_activity}";
    let listed = server.run(["list-clients", "-F", format]).context("tmux does not answer")?;
    let clients = listed.lines().filter_map(|line| match line.split(' ').collect::<Vec<_>>()[..] {
        [name, pid, width, height, session, active_at] => Some(Client {
            name: name.into(),
            pid: pid.parse().ok()?,
            width: width.parse().unwrap_or(0),
            height: height.parse().unwrap_or(0),
            session: session.into(),
            active_at: active_at.parse().ok()?,
        }),
        _ => None,
    });
    Ok(clients.collect())
}

/// The client that the user is at; failing that, one that shows `session`; failing that, the last one used.
pub fn choose_client(
    caller: &Caller,
    server: &Server,
    socket: &Path,
    session: &str,
) -> Result<Option<Client>> {
    let ours = own_pane().filter(|pane| pane.socket == socket).and_then(|pane| find(server, &pane));
    Ok(clients(server)?.into_iter().max_by_key(|client| {
        let typed_there = ours.as_ref().is_some_and(|ours| ours.session == client.session);
        (
            caller.client.as_ref() == Some(&client.name),
            typed_there,
            client.session == session,
            client.active_at,
        )
    }))
}

/// Opens a window that runs `command`, in `beside`'s session if that pane is still there.
pub fn new_window(
    server: &Server,
    socket: &Path,
    beside: Option<&Pane>,
    name: Option<&str>,
    keep_path: bool,
    command: &[String],
) -> Result<Pane> {
    let mut tmux = server.command();
    tmux.args(["new-window", "-d", "-P", "-F", "#{pid} #{pane_id}"]);
    tmux.args(name.iter().flat_map(|name| ["-n".into(), escape::argument(&escape::unexpanded(name))]));
    if let Some(found) = beside.and_then(|pane| find(server, pane)) {
        tmux.args(["-t", &format!("{}:", found.session)]);
    }
    // tmux gives a new pane the PATH of whoever asks for it, if they have one.
    if !keep_path {
        tmux.env_remove("PATH");
    }
    let made = super::steps::output(tmux.args(command.iter().map(|word| escape::argument(word))), "tmux")?;
    let (pid, id) = made.trim().split_once(' ').context("tmux did not name the new pane")?;
    Ok(Pane { socket: socket.into(), server_pid: pid.parse()?, id: id.into() })
}

/// Shows a line in a client's status bar.
pub fn tell(home: &crate::system::Home, client: &str, message: &str) -> Result<()> {
    let server = Server::at(home, &own_socket().context("this is not inside tmux")?)?;
    server.tell(client, message, false)
}

/// The name that the user had given a session's window.
pub fn old_name(facts: &Facts) -> Option<&str> {
    facts.window.as_ref().filter(|window| window.named_by_user).map(|window| window.name.as_str())
}
