//! The watcher is never silently wrong.

mod children;
mod config_saves;
pub mod exactly_once;
mod forgetting;
mod privacy;
mod stalls;
mod upkeep;
