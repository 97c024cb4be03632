//! The watcher: one thread, on which a loop feeds the engine, and a task keeps each output current.

pub mod alerts;
mod context;
mod event_loop;
mod file_watch;
mod files;
mod git;
mod headroom;
mod instance;
mod journal;
mod machines;
mod publisher;
pub mod rescue;
mod schedule;
mod seen;
mod server;
mod swiftbar;
mod tasks;
mod tmux;
mod triggers;
mod upkeep;
pub mod usage;
mod values;
mod widgets;

use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result};
pub use event_loop::Ending;
use event_loop::EventLoop;
use instance::Instance;
pub use instance::stop;

use crate::agents;
use crate::engine::client;
pub use crate::engine::client::{ensure_running, follow};
use crate::system::log::{self, Incident};
use crate::system::{Home, children, lock};
use crate::tools::program;

const LOCK_PATIENCE: Duration = Duration::from_millis(50);

/// Runs until it is told to stop.
pub fn run(home: &Home, detached: bool) -> Result<Ending> {
    tasks::block_on(async {
        // First, so that no signal is missed.
        let signals = event_loop::Signals::listen(!detached)?;
        let Some(instance) = Instance::claim(home, detached)? else { return Ok(Ending::Superfluous) };
        prepare(home).context("cannot start the watcher's guard")?;
        EventLoop::new(home, instance, signals, detached).run().await
    })?
}

fn prepare(home: &Home) -> std::io::Result<()> {
    let logged_in = home.clone();
    std::panic::set_hook(Box::new(move |panic| {
        log::count(&logged_in, Incident::Panic, format_args!("watcher: {panic}"))
    }));
    lock::limit_patience(LOCK_PATIENCE);
    _ = program::remember_helpers(home, agents::commands());
    _ = client::remember_desktop(home);
    children::start_guard(Command::new(std::env::current_exe()?).args(["watch", "--after-crash"]))
}
