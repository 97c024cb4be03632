//! The command line: one file for each command.

mod alerts;
mod demo;
pub mod hook;
mod outputs;
pub mod replay;
mod report;
mod sessions;
mod setup;
mod status;
pub mod statusline;
mod tmux;
mod usage;
mod watch;

use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};

use crate::store::Home;

/// Shows which of your coding agents needs you.
#[derive(Parser)]
#[command(name = "burgee", version, args_conflicts_with_subcommands = true)]
pub struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    status: status::Args,
}

#[derive(Subcommand)]
enum Command {
    /// List the sessions (the default command)
    Status(status::Args),
    /// Show plan limits
    Usage(usage::Args),
    #[command(flatten)]
    Sessions(sessions::Command),
    #[command(flatten)]
    Alerts(alerts::Command),
    #[command(flatten)]
    Outputs(outputs::Command),
    #[command(flatten)]
    Setup(setup::Command),
    /// Set a row from a script or another agent
    Report(report::Args),
    /// Run the watcher, which pushes changes to tmux, SwiftBar and the widget
    Watch(watch::Args),
    /// Connect a tmux server
    #[command(subcommand)]
    Tmux(tmux::Command),
    /// Watch a made-up fleet go through the real pipeline, in a scratch home
    Demo,
    /// Play a recording through the real decoders, and print each change of state
    Replay(replay::Args),
    /// Take one event from an agent on standard input; silent, and always succeeds
    Hook {
        /// claude, codex or gemini
        agent: String,
    },
}

pub fn main() -> ExitCode {
    // These two run on every event of every agent and must exit 0, so they bypass the argument parser.
    let args: Vec<_> = std::env::args_os().skip(1).collect();
    match args.first().and_then(|command| command.to_str()) {
        Some("hook") => hook::run(&args[1..]),
        Some("statusline") => statusline::run(&args[1..]),
        _ => return run().unwrap_or_else(|error| print_failure(&error)),
    }
    ExitCode::SUCCESS
}

fn print_failure(error: &anyhow::Error) -> ExitCode {
    let closed_pipe = |error: &std::io::Error| error.kind() == std::io::ErrorKind::BrokenPipe;
    if error.downcast_ref().is_some_and(closed_pipe) {
        return ExitCode::SUCCESS;
    }
    _ = std::io::Write::write_all(&mut std::io::stderr(), format!("burgee: {error:#}\n").as_bytes());
    ExitCode::FAILURE
}

fn run() -> Result<ExitCode> {
    let Cli { command, status } = Cli::parse();
    let home = &Home::from_env()?;
    match command {
        None => status::run(home, status)?,
        Some(Command::Status(args)) => status::run(home, args)?,
        Some(Command::Watch(args)) => watch::run(home, args)?,
        Some(Command::Tmux(command)) => tmux::run(home, command)?,
        Some(Command::Report(args)) => report::run(home, args)?,
        Some(Command::Demo) => demo::run()?,
        Some(Command::Replay(args)) => replay::run(args)?,
        Some(Command::Hook { agent }) => hook::run(&[agent.into()]),
        Some(Command::Usage(args)) => usage::run(home, args)?,
        Some(Command::Sessions(command)) => sessions::run(home, command)?,
        Some(Command::Alerts(command)) => alerts::run(home, command)?,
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
