//! The commands about outputs, their templates and the config.

mod browser;
mod config;
mod looks;
mod render;
mod template;

use std::process::ExitCode;

use anyhow::Result;

use crate::system::Home;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print one output now
    Render(render::Args),
    Statusline(super::statusline::Args),
    /// List, copy, check and preview the templates
    #[command(subcommand)]
    Template(template::Command),
    /// Show or change the settings
    Config(config::Args),
}

pub fn run(home: &Home, command: Command) -> Result<ExitCode> {
    match command {
        Command::Render(args) => render::run(home, args),
        Command::Statusline(_) => unreachable!("main runs the status line before parsing arguments"),
        Command::Template(command) => template::run(home, command),
        Command::Config(args) => config::run(home, args),
    }
}
