//! The pure core: what happened ([`Event`]), what is known ([`Board`]) and the step between them.
//! Nothing here does I/O, and time is always an argument.

mod answer;
mod board;
mod content;
mod context;
mod cost;
mod death;
mod event;
mod facts;
mod handover;
mod identity;
mod input;
pub mod limits;
mod model;
mod note;
mod note_taking;
mod progress;
pub mod redact;
mod reduce;
mod reply;
pub mod rows;
mod screen;
mod settle;
mod spending;
mod state;
pub mod text;
mod transitions;
mod visible;

pub use answer::{Choice, Inbox, Question, Request, Route, Terms, Verdict, check_text};
pub use board::{Board, Happened, LOST_FOR, MAX_LIVE, Problem};
pub use context::Context;
pub use event::{
    Ask, AskKind, Call, Event, Failure, Level, Ongoing, Setback, Sight, Signal, Subagent, Trigger, Via,
};
pub use facts::{Bead, Facts, Git, Pane, Process, PullRequest, Teammate, Terminal, Window};
pub use identity::{Key, SessionId};
pub use input::{Flaw, Input};
pub use model::Session;
pub use note::{Note, NoteKind, Noted};
pub use progress::{PlanChange, Schedule, Step, StepStatus};
pub use reply::Reply;
pub use state::State;

/// Milliseconds since the Unix epoch.
pub type Millis = i64;

pub fn seconds(time: Millis) -> i64 {
    time.div_euclid(1000)
}

/// Keeps stored records small: a field at its default is left out.
pub fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
