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
use crate::system::Home;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Connect burgee to your agents, tmux, the menu and the widget
    ///
    /// Sums up each change, asks, and keeps a backup. It is safe to run again.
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

impl Command {
    pub fn is_dry_run(&self) -> bool {
        matches!(self, Self::Install(flags) | Self::Uninstall(flags) if flags.dry_run)
    }
}

/// `burgee` gives the whole command line's definition.
pub fn run(home: &Home, command: Command, burgee: fn() -> clap::Command) -> Result<ExitCode> {
    let is_dry_run = command.is_dry_run();
    let survey = || Machine::survey(home, is_dry_run);
    let succeeded = match command {
        Command::Install(flags) if is_dry_run => install::install(&survey()?, flags)?,
        Command::Install(flags) => {
            super::upgrade::templates(home);
            install::install(&survey()?, flags).inspect(|_| home.claim_if_new())?
        }
        Command::Uninstall(flags) => install::uninstall(&survey()?, flags)?,
        Command::Doctor { trial: true } => trial::run(home)?,
        Command::Doctor { .. } => doctor::run(&survey()?)?,
        Command::Completions { shell } => manual::completions(burgee(), shell).map(|()| true)?,
        Command::Man { folder } => manual::man(burgee(), folder.as_deref()).map(|()| true)?,
    };
    Ok(if succeeded { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
