//! Works out the one state that a session's evidence supports, and when that could change unprompted.
//!
//! The first of these decides: an ending; a state given outright; a dialog that a hook described; a wait in
//! the registry; compaction; a running turn; a failed turn; background subagents; a finished turn.
//! A suspended process is idle rather than working, and a helper is idle rather than done.
//! One that is out of sight ends rather than being idle.

use super::model::{Ending, Status, Turn};
use super::{Ask, AskKind, Call, Level, Millis, Session, State};

/// Local commands such as /rename make the registry busy for up to 400 ms.
const BUSY_BLIP: Millis = 600;
/// A turn that the registry has not confirmed by now never started: another hook refused the prompt.
const TURN_CONFIRMED_WITHIN: Millis = 5000;
/// A permission request for which the registry shows no dialog by now was answered without one.
const DIALOG_CONFIRMED_WITHIN: Millis = 1500;
/// A dialog of the user's own shows in the registry only once the turn is over, which is reported by now.
const TURN_END_LAG: Millis = 1000;
/// A permission prompt that a shared server reports is described by a hook within this.
const DESCRIBED_WITHIN: Millis = 400;
/// Another hook can answer a request this long before ours reports it.
const REQUEST_LAG: Millis = 1000;

/// Brings `state` and `since` up to date, and returns the time of the next follow-up.
pub(super) fn settle(session: &mut Session) -> Option<Millis> {
    let mut deadlines = Deadlines { now: session.evidence.clock, next: None };
    if let Some(status) = session.evidence.status {
        reconcile(session, status, &mut deadlines);
    }
    recognize_form(session, &mut deadlines);
    session.evidence.hold_until.take_if(|until| deadlines.has_passed(*until));
    let state = match supported_state(session) {
        State::Working | State::Compacting if session.facts.suspended == Some(true) => State::Idle,
        State::Done if session.is_helper() => State::Idle,
        State::Idle if session.facts.out_of_sight == Some(true) => {
            session.end(Ending::Closed);
            State::Ended
        }
        state => state,
    };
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
            let explained = running || session.evidence.compacting || is_kept_busy_by_team(session);
            let unexplained = !explained && status.at > turn_at;
            if unexplained && (session.state.is_mid_turn() || deadlines.has_passed(status.at + BUSY_BLIP)) {
                session.run(status.at);
                session.evidence.inferred = true;
            }
        }
        Level::Idle if running && deadlines.has_passed(turn_at + TURN_CONFIRMED_WITHIN) => {
            session.fall_quiet(turn_at);
        }
        Level::Idle => {}
        Level::Dialog => {
            let in_turn = running && session.evidence.narrated && !session.evidence.inferred;
            let began = status.at.max(turn_at);
            if in_turn && session.asks.is_empty() && deadlines.has_passed(began + TURN_END_LAG) {
                session.asks.push(Ask { at: began, ..Ask::new(AskKind::Question, Call::default()) });
            }
            return;
        }
        Level::Waiting(_) => return,
    }
    // A subagent's request may get no dialog, and the main agent's may have closed before we heard of it.
    session.asks.retain(|ask| {
        let overtaken = status.mid_turn && status.level == Level::Busy && ask.at < status.at + REQUEST_LAG;
        !((ask.call.actor.is_some() || overtaken) && deadlines.has_passed(ask.at + DIALOG_CONFIRMED_WITHIN))
    });
}

/// The registry counts a teammate in another process as work even while it is idle.
fn is_kept_busy_by_team(session: &Session) -> bool {
    session.evidence.ongoing.map_or(session.facts.leads_team.is_some(), |ongoing| ongoing.team)
}

/// A shared server reports an MCP tool's form as a wait for approval, but no permission hook fires for it.
fn recognize_form(session: &mut Session, deadlines: &mut Deadlines) {
    let is_heard = session.facts.shared_process == Some(true) && session.evidence.hooked_at.is_some();
    let undescribed = |ask: &&mut Ask| ask.kind == AskKind::Permission && ask.call.label.is_empty();
    for ask in session.asks.iter_mut().filter(undescribed).filter(|_| is_heard) {
        let latest_call = session.calls.iter().rfind(|call| call.actor == ask.call.actor);
        if latest_call.is_some_and(|call| call.tool.starts_with("mcp__"))
            && deadlines.has_passed(ask.at + DESCRIBED_WITHIN)
        {
            ask.kind = AskKind::Question;
        }
    }
}

fn supported_state(session: &Session) -> State {
    let evidence = &session.evidence;
    let running = evidence.turn == Turn::Running;
    let level = session.level();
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
    let still_busy =
        level == Some(Level::Busy) && session.state.is_mid_turn() && !is_kept_busy_by_team(session);
    let has_subagents = !session.subagents.is_empty() || session.ongoing().workflow;
    match evidence.turn {
        _ if running || still_busy => State::Working,
        Turn::Finished if evidence.stopping => State::Working,
        Turn::Failed => State::Error,
        _ if has_subagents && level != Some(Level::Idle) => State::Working,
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
