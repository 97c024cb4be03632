//! The watcher, as other processes deal with it: asking it, starting it, and getting help when it is silent.

mod ask;
mod start;

pub use ask::{
    Envelope, Request, Served, Silence, StatusLineRequest, ask, environment, ping, reconnect, send,
};
pub use start::{START_TAKES, ensure_running, remember_desktop, rescue_lock, start_rescue, starting_path};
