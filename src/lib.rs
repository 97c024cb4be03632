//! burgee has no public Rust API: this library serves its own program and the fuzzer.

mod actions;
mod agents;
mod cli;
mod config;
mod engine;
mod install;
mod remote;
mod render;
mod session;
mod store;
mod system;
mod tools;
mod view;
mod watcher;

pub use cli::main;

/// The modules that the crate in `fuzz/` calls.
#[cfg(feature = "internals")]
pub mod internals {
    macro_rules! export {
        ($($name:ident),*) => { $(pub mod $name { pub use crate::$name::*; })* };
    }
    export!(agents, cli, config, install, remote, render, engine, session, system, view);
}
