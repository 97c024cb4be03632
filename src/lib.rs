//! burgee has no public Rust API: this library serves its own program and the fuzzer.

mod actions;
mod agents;
mod alerts;
mod answers;
mod cli;
mod config;
#[cfg(feature = "fuzz")]
#[path = "../fuzz/targets.rs"]
mod fuzz;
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
