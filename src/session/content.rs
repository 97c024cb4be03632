//! How a reply and a dialog's input are kept on a session, and taken out of an event.

use super::input::Flaw;
use super::reply::Reply;
use super::{Ask, AskKind, Event, Millis, Request, Session, Signal, State};

impl Session {
    /// A prompt gives `None`. Transcripts trail the hooks, so the later of the two counts.
    pub(super) fn set_reply(&mut self, reply: Option<Reply>, at: Millis) {
        // The clock is earlier only after it has been set back.
        if at >= self.evidence.reply_at.min(self.evidence.clock) {
            (self.reply, self.evidence.reply_at) = (reply, at);
        }
    }

    /// No source says how far back it has gone, and the first prompt is the likeliest to be left.
    pub(super) fn take_back(&mut self, at: Millis) {
        if at >= self.evidence.reply_at && self.facts.first_prompt.is_some() {
            self.facts.last_prompt.clone_from(&self.facts.first_prompt);
        }
        self.set_reply(None, at);
    }

    /// A dialog's request as it stands now, without its input.
    pub fn request_for(&self, ask: &Ask) -> Option<Request> {
        let stored = ask.request.as_deref()?;
        let objection = if ask.kind == AskKind::Question {
            Some("it is a question")
        } else if !stored.can_allow || ask.input.is_none() {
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
    pub fn has_reply(&self) -> bool {
        self.signals.iter().any(|signal| matches!(signal, Signal::Replied(_)))
    }

    pub fn drop_reply(&mut self) {
        self.signals.retain(|signal| !matches!(signal, Signal::Replied(_)));
    }

    /// For an event whose payload was not read whole.
    pub fn mark_input_cut(&mut self) {
        for signal in &mut self.signals {
            if let Signal::Asked(ask) | Signal::Requested(ask) = signal {
                ask.input.iter_mut().for_each(|input| input.note(Flaw::TooLong));
            }
        }
    }
}
