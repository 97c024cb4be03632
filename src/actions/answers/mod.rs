//! Answering a dialog, or replying, from outside the terminal. The agent goes on showing its dialog, and takes
//! whichever answer comes first.

mod give;
mod pending;
mod reply;
mod wait;

pub use give::{answer, find};
pub use pending::OFF;
pub use reply::{ensure_can_reply, open_inbox, reply};
pub use wait::offer;
