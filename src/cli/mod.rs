//! The command line: arguments and printing.

mod alerts;
mod answers;
mod demo;
mod help;
mod history;
mod hook;
mod machine;
mod outputs;
pub mod replay;
mod report;
mod sessions;
mod setup;
mod status;
mod statusline;
mod tmux;
mod usage;
mod wait;
mod watch;

use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use sessions::{beads, filing, folder, open, session};

use crate::store::Home;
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
    #[command(visible_aliases = ["ls", "list"])]
    Status(status::Args),
    #[command(flatten)]
    History(history::Command),
    /// Show plan limits
    Usage(usage::Args),
    #[command(flatten)]
    Open(open::Command),
    #[command(flatten)]
    Answers(answers::Command),
    /// Mark seen, close, rename, hide or pin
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
    Dispatcher(beads::Group),
    #[command(flatten)]
    Ungrouped(Ungrouped),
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

/// The first release's spellings of commands that are now in groups.
#[derive(Subcommand)]
enum Ungrouped {
    #[command(flatten)]
    Session(session::Command),
    #[command(flatten)]
    Alerts(alerts::Command),
    #[command(flatten)]
    Dispatcher(beads::Command),
    /// The same as `folder put`
    File(filing::Put),
    /// The same as `folder take`
    Unfile(filing::Target),
    /// The same as `folder order`
    Move(filing::Order),
    /// The same as `folder group`
    Group(filing::Group),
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
    let matches = help::with_headings(Cli::command()).try_get_matches().unwrap_or_else(|error| {
        if let (true, Ok(home)) = (error.use_stderr(), Home::from_env()) {
            tell_if_clicked(
                &home,
                &anyhow::anyhow!("{}", error.to_string().split("\n\n").next().unwrap_or_default()),
            );
        }
        error.exit()
    });
    let Cli { command, status } = Cli::from_arg_matches(&matches)?;
    let home = &Home::from_env()?;

    dispatch(home, command.unwrap_or(Command::Status(status)))
        .inspect_err(|error| tell_if_clicked(home, error))
}

/// A click in the menu has no terminal to show a failure in. A plugin runs the commands that only read, and would
/// raise an alert every few seconds.
fn tell_if_clicked(home: &Home, error: &anyhow::Error) {
    let polled = ["render", "status", "ls", "list", "show", "log", "stats", "wait", "report"];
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
        Command::Session(command) | Command::Ungrouped(Ungrouped::Session(command)) => {
            session::run(home, command)?
        }
        Command::Folder { command } => folder::run(home, command.unwrap_or(folder::Command::List))?,
        Command::Machine { command } => {
            machine::run(home, command.unwrap_or(machine::Command::List { json: false }))?
        }
        Command::Link { once } => machine::link(home, once)?,
        Command::Alerts(command) | Command::Ungrouped(Ungrouped::Alerts(command)) => {
            alerts::run(home, command)?
        }
        Command::Dispatcher(command) => beads::run_group(home, command)?,
        Command::Ungrouped(Ungrouped::Dispatcher(command)) => beads::run(home, command)?,
        Command::Ungrouped(Ungrouped::File(args)) => filing::run(home, filing::Command::Put(args))?,
        Command::Ungrouped(Ungrouped::Unfile(args)) => filing::run(home, filing::Command::Take(args))?,
        Command::Ungrouped(Ungrouped::Move(args)) => filing::run(home, filing::Command::Order(args))?,
        Command::Ungrouped(Ungrouped::Group(args)) => filing::run(home, filing::Command::Group(args))?,
        Command::Outputs(command) => return outputs::run(home, command),
        Command::Setup(command) => return setup::run(home, command),
        Command::Report(args) => report::run(home, args)?,
        Command::Watch(args) => watch::run(home, args)?,
        Command::Tmux(command) => tmux::run(home, command)?,
        Command::Demo => demo::run()?,
        Command::Replay(args) => replay::run(args)?,
        Command::Hook { agent } => hook::run(&[agent.into()]),
    }
    Ok(ExitCode::SUCCESS)
}

const CLEAR_SCREEN: &str = "\x1b[H\x1b[2J";

/// Prints without panicking on a closed pipe, which `main` counts as success.
pub fn print(text: impl std::fmt::Display) -> Result<()> {
    use std::io::Write;
    let mut stdout = std::io::stdout().lock();
    stdout.write_all(text.to_string().as_bytes())?;
    Ok(stdout.flush()?)
}
