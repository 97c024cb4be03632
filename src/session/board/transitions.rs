//! Records each change of state, prompt and answer, so that none is lost between two looks at the board.

use crate::session::model::Turn;
use crate::session::{Millis, Note, NoteKind, Noted, Session, Signal, State};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Happened {
    /// A copy of a session at each change of state, with its time.
    pub changes: Vec<(Millis, Session)>,
    pub notes: Vec<Noted>,
}

impl Happened {
    pub fn append(&mut self, mut later: Self) {
        self.changes.append(&mut later.changes);
        self.notes.append(&mut later.notes);
    }

    pub(super) fn record(&mut self, before: Before, session: &mut Session) {
        let news = session.notes.iter().map(Note::without_call).filter(|note| !before.notes.contains(note));
        self.notes.extend(news.map(|note| Noted { r#ref: session.key.to_string(), note }));
        // Only a dialog's note is needed again, to match its answer.
        session.notes.retain(|note| note.kind != NoteKind::Prompt);
        self.changes.extend(before.transitions(session));
    }
}

/// What is needed of a session before a step, to tell afterwards what has happened.
pub(super) struct Before {
    state: State,
    /// The label of the request on screen.
    request: Option<String>,
    /// A finished turn that has not shown as `done`, and may be overtaken by the next prompt.
    result: Option<Session>,
    notes: Vec<Note>,
}

impl Before {
    pub fn of(session: &Session, signals: &[Signal]) -> Self {
        let is_typed = |signal: &Signal| matches!(signal, Signal::Prompted { text: Some(_) });
        let is_prompted = signals.iter().any(|signal| match signal {
            Signal::Echo(signal) => is_typed(signal),
            signal => is_typed(signal),
        });
        let has_result = session.state == State::Working
            && session.evidence.turn == Turn::Finished
            && session.subagents.is_empty()
            && !session.ongoing().workflow
            && (is_prompted || session.evidence.next_is_queued);
        let result = || Session { state: State::Done, since: session.evidence.turn_at, ..session.clone() };
        Self {
            state: session.state,
            request: request(session).cloned(),
            result: has_result.then(result),
            notes: session.notes.iter().map(Note::without_call).collect(),
        }
    }

    /// Each with its time.
    fn transitions(self, session: &Session) -> impl Iterator<Item = (Millis, Session)> {
        let now = session.evidence.clock;
        let overtaken = self.result.filter(|_| session.is_in_turn());
        let is_next_request = self.request.zip(request(session)).is_some_and(|(old, new)| old != *new);
        let has_changed = session.state != self.state || overtaken.is_some() || is_next_request;
        let current = has_changed.then(|| (now, Session { since: now, ..session.clone() }));
        overtaken.map(|result| (result.since, result)).into_iter().chain(current)
    }
}

fn request(session: &Session) -> Option<&String> {
    Some(&session.asks.first()?.call.label).filter(|label| !label.is_empty() && session.state.needs_you())
}
