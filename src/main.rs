// The fuzzer brings its own `main`.
#![cfg_attr(feature = "fuzz", no_main, allow(dead_code, unused_imports))]

mod actions;
mod alerts;
mod answers;
mod cli;
mod config;
mod fleet;
#[cfg(feature = "fuzz")]
#[path = "../fuzz/targets.rs"]
mod fuzz;
mod install;
mod render;
mod session;
mod sources;
mod store;
mod system;
mod usage;
mod view;
mod watcher;

use std::io;
use std::process::ExitCode;

fn main() -> ExitCode {
    // These two run on every event of every agent and must exit 0, so they bypass the argument parser.
    let args: Vec<_> = std::env::args_os().skip(1).collect();
    match args.first().and_then(|command| command.to_str()) {
        Some("hook") => cli::hook::run(&args[1..]),
        Some("statusline") => cli::statusline::run(&args[1..]),
        _ => return cli::run().unwrap_or_else(|error| report(&error)),
    }
    ExitCode::SUCCESS
}

fn report(error: &anyhow::Error) -> ExitCode {
    let closed_pipe = |error: &io::Error| error.kind() == io::ErrorKind::BrokenPipe;
    if error.downcast_ref().is_some_and(closed_pipe) {
        return ExitCode::SUCCESS;
    }
    _ = io::Write::write_all(&mut io::stderr(), format!("burgee: {error:#}\n").as_bytes());
    ExitCode::FAILURE
}
