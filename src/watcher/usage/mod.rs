//! Usage that has to be fetched: Anthropic's endpoint and koryph's quota. Only `burgee usage` fetches, in a
//! process of its own; everything else reads what that has stored.

mod diagnose;
mod endpoint;
mod fetch;
mod quota;
mod task;

pub use diagnose::diagnose;
pub use fetch::{Trigger, fetch, next_due, not_asked};
pub(super) use task::run;
