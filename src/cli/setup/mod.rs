use anyhow::Result;

use crate::store::Home;

#[derive(clap::Subcommand)]
pub enum Command {}

pub fn run(_home: &Home, command: Command) -> Result<std::process::ExitCode> {
    match command {}
}
