//! The command line: arguments and printing.

mod alerts;
mod answers;
mod demo;
mod help;
mod history;
mod hook;
mod machine;
mod outputs;
mod print;
mod privacy;
pub mod replay;
mod report;
mod sessions;
mod setup;
mod since;
mod status;
mod statusline;
mod tmux;
mod tray;
mod upgrade;
mod usage;
mod wait;
mod watch;

use std::process::ExitCode;

use anyhow::Result;
use clap::error::ErrorKind;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use print::{CLEAR_SCREEN, print};
use sessions::{beads, folder, open, session};

use crate::system::Home;
use crate::{actions, agents};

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
    #[command(visible_alias = "ls")]
    Status(status::Args),
    #[command(flatten)]
    History(history::Command),
    /// Show plan limits
    Usage(usage::Args),
    #[command(flatten)]
    Open(open::Command),
    #[command(flatten)]
    Answers(answers::Command),
    /// Mark seen or unread, close, rename, hide or pin
    #[command(subcommand)]
    Session(session::Command),
    /// File sessions in folders, and manage those
    Folder {
        #[command(subcommand)]
        command: Option<folder::Command>,
    },
    /// List the sessions of other machines and containers here
    Machine {
        #[command(subcommand)]
        command: Option<machine::Command>,
    },
    /// Send this machine's sessions to the burgee that ran this command over ssh
    Link {
        /// Do the one thing that standard input asks
        #[arg(long)]
        once: bool,
    },
    /// Snooze, mute, set reminders and sounds, or send a test
    #[command(subcommand)]
    Alerts(alerts::Command),
    /// Follow, nudge, stop or open the work that it dispatched
    #[command(subcommand, name = agents::dispatcher().0.name())]
    Dispatcher(beads::Command),
    /// The same as `session close`
    Close {
        /// A session's id, or the start of it
        id: String,
    },
    #[command(flatten)]
    Outputs(outputs::Command),
    #[command(flatten)]
    Setup(setup::Command),
    /// Set a row from a script or another agent
    Report(report::Args),
    /// Wait until a session stops working, and print its state
    ///
    /// Exits with 0 if its turn finished or none was running, with 1 otherwise, and with 124 at the timeout.
    Wait(wait::Args),
    /// Run the watcher, which pushes changes to tmux, SwiftBar and the widget
    Watch(watch::Args),
    /// Connect a tmux server
    #[command(subcommand)]
    Tmux(tmux::Command),
    /// Show the menu in a Linux desktop's tray
    Tray,
    /// Show made-up sessions on every output, in a scratch home
    Demo,
    /// Play a recording through the real decoders, and print each change of state
    Replay(replay::Args),
    /// Take one event from an agent on standard input; silent, and always succeeds
    Hook {
        #[arg(help = agents::names_in_words())]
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
    let matches = Cli::command().try_get_matches().unwrap_or_else(|_| refuse());
    let Cli { command, status } = Cli::from_arg_matches(&matches)?;
    let command = command.unwrap_or(Command::Status(status));
    let is_dry_run = matches!(&command, Command::Setup(command) if command.is_dry_run())
        || matches!(&command, Command::Machine { command: Some(command) } if command.is_dry_run());
    let home = &if is_dry_run { Home::read_only() } else { Home::from_env() }?;
    if matches!(command, Command::Outputs(_) | Command::Watch(_)) {
        upgrade::templates(home);
    }
    let leaves_state_alone = is_dry_run
        || matches!(command, Command::Setup(_) | Command::Watch(_) | Command::Demo | Command::Replay(_));
    let outcome = dispatch(home, command).inspect_err(|error| tell_if_clicked(home, error));
    if !leaves_state_alone {
        privacy::apply(home).unwrap_or_else(|error| crate::system::log::note(home, error));
    }
    outcome
}

/// Prints the help, or what is wrong with the arguments.
fn refuse() -> ! {
    let home = Home::read_only().ok();
    let mut command = help::with_headings(Cli::command(), home.as_ref().is_some_and(help::uses_dispatcher));
    let error = command.clone().try_get_matches().err();
    let error = match (home.as_ref().and_then(upgrade::old_command), error) {
        (None, Some(error)) => error,
        (message, _) => command.error(ErrorKind::InvalidSubcommand, message.unwrap_or_default()),
    };
    if let Some(home) = home.filter(|_| error.use_stderr()) {
        tell_if_clicked(
            &home,
            &anyhow::anyhow!("{}", error.to_string().split("\n\n").next().unwrap_or_default()),
        );
    }
    error.exit()
}

/// A click in the menu has no terminal to show a failure in. A plugin runs the commands that only read, and would
/// raise an alert every few seconds.
fn tell_if_clicked(home: &Home, error: &anyhow::Error) {
    let polled = ["render", "status", "ls", "show", "log", "stats", "wait", "report"];
    let is_polled = |word: &str| word.starts_with('-') || polled.contains(&word);
    if std::env::args_os().nth(1).is_some_and(|command| !is_polled(&command.to_string_lossy())) {
        actions::tell_failure(home, error);
    }
}

fn dispatch(home: &Home, command: Command) -> Result<ExitCode> {
    match command {
        Command::Status(args) => status::run(home, args)?,
        Command::History(command) => history::run(home, command)?,
        Command::Wait(args) => return wait::run(home, args),
        Command::Usage(args) => usage::run(home, args)?,
        Command::Open(command) => open::run(home, command)?,
        Command::Answers(command) => answers::run(home, command)?,
        Command::Session(command) => session::run(home, command)?,
        Command::Close { id } => session::run(home, session::Command::Close { id })?,
        Command::Folder { command } => folder::run(home, command.unwrap_or(folder::Command::List))?,
        Command::Machine { command } => {
            machine::run(home, command.unwrap_or(machine::Command::List { json: false }))?
        }
        Command::Link { once } => machine::link(home, once)?,
        Command::Alerts(command) => alerts::run(home, command)?,
        Command::Dispatcher(command) => beads::run(home, command)?,
        Command::Outputs(command) => return outputs::run(home, command),
        Command::Setup(command) => return setup::run(home, command, Cli::command),
        Command::Report(args) => report::run(home, args)?,
        Command::Watch(args) => watch::run(home, args)?,
        Command::Tmux(command) => tmux::run(home, command)?,
        Command::Tray => tray::run(home)?,
        Command::Demo => demo::run()?,
        Command::Replay(args) => replay::run(args)?,
        Command::Hook { agent } => hook::run(&[agent.into()]),
    }
    Ok(ExitCode::SUCCESS)
}
