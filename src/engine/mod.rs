//! Working out the state: the sources read, and the pure engine reduces what they find.

pub mod client;
mod core;
mod refresh;
mod replay;
pub mod sources;
mod transitions;

pub use core::{Engine, Input, Publication};

pub use refresh::Refresher;
pub use replay::Replay;
pub use sources::SaveOutcome;
pub use transitions::Batch;
