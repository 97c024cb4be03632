//! Ends that nobody asked for.

use super::model::Ending;
use super::{Failure, Millis, Session, State};

const DIED: &str = "died";
/// An end this soon after `burgee close` is the answer to it.
const CLOSING_TAKES: Millis = 60_000;

impl Session {
    /// Its process is gone without a word.
    pub(super) fn lose(&mut self, at: Millis) {
        let doing = match self.state {
            State::Working | State::Compacting => Some("while working"),
            State::Permission | State::Question => Some("while waiting for you"),
            _ => None,
        };
        let is_asked = self.was_asked_to_end(at);
        self.end(if is_asked { Ending::Closed } else { Ending::Lost });
        // A dispatcher tells of its own workers.
        let is_news = !is_asked && self.facts.hung_up != Some(true) && self.used && self.facts.bead.is_none();
        if let Some(doing) = doing.filter(|_| is_news) {
            self.failure = Some(Failure { kind: DIED.into(), message: Some(format!("{DIED} {doing}")) });
        }
    }

    fn was_asked_to_end(&self, at: Millis) -> bool {
        self.facts.asked_to_end_at.is_some_and(|asked| (0..CLOSING_TAKES).contains(&(at - asked)))
    }

    /// It was killed or crashed in mid-turn, and has been neither seen nor resumed since.
    pub fn has_died(&self) -> bool {
        !self.is_live() && self.failure.as_ref().is_some_and(|failure| failure.kind == DIED)
    }

    /// Its process vanished, in a turn or between two.
    pub fn is_lost(&self) -> bool {
        self.evidence.ending == Some(Ending::Lost)
    }

    /// A signal that was not burgee's ended it, as one does when the machine shuts down.
    pub fn was_terminated(&self) -> bool {
        !self.is_live() && self.facts.signalled == Some(true) && !self.was_asked_to_end(self.since)
    }
}
