//! The commands about outputs, their templates and the config.

mod config;
mod looks;
mod render;
mod template;

use std::process::ExitCode;

use anyhow::Result;
use clap::Args as _;

use crate::store::Home;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print one output now
    Render(render::Args),
    Statusline(StatusLine),
    /// List, copy, check and preview the templates
    #[command(subcommand)]
    Template(template::Command),
    /// Show or change the settings
    Config(config::Args),
}

/// Print Claude Code's status line, from its JSON on standard input
#[derive(clap::Args)]
pub struct StatusLine {
    /// Also show what this shell command prints for the same input
    #[arg(long, value_name = "COMMAND")]
    wrap: Option<String>,
}

pub fn status_line_help() -> String {
    StatusLine::augment_args(clap::Command::new("burgee statusline")).render_help().to_string()
}

pub fn run(home: &Home, command: Command) -> Result<ExitCode> {
    match command {
        Command::Render(args) => render::run(home, args),
        Command::Statusline(_) => unreachable!("main runs the status line before parsing arguments"),
        Command::Template(command) => template::run(home, command),
        Command::Config(args) => config::run(home, args),
    }
}
