//! The commands that act on sessions.

mod arrange;
mod control;
mod folder;

use anyhow::Result;

use crate::actions;
use crate::store::Home;

#[derive(clap::Subcommand)]
pub enum Command {
    #[command(flatten)]
    Control(control::Command),
    #[command(flatten)]
    Arrange(arrange::Command),
    /// List, add, rename, colour, move or remove folders
    Folder {
        #[command(subcommand)]
        command: Option<folder::Command>,
    },
}

pub fn run(home: &Home, command: Command) -> Result<()> {
    let outcome = match command {
        Command::Control(command) => control::run(home, command),
        Command::Arrange(command) => arrange::run(home, command),
        Command::Folder { command } => folder::run(home, command.unwrap_or(folder::Command::List)),
    };
    outcome.inspect_err(|error| actions::tell_failure(home, error))
}
