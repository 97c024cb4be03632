//! What a dialog asks to approve, as lines that a person can check.

use serde::{Deserialize, Serialize};

use super::{Ask, AskKind, Event, Request, Session, Signal, State};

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
    /// A dialog's request as it stands now, without its input.
    pub fn request_for(&self, ask: &Ask) -> Option<Request> {
        let stored = ask.request.as_deref()?;
        let objection = if ask.kind == AskKind::Question {
            Some("it is a question")
        } else if !stored.can_allow {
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
        };
        Some(Request {
            can_allow: objection.is_none(),
            objection: objection.map(Into::into),
            always: stored.always.clone().filter(|_| objection.is_none()),
            questions: ask.call.questions.clone(),
            ..stored.clone()
        })
    }

    /// Why it cannot be sent a reply now.
    pub fn reply_objection(&self) -> Option<&'static str> {
        let is_hidden = self.facts.out_of_sight == Some(true)
            || (self.facts.job.is_some() && self.facts.terminal.is_none());
        Some(match self.state {
            State::Ended => "it has ended",
            State::Permission | State::Question => "it waits for an answer to a dialog",
            State::Working | State::Compacting => "it is working; `burgee wait` returns when it stops",
            _ if self.facts.suspended == Some(true) => "it is suspended",
            _ if is_hidden || self.is_unattended() => "no terminal shows it",
            _ if self.inbox().is_none() || self.hooked_at().is_none() => {
                "it takes prompts only in its terminal"
            }
            _ => return None,
        })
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
