//! Telling the user, once, when a session needs them or finishes. Deciding is pure, with time as an
//! argument; only [`deliver`] touches the machine.

mod burst;
mod choices;
mod decide;
pub mod deliver;
mod limits;
mod notice;
mod rehearsal;
pub mod sound;

use burst::Ringer;
pub use choices::{Choices, Quiet};
pub use decide::{Decider, Told};
pub use notice::{Alert, Kind, Notice};
pub use rehearsal::Rehearsal;
