//! Takes notes of prompts and dialogs, and works out how each dialog was answered.

use super::{AskKind, Millis, Note, NoteKind, Session, Setback, Signal, Via};

/// The latest dialogs are kept, since an answer can be reported after its dialog has closed.
const MAX_NOTES: usize = 8;

impl Session {
    /// Runs before the signals are recorded, while a dialog that they close is still open.
    pub(super) fn note_signals(&mut self, signals: &[Signal], via: Via, at: Millis) {
        let is_unhooked = via != Via::Hook && self.evidence.hooked_at.is_none_or(|hooked_at| at < hooked_at);
        let prompt = signals.iter().find_map(|signal| match signal {
            Signal::Prompted { text } => text.clone(),
            Signal::Facts(facts) if via == Via::Hook => facts.last_prompt.clone(),
            Signal::Echo(echo) if is_unhooked => match &**echo {
                Signal::Prompted { text } => text.clone(),
                _ => None,
            },
            _ => None,
        });
        self.notes.extend(prompt.map(|text| Note { at, kind: NoteKind::Prompt, text, call: None }));

        let ends_turn = |signal: &Signal| {
            matches!(
                signal,
                Signal::Interrupted | Signal::Finished { .. } | Signal::Stopped | Signal::Failed(_)
            )
        };
        let goes_on = !signals.iter().any(ends_turn);
        for signal in signals {
            if let Signal::Decided { label, allowed } = signal {
                let is_meant = |note: &&mut Note| note.kind != NoteKind::Prompt && note.text == *label;
                self.notes.iter_mut().rev().find(is_meant).into_iter().for_each(|note| note.decide(*allowed));
            }
            for note in self.notes.iter_mut().filter(|note| note.at <= at) {
                let Some(asked) = &note.call else { continue };
                let is_open = || self.asks.iter().any(|ask| ask.call.is(asked));
                match signal {
                    // A transcript has a result for a refused call too.
                    Signal::CallEnded(call) if via == Via::Hook && asked.is(call) => note.decide(true),
                    Signal::CallsEnded { actor: None } if goes_on && asked.actor.is_none() => {
                        note.decide(false)
                    }
                    Signal::Setback(Some(Setback::Refused)) | Signal::Interrupted if is_open() => {
                        note.decide(false)
                    }
                    _ if ends_turn(signal) && asked.actor.is_none() => note.call = None,
                    _ => {}
                }
            }
        }
    }

    pub(super) fn note_dialogs(&mut self) {
        for ask in
            self.asks.iter().filter(|ask| ask.kind == AskKind::Permission && !ask.call.label.is_empty())
        {
            let text = &ask.call.label;
            if !self.notes.iter().any(|note| note.at == ask.at && note.text == *text) {
                let call = Some(ask.call.clone());
                self.notes.push(Note { at: ask.at, kind: NoteKind::Asked, text: text.clone(), call });
            }
        }
        self.notes.drain(..self.notes.len().saturating_sub(MAX_NOTES.max(self.asks.len())));
    }
}
