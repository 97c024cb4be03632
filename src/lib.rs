//! burgee has no public Rust API: this library serves its own program and the fuzzer.

mod actions;
mod agents;
mod alerts;
mod answers;
mod cli;
mod client;
mod config;
mod engine;
mod install;
mod remote;
mod render;
mod rows;
mod saved;
mod session;
mod snapshot;
mod store;
mod system;
mod tools;
mod usage;
mod view;
mod watcher;

pub use cli::main;

/// The modules that the crate in `fuzz/` calls.
#[cfg(feature = "internals")]
pub mod internals {
    macro_rules! export {
        ($($name:ident),*) => { $(pub mod $name { pub use crate::$name::*; })* };
    }
    export!(agents, cli, config, install, remote, render, session, snapshot, store, system, view);
}
