//! `burgee tmux setup`: what the plugin and the line in tmux.conf run.

use anyhow::{Context, Result};

use crate::system::Home;
use crate::tools::{program, tmux};
use crate::{agents, install, watcher};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Add the counts, the window marks and two keys to the tmux server that runs this
    Setup,
}

pub fn run(home: &Home, Command::Setup: Command) -> Result<()> {
    let variable = std::env::var("TMUX").unwrap_or_default();
    let (socket, _) = tmux::parse_variable(&variable)
        .context("this is not running in tmux; put `run-shell 'burgee tmux setup'` in tmux.conf")?;
    _ = program::remember_helpers(home, agents::commands());
    // Under run-shell, standard output would cover the pane at every reload.
    let notes = install::tmux::connect(home, &socket);
    watcher::ensure_running(home);
    notes?.iter().for_each(|note| eprintln!("burgee: {note}"));
    Ok(())
}
