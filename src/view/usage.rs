//! Builds the view's plan limits.

mod build;
mod merge;

pub use build::{next_change, own};
pub(super) use merge::merged;
pub use merge::of;

pub use crate::session::rows::usage::*;
