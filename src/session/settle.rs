//! Works out the one state that a session's evidence supports, and when that could change unprompted.
//!
//! The first of these decides: an ending; a state given outright; a dialog that a hook described; a wait in
//! the registry; compaction; a running turn; a failed turn; background subagents; a finished turn.

use super::model::{Status, Turn};
use super::{Level, Millis, Session, State};

/// Local commands such as /rename make the registry busy for up to 400 ms.
const BUSY_BLIP: Millis = 600;
/// A turn that the registry has not confirmed by now never started: another hook refused the prompt.
const TURN_CONFIRMED_WITHIN: Millis = 5000;
/// A permission request for which the registry shows no dialog by now was answered without one.
const DIALOG_CONFIRMED_WITHIN: Millis = 1500;
/// Another hook can answer a request this long before ours reports it.
const REQUEST_LAG: Millis = 1000;

/// Brings `state` and `since` up to date, and returns the time of the next follow-up.
pub(super) fn settle(session: &mut Session) -> Option<Millis> {
    let mut deadlines = Deadlines { now: session.evidence.clock, next: None };
    if let Some(status) = session.evidence.status {
        reconcile(session, status, &mut deadlines);
    }
    session.evidence.hold_until.take_if(|until| deadlines.has_passed(*until));
    let state = supported_state(session);
    let held = session.evidence.hold_until.is_some() && session.state.is_mid_turn() && !state.is_mid_turn();
    if state != session.state && !held {
        session.state = state;
        session.since = deadlines.now;
    }
    deadlines.next
}

/// Where the registry and the other sources disagree for long enough, the registry is right.
fn reconcile(session: &mut Session, status: Status, deadlines: &mut Deadlines) {
    let turn_at = session.evidence.turn_at;
    let running = session.evidence.turn == Turn::Running;
    match status.level {
        Level::Busy => {
            let unexplained = !running && !session.evidence.compacting && status.at > turn_at;
            if unexplained && (session.state.is_mid_turn() || deadlines.has_passed(status.at + BUSY_BLIP)) {
                session.run(status.at);
            }
        }
        Level::Idle if running && deadlines.has_passed(turn_at + TURN_CONFIRMED_WITHIN) => {
            session.fall_quiet(turn_at);
        }
        Level::Idle => {}
        Level::Waiting(_) => return,
    }
    // A subagent's request may get no dialog, and the main agent's may have closed before we heard of it.
    session.asks.retain(|ask| {
        let overtaken = status.mid_turn && status.level == Level::Busy && ask.at < status.at + REQUEST_LAG;
        !((ask.call.actor.is_some() || overtaken) && deadlines.has_passed(ask.at + DIALOG_CONFIRMED_WITHIN))
    });
}

fn supported_state(session: &Session) -> State {
    let evidence = &session.evidence;
    let running = evidence.turn == Turn::Running;
    let level = evidence.status.map(|status| status.level);
    if evidence.ending.is_some() {
        return State::Ended;
    }
    if let Some(state) = evidence.given {
        return state;
    }
    if let Some(ask) = session.asks.iter().find(|ask| !(ask.after_turn && running)) {
        return ask.kind.into();
    }
    if let Some(Level::Waiting(kind)) = level {
        return kind.into();
    }
    if evidence.compacting {
        return State::Compacting;
    }
    // The registry stays busy past the end of a turn while Stop hooks or background subagents run.
    let still_busy = level == Some(Level::Busy) && session.state.is_mid_turn();
    match evidence.turn {
        _ if running || still_busy => State::Working,
        Turn::Failed => State::Error,
        _ if !session.subagents.is_empty() && level != Some(Level::Idle) => State::Working,
        Turn::Finished => State::Done,
        Turn::Unknown | Turn::Running | Turn::Dismissed => State::Idle,
    }
}

struct Deadlines {
    now: Millis,
    next: Option<Millis>,
}

impl Deadlines {
    /// A deadline that is still ahead becomes the follow-up, if it is the earliest.
    fn has_passed(&mut self, deadline: Millis) -> bool {
        if deadline > self.now {
            self.next = Some(self.next.map_or(deadline, |next| next.min(deadline)));
        }
        deadline <= self.now
    }
}
