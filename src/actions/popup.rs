//! The picker in a tmux popup.

use anyhow::{Context, Result, ensure};

use super::caller::{Caller, Outcome, own_command, own_socket};
use super::pane;
use crate::tools::tmux::{Server, escape};

/// Returns when the popup closes.
pub fn pick(caller: &Caller, query: Option<&str>) -> Result<Outcome> {
    let socket = own_socket().context("the popup is tmux's; run this inside tmux")?;
    let server = Server::at(caller.home(), &socket)?;
    let client =
        pane::choose_client(caller, &server, &socket, "")?.context("no client is attached to tmux")?;
    let args: Vec<_> = ["pick", "--client", &client.name, "--"].into_iter().chain(query).collect();
    let mut tmux = server.command();
    tmux.args(["display-popup", "-E", "-c", &client.name, "-w", "90%", "-h", "90%", "-T", " burgee "]);
    let output =
        tmux.args(own_command(caller.home(), &args)?.iter().map(|word| escape::argument(word))).output()?;
    // Its status is the picker's, which has told the user of any failure. Only tmux itself prints here.
    ensure!(output.stderr.is_empty(), "tmux could not show a popup; that takes version 3.3");
    Ok(Outcome::Done)
}
