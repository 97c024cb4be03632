//! Telling the user, once, when a session needs them or finishes. Deciding is pure, with time as an
//! argument; only [`deliver`] touches the machine.

mod debounce;
mod decide;
pub mod deliver;
mod limits;
mod notice;
mod pace;
mod replay;
mod share;

pub use debounce::Debounce;
pub use decide::{Decider, SentAlerts};
pub use notice::Notice;
pub use pace::Pace;
pub use replay::AlertReplay;
pub use share::{Here, Share};
