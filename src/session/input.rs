//! What a dialog asks to approve, as lines that a person can check.

use serde::{Deserialize, Serialize};

use super::{Ask, Event, Session, Signal, State};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Input {
    /// The tool's name, then its fields. Only a value's own lines start with `>`, `+`, `-` or a space.
    pub lines: Vec<String>,
    /// Set when the lines are not all that would run.
    pub flaw: Option<Flaw>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Flaw {
    Redacted,
    TooLong,
    HiddenCharacters,
}

impl Input {
    /// Keeps the gravest.
    pub fn note(&mut self, flaw: Flaw) {
        self.flaw = self.flaw.max(Some(flaw));
    }
}

impl Flaw {
    pub fn in_words(self) -> &'static str {
        match self {
            Self::Redacted => "part of its input looks like a secret, and is not shown",
            Self::TooLong => "its input is too long to show whole",
            Self::HiddenCharacters => "its input has hidden characters",
        }
    }
}

impl Session {
    /// Why a dialog's request may be denied but not allowed.
    pub fn objection(&self, ask: &Ask) -> Option<&'static str> {
        if !ask.request.as_ref().is_some_and(|request| request.can_allow) {
            Some(
                ask.input
                    .as_ref()
                    .and_then(|input| input.flaw)
                    .map_or("its input cannot be read", Flaw::in_words),
            )
        } else if self.asks.len() > 1 || self.state != State::Permission {
            Some("more than one prompt is pending in that session")
        } else {
            None
        }
    }
}

impl Event {
    /// For an event whose payload was not read whole.
    pub fn mark_input_cut(&mut self) {
        for signal in &mut self.signals {
            if let Signal::Asked(ask) | Signal::Requested(ask) = signal {
                ask.input.iter_mut().for_each(|input| input.note(Flaw::TooLong));
            }
        }
    }
}
