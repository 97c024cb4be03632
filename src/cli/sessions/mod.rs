//! The commands that act on sessions.

pub mod beads;
pub mod filing;
pub mod folder;
pub mod open;
mod pick;
pub mod session;
mod show;

use std::os::unix::process::CommandExt;

use anyhow::{Context, Result};

use super::print;
use crate::actions::{Outcome, dialog};
use crate::system::Home;

/// Tells the user how an action went: in `client`'s status bar if tmux ran the command.
fn conclude(home: &Home, client: Option<&str>, outcome: Result<Outcome>) -> Result<()> {
    // tmux would cover the user's pane with anything printed, and with any failure.
    let told =
        |message: &str| client.is_some_and(|client| dialog::tell_client(home, client, message).is_ok());
    match outcome {
        Ok(Outcome::Done) => Ok(()),
        Ok(Outcome::Say(message)) if told(&message) => Ok(()),
        Ok(Outcome::Say(message)) => {
            dialog::tell_menu_user(home, &message);
            print(format!("{message}\n"))
        }
        Ok(Outcome::Become(mut program)) => {
            Err(program.exec()).with_context(|| format!("cannot start {}", program.get_program().display()))
        }
        Err(error) if told(&format!("burgee: {error:#}")) => Ok(()),
        Err(error) => Err(error),
    }
}
