//! The real binary, in a throwaway home.

mod actions;
mod alerts;
mod circles;
mod core;
#[cfg(all(target_os = "linux", not(feature = "darwin-rules")))]
mod desktop;
mod fleet;
mod harness;
mod history;
mod install;
mod layers;
mod machines;
mod reading;
mod release;
mod render;
mod resilience;
mod totals;
mod usage;
