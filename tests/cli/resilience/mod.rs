//! The watcher is never silently wrong.

mod stalls;
mod upkeep;
