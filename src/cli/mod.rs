//! The command line: one file for each command.

mod act;
pub mod hook;
mod outputs;
mod setup;
pub mod statusline;
mod tell;
mod usage;

use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};

use crate::store::Home;

/// Shows which of your coding agents needs you.
#[derive(Parser)]
#[command(name = "burgee", version)]
pub struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Show plan limits
    Usage(usage::Args),
    #[command(flatten)]
    Act(act::Command),
    #[command(flatten)]
    Tell(tell::Command),
    #[command(flatten)]
    Outputs(outputs::Command),
    #[command(flatten)]
    Setup(setup::Command),
}

pub fn run() -> Result<ExitCode> {
    let command = Cli::parse().command;
    let home = &Home::from_env()?;
    match command {
        None => {}
        Some(Command::Usage(args)) => usage::run(home, args)?,
        Some(Command::Act(command)) => act::run(home, command)?,
        Some(Command::Tell(command)) => tell::run(home, command)?,
        Some(Command::Outputs(command)) => return outputs::run(home, command),
        Some(Command::Setup(command)) => return setup::run(home, command),
    }
    Ok(ExitCode::SUCCESS)
}

/// Prints without panicking on a closed pipe, which `main` counts as success.
pub fn print(text: impl std::fmt::Display) -> Result<()> {
    use std::io::Write;
    let mut stdout = std::io::stdout().lock();
    stdout.write_all(text.to_string().as_bytes())?;
    Ok(stdout.flush()?)
}
