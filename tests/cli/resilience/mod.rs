//! The watcher is never silently wrong.

mod config_saves;
mod forgetting;
mod privacy;
mod stalls;
mod upkeep;
