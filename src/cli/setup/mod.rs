//! Setting burgee up, checking it and taking it out.

pub mod dialog;
mod doctor;
mod install;
mod manual;
mod trial;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;

use crate::install::Machine;
use crate::store::Home;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Connect burgee to your agents, tmux, SwiftBar and Übersicht
    ///
    /// Sums up each change, asks, and keeps a backup. It is safe to run again.
    #[command(alias = "setup")]
    Install(dialog::Flags),
    /// Undo `install`, keeping your config and choices
    Uninstall(dialog::Flags),
    /// Check the set-up, and say how to fix what is broken
    ///
    /// Exits 1 if there is a fault.
    Doctor {
        /// Try a notification, a sound, the menu, a jump and the widget with you, and print a report for a bug
        #[arg(long = "try")]
        trial: bool,
    },
    /// Print completions for a shell
    Completions {
        #[arg(ignore_case = true)]
        shell: clap_complete::Shell,
    },
    /// Print the man page, or write the page of every command into a folder
    Man { folder: Option<PathBuf> },
}

pub fn run(home: &Home, command: Command) -> Result<ExitCode> {
    let succeeded = match command {
        Command::Install(flags) => {
            install::install(&Machine::survey(home)?, flags).inspect(|_| home.claim_if_new())?
        }
        Command::Uninstall(flags) => install::uninstall(&Machine::survey(home)?, flags)?,
        Command::Doctor { trial: true } => trial::run(home)?,
        Command::Doctor { .. } => doctor::run(&Machine::survey(home)?)?,
        Command::Completions { shell } => manual::completions(shell).map(|()| true)?,
        Command::Man { folder } => manual::man(folder.as_deref()).map(|()| true)?,
    };
    Ok(if succeeded { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
