//! The real binary, in a throwaway home.

mod actions;
mod alerts;
mod core;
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
