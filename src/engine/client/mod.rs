//! How commands get the state: they ask the watcher, or subscribe to it. Without one they run the engine once.

mod ask;
mod follow;
mod once;
mod snapshot;
mod start;

pub use ask::{
    Envelope, MenuRequest, Request, Served, Silence, StatusLineRequest, Update, ask, await_closed,
    environment, ping, reconnect,
};
pub use follow::{Change, follow, follow_own};
pub use snapshot::{cached, refresh};
pub use start::{START_TAKES, ensure_running, remember_desktop, rescue_lock, start_rescue, starting_path};
