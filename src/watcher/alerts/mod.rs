//! Telling the user, once, when a session needs them or finishes. Deciding is pure, with time as an
//! argument; only [`deliver`] touches the machine.

mod channels;
mod click;
mod debounce;
mod decide;
pub mod deliver;
mod dispatch;
mod limits;
mod notice;
mod pace;
mod replay;
mod share;
mod task;

pub use debounce::Debounce;
pub use decide::{Decider, SentAlerts};
pub use notice::Notice;
pub use pace::Pace;
pub use replay::AlertReplay;
pub use share::{Here, Share};
pub(super) use task::run;
