//! The commands that act on sessions.

mod folder;
mod go;
mod tidy;

use anyhow::Result;

use crate::actions;
use crate::store::Home;

#[derive(clap::Subcommand)]
pub enum Command {
    #[command(flatten)]
    Go(go::Command),
    #[command(flatten)]
    Tidy(tidy::Command),
    /// List, add, rename, colour, move or remove folders
    Folder {
        #[command(subcommand)]
        command: Option<folder::Command>,
    },
}

pub fn run(home: &Home, command: Command) -> Result<()> {
    let outcome = match command {
        Command::Go(command) => go::run(home, command),
        Command::Tidy(command) => tidy::run(home, command),
        Command::Folder { command } => folder::run(home, command.unwrap_or(folder::Command::List)),
    };
    outcome.inspect_err(|error| actions::tell_failure(home, error))
}
