//! Going to a session, and keeping the list tidy.

pub mod looking;
mod pane;
pub mod tidy;

pub use looking::{is_in_view, tmux_hooks};
pub use tidy::Choices;
