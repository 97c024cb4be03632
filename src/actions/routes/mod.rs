//! The command lines that focus or open each terminal and editor. Choosing them is pure, so the macOS
//! ones are tested anywhere.

mod focus;
mod open;
pub mod scripts;
mod step;
#[cfg(test)]
mod tests;

pub use focus::{Focus, conversation, focus, in_multiplexer, other_window};
pub use open::{default_terminal, in_login_shell, open};
pub use step::{Os, Step, marker};
