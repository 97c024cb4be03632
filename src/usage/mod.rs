//! Usage that has to be fetched: Anthropic's endpoint and koryph's quota. Only `burgee usage` fetches, in a
//! process of its own; everything else reads what that has stored.

mod diagnose;
pub mod endpoint;
mod fetch;
pub mod quota;
mod request;
mod token;

pub use diagnose::diagnose;
pub use fetch::{Trigger, fetch, next_due, not_asked};
