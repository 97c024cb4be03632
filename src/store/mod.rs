//! Where burgee keeps things, and how it writes them so that a crash leaves every file whole.

pub mod atomic;
mod create;
pub mod document;
mod holder;
mod home;
pub mod lock;
pub mod log;
mod owner;
pub mod spool;
mod versioned;
pub mod watcher_lock;

pub use create::{create_private_dir, give_to_user, open_private, user_behind_root};
pub use document::Document;
pub use home::Home;
