//! The reducer: records what an event says, then lets [`settle`] work out the state.

use super::model::{Ending, Evidence, Status, Turn};
use super::progress::Loop;
use super::settle::settle;
use super::{Ask, AskKind, Call, Level, Millis, Session, Signal, State, Subagent, Via};

/// The registry blips to idle for up to 100 ms before a queued prompt or a task notification.
const IDLE_BLIP: Millis = 150;
/// Why a turn stopped reaches the hooks and the transcript shortly after the registry goes idle.
const REASON_DELAY: Millis = 400;
/// A queued prompt, or a background subagent's result, starts its turn within this.
const NEXT_TURN_DELAY: Millis = 1000;
/// A start event this close behind a prompt belongs to that prompt.
const LATE_START: Millis = 2000;
/// Bounds on what a session remembers when the matching end events never come.
const MAX_CALLS: usize = 64;
const MAX_SUBAGENTS: usize = 256;

/// Applies `signals` (none, for a timed follow-up) and returns when to look again.
pub(super) fn reduce(session: &mut Session, signals: Vec<Signal>, via: Via, at: Millis) -> Option<Millis> {
    if via == Via::Hook {
        session.evidence.hooked_at.get_or_insert(at);
    }
    session.evidence.narrated |= matches!(via, Via::Hook | Via::Log);
    for signal in signals {
        session.record(signal, via, at);
    }
    session.evidence.clock = session.evidence.clock.max(at);
    settle(session)
}

impl Session {
    fn record(&mut self, signal: Signal, via: Via, at: Millis) {
        match signal {
            Signal::Facts(facts) => self.facts.merge(*facts),
            Signal::Tokens(tokens) => self.context.set_tokens(tokens, at),
            Signal::Window(window) => self.context.window = Some(window),
            Signal::ContextStated(percent) => self.context.stated = percent.map(|percent| (percent, at)),
            Signal::Plan(change) => change.apply(&mut self.plan),
            Signal::Echo(signal) => {
                self.used |= matches!(*signal, Signal::Prompted { .. });
                if self.evidence.hooked_at.is_none_or(|hooked_at| at < hooked_at) {
                    self.record(*signal, via, at);
                }
            }
            Signal::Limits(_) => {}
            Signal::Released => self.facts.process = None,
            Signal::Detached => self.detach(),
            Signal::Prompted { .. } if self.evidence.ending.is_some() => self.used = true,
            _ if self.evidence.ending.is_some() => {}
            Signal::Seen => self.look(),
            Signal::Closed | Signal::Withdrawn if via == Via::Log && at < self.evidence.turn_at => {}
            Signal::Closed => self.end(Ending::Closed),
            Signal::Withdrawn => self.end(Ending::Withdrawn),
            Signal::Left { pid } if self.facts.process.is_some_and(|process| process.pid != pid) => {}
            Signal::Left { .. } => self.end(if via == Via::Other { Ending::Lost } else { Ending::Closed }),
            Signal::Status { level, stamp } => self.take_status(level, stamp, at),
            // A reminder that nothing is happening is not activity, and must not bring back a hidden row.
            Signal::Quiet => self.record_activity(Signal::Quiet, via, at),
            activity => {
                self.active_at = self.active_at.max(at);
                self.record_activity(activity, via, at);
            }
        }
    }

    fn record_activity(&mut self, signal: Signal, via: Via, at: Millis) {
        let timely = at >= self.evidence.turn_at;
        let open_ended = matches!(self.evidence.turn, Turn::Running | Turn::Unknown);
        // A hook is news. The other sources repeat it later, when the user may have seen it already.
        let news = timely && (via == Via::Hook || open_ended || self.evidence.turn == Turn::Finished);
        match signal {
            Signal::Opened { resumed } => self.open(resumed, at),
            Signal::Prompted { text } => self.take_prompt(text, at),
            Signal::Running if timely => self.run(at),
            Signal::CallStarted(call) if timely || call.actor.is_some() => self.start_call(call, at),
            Signal::CallApproved { id } => self.asks.retain(|ask| ask.call.id.as_ref() != Some(&id)),
            Signal::CallEnded(call) => self.end_call(&call, via, at),
            Signal::CallsEnded { actor } if timely || actor.is_some() => self.drop_work_of(actor.as_deref()),
            Signal::Asked(ask) if timely || ask.call.actor.is_some() || ask.after_turn => self.ask(ask, at),
            Signal::Waiting(ask) if timely && self.asks.is_empty() && self.evidence.status.is_none() => {
                self.asks.push(Ask { at, ..ask });
            }
            Signal::Answered { actor } => {
                self.asks.retain(|ask| ask.call.actor != actor || ask.at > at || ask.after_turn);
            }
            Signal::Finished { background } if news && self.evidence.turn != Turn::Failed => {
                self.finish(background, at);
            }
            Signal::Interrupted if news => self.abort(Turn::Dismissed, at),
            Signal::Failed(failure) if news => {
                self.failure = Some(failure);
                self.abort(Turn::Failed, at);
            }
            Signal::Failed(failure) if self.evidence.turn == Turn::Failed && via == Via::Log => {
                self.failure.take_if(|known| known.message.is_none());
                self.failure.get_or_insert(failure);
            }
            Signal::Quiet if timely => self.fall_quiet(at),
            Signal::Compacting if timely => self.evidence.compacting = true,
            Signal::Compacted => self.evidence.compacting = false,
            Signal::SubagentStarted(subagent) => self.start_subagent(subagent),
            Signal::SubagentStopped { id } => self.stop_subagent(&id, at),
            Signal::Set { state: State::Ended, .. } => self.end(Ending::Closed),
            Signal::Set { state, failure } => {
                self.used = true;
                self.evidence.given = Some(state);
                self.failure = failure;
            }
            Signal::Scheduled(schedule) if timely || via == Via::Hook => {
                self.repeat = schedule.map(|schedule| Loop::rescheduled(self.repeat.take(), schedule));
            }
            Signal::CycleBegan => self.repeat.iter_mut().for_each(|repeat| repeat.begin_cycle(at)),
            _ => {}
        }
    }

    fn open(&mut self, resumed: bool, at: Millis) {
        let Evidence { turn, turn_at, .. } = self.evidence;
        let just_prompted = turn == Turn::Running && at - turn_at < LATE_START;
        if resumed && at >= turn_at && !just_prompted {
            self.drop_all_work();
            self.repeat = None;
            self.move_turn(Turn::Unknown, at);
        }
    }

    fn take_prompt(&mut self, text: Option<String>, at: Millis) {
        self.used = true;
        if let Some(repeat) = &mut self.repeat
            && text.is_some()
            && repeat.schedule.prompt == text
        {
            repeat.begin_cycle(at);
        }
        if at < self.evidence.turn_at {
            return;
        }
        let mid_turn = self.evidence.turn == Turn::Running;
        // A dialog takes the keyboard, so a typed prompt means that the main agent's is gone.
        if text.is_some() || !mid_turn {
            self.asks.retain(|ask| ask.call.actor.is_some());
        }
        self.evidence.queued = mid_turn && self.facts.steerable != Some(true);
        self.evidence.compacting = false;
        self.run(at);
    }

    pub(super) fn run(&mut self, at: Millis) {
        if self.evidence.turn != Turn::Running {
            self.asks.retain(|ask| !ask.after_turn);
            self.failure = None;
        }
        self.move_turn(Turn::Running, at);
    }

    fn move_turn(&mut self, turn: Turn, at: Millis) {
        self.evidence.turn = turn;
        self.evidence.turn_at = at;
    }

    fn start_call(&mut self, call: Call, at: Millis) {
        self.used = true;
        if call.actor.is_none() {
            self.evidence.compacting = false;
            self.run(at);
        }
        self.calls.retain(|known| known.id.is_none() || known.id != call.id);
        push_bounded(&mut self.calls, call, MAX_CALLS);
    }

    fn end_call(&mut self, call: &Call, via: Via, at: Millis) {
        remove_first(&mut self.calls, |known| known.is(call));
        remove_first(&mut self.asks, |ask| ask.call.is(call));
        if via == Via::Hook && call.actor.is_none() {
            self.asks.retain(|ask| !ask.call.tool.is_empty() || ask.after_turn || ask.at > at);
            // A result can trail the end of its turn, so it only wakes a session never heard from.
            if self.evidence.turn_at == 0 {
                self.used = true;
                self.run(at);
            }
        }
    }

    fn ask(&mut self, mut ask: Ask, at: Millis) {
        if ask.kind == AskKind::Permission && self.facts.auto_review == Some(true) {
            return;
        }
        self.used = true;
        self.asks.retain(|known| !known.call.label.is_empty());
        let unasked = |call: &&Call| !self.asks.iter().any(|known| known.call.id == call.id);
        if let Some(call) = self.calls.iter().filter(unasked).find(|call| call.is(&ask.call)) {
            ask.call.id.clone_from(&call.id);
        }
        if ask.call.actor.is_none() && !ask.after_turn {
            self.run(at);
        }
        push_bounded(&mut self.asks, Ask { at, ..ask }, MAX_CALLS);
    }

    fn finish(&mut self, background: Option<Vec<Subagent>>, at: Millis) {
        self.used = true;
        self.drop_work_of(None);
        if let Some(running) = background {
            self.subagents.clear();
            running.into_iter().for_each(|subagent| self.start_subagent(subagent));
            self.drop_work_of_stopped_subagents();
        }
        if std::mem::take(&mut self.evidence.queued) && self.evidence.status.is_none() {
            self.evidence.hold_until = Some(at + NEXT_TURN_DELAY);
        }
        self.repeat.take_if(|repeat| !repeat.has_next_cycle());
        self.evidence.compacting = false;
        self.move_turn(Turn::Finished, at);
    }

    fn abort(&mut self, turn: Turn, at: Millis) {
        self.used = true;
        self.drop_work_of(None);
        self.asks.retain(|ask| !ask.after_turn);
        self.subagents.retain(|subagent| subagent.background);
        self.drop_work_of_stopped_subagents();
        self.repeat.take_if(|repeat| !repeat.has_next_cycle());
        self.evidence.compacting = false;
        self.evidence.queued = false;
        self.evidence.hold_until = None;
        self.move_turn(turn, at);
    }

    /// Leaves `turn_at` alone, so that the reason still counts when it arrives with an earlier time.
    pub(super) fn fall_quiet(&mut self, at: Millis) {
        self.evidence.compacting = false;
        if self.evidence.turn == Turn::Running {
            self.drop_work_of(None);
            self.evidence.turn = if self.evidence.narrated { Turn::Unknown } else { Turn::Finished };
            self.evidence.hold_until = Some(at + REASON_DELAY);
        }
    }

    fn take_status(&mut self, level: Option<Level>, stamp: Option<Millis>, at: Millis) {
        if self.evidence.status.map(|known| (known.level, known.stamp)) == level.map(|level| (level, stamp)) {
            return;
        }
        let mid_turn = self.evidence.status.is_some_and(|before| before.level != Level::Idle);
        self.evidence.status = level.map(|level| Status { level, stamp, at, mid_turn });
        self.active_at = self.active_at.max(at);
        if matches!(level, Some(Level::Busy | Level::Idle)) {
            self.asks.retain(|ask| ask.at > at);
        }
        if level == Some(Level::Idle) && at >= self.evidence.turn_at {
            self.evidence.hold_until = Some(at + IDLE_BLIP);
            self.fall_quiet(at);
            self.subagents.clear();
            self.calls.clear();
        }
    }

    fn start_subagent(&mut self, subagent: Subagent) {
        match self.subagents.iter_mut().find(|known| known.id == subagent.id) {
            // The start event names only the subagent's type; its description is worth more.
            Some(known) if subagent.background => {
                *known = Subagent { name: subagent.name.or(known.name.take()), ..subagent };
            }
            Some(_) => {}
            None => push_bounded(&mut self.subagents, subagent, MAX_SUBAGENTS),
        }
    }

    fn stop_subagent(&mut self, id: &str, at: Millis) {
        self.drop_work_of(Some(id));
        if remove_first(&mut self.subagents, |known| known.id == id).is_some_and(|gone| gone.background) {
            self.evidence.hold_until = Some(at + NEXT_TURN_DELAY);
        }
    }

    pub(super) fn detach(&mut self) {
        self.facts.former_pane = self.facts.pane.take().or(self.facts.former_pane.take());
        (self.facts.terminal, self.facts.host) = (None, None);
    }

    fn look(&mut self) {
        if matches!(self.state, State::Done | State::Error) {
            self.evidence.turn = Turn::Dismissed;
            self.evidence.given = self.evidence.given.and(Some(State::Idle));
        }
    }

    pub(super) fn end(&mut self, ending: Ending) {
        self.drop_all_work();
        self.repeat = None;
        self.evidence = Evidence { ending: Some(ending), clock: self.evidence.clock, ..Evidence::default() };
    }

    fn drop_all_work(&mut self) {
        self.asks.clear();
        self.calls.clear();
        self.subagents.clear();
        self.failure = None;
        self.evidence.compacting = false;
        self.evidence.hold_until = None;
    }

    fn drop_work_of(&mut self, actor: Option<&str>) {
        self.calls.retain(|call| call.actor.as_deref() != actor);
        self.asks.retain(|ask| ask.call.actor.as_deref() != actor || ask.after_turn);
    }

    fn drop_work_of_stopped_subagents(&mut self) {
        let subagents = &self.subagents;
        let goes_on =
            |call: &Call| call.actor.as_ref().is_none_or(|id| subagents.iter().any(|s| s.id == *id));
        self.calls.retain(goes_on);
        self.asks.retain(|ask| goes_on(&ask.call));
    }
}

fn push_bounded<T>(list: &mut Vec<T>, item: T, max: usize) {
    list.push(item);
    list.drain(..list.len().saturating_sub(max));
}

fn remove_first<T>(list: &mut Vec<T>, matches: impl FnMut(&T) -> bool) -> Option<T> {
    list.iter().position(matches).map(|index| list.remove(index))
}
