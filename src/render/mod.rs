//! Templates over the view, with one escape rule for each host.

mod adapter;
pub mod cells;
pub mod check;
mod conky;
mod context;
pub mod fault;
pub mod fold;
pub mod format;
mod helpers;
mod history;
mod host;
mod html;
mod layout;
pub mod library;
mod link;
pub mod preview;
pub mod reference;
mod refusals;
mod renderer;
mod segments;
mod stage;
mod style;
mod swiftbar;
#[cfg(test)]
mod tests;
pub mod theme;
pub mod tray;

pub use context::{Scene, StatusLine};
pub use refusals::{style_files, style_stamp};
pub use renderer::{Rendered, Renderer};
