//! The reducer: decides which signals to accept, records them, then lets [`settle`] work out the state.
//!
//! Sources overlap and arrive out of order. The first rule that applies to a signal decides:
//!
//! | | Signal | Rule |
//! |---|---|---|
//! | 1 | an echo: a transcript's copy of a hook | dropped from the first hook on |
//! | 2 | a description: facts, tokens, plan, reply | always accepted, even after the session has ended |
//! | 3 | any other, once the session has ended | dropped; only the board revives a session |
//! | 4 | about the main turn, and older than `turn_at` | dropped as stale; a subagent's is accepted |
//! | 5 | the end of a turn, from a hook | accepted |
//! | 6 | the end of a turn, from elsewhere | dropped if the turn has failed or been dismissed |
//! | 7 | an undescribed dialog | dropped if a dialog is known or the registry gives a status |
//! | 8 | the rest | accepted |
//!
//! [`settle`] lists which evidence then decides the state.

use super::model::{Ending, Turn};
use super::progress::Loop;
use super::settle::settle;
use super::{Ask, Millis, Session, Signal, State, Via};

/// A transcript tells of a hook within this of the line that set it off.
const HOOK_DELAY: Millis = 300;

/// Applies `signals` (none, for a timed follow-up) and returns when to look again.
pub(super) fn reduce(session: &mut Session, signals: Vec<Signal>, via: Via, at: Millis) -> Option<Millis> {
    let states_cost = session.prepare_for_cost(&signals, via);
    if via == Via::Hook {
        session.evidence.hooked_at.get_or_insert(at);
    }
    session.evidence.narrated |= matches!(via, Via::Hook | Via::Log);
    session.note_signals(&signals, via, at);
    for signal in signals {
        session.record(signal, via, at);
    }
    if states_cost {
        session.count_cost(via);
    }
    session.note_dialogs();
    session.evidence.clock = session.evidence.clock.max(at);
    settle(session)
}

#[derive(Clone, Copy, PartialEq)]
enum Scope {
    /// Describes the session, whether or not it has ended.
    Description,
    /// Changes a live session, but is no sign of work: it must not bring back a hidden row.
    Passive,
    /// The agent did something.
    Activity,
}

fn scope(signal: &Signal) -> Scope {
    match signal {
        Signal::Facts(_)
        | Signal::Tokens(_)
        | Signal::Spent(_)
        | Signal::SubagentCost { .. }
        | Signal::Window(_)
        | Signal::WindowGuessed(_)
        | Signal::ModelId(_)
        | Signal::FirstFolder(_)
        | Signal::ContextStated(_)
        | Signal::Plan(_)
        | Signal::Replied(_)
        | Signal::ReplyGone
        | Signal::Rewound
        | Signal::Limits(_)
        | Signal::Echo(_)
        | Signal::Decided { .. }
        | Signal::Released
        | Signal::Detached => Scope::Description,
        Signal::Seen
        | Signal::Unread { .. }
        | Signal::Closed
        | Signal::Withdrawn
        | Signal::Left { .. }
        | Signal::Status { .. }
        | Signal::Triggered { .. }
        | Signal::Setback(_)
        | Signal::Ongoing(_)
        | Signal::Continues(_)
        | Signal::Notice(_)
        | Signal::Screen { .. }
        | Signal::Hold
        | Signal::Halted
        | Signal::Quiet => Scope::Passive,
        Signal::Opened { .. }
        | Signal::Prompted { .. }
        | Signal::Began
        | Signal::Stopping
        | Signal::Stopped
        | Signal::Running
        | Signal::CallStarted(_)
        | Signal::CallApproved { .. }
        | Signal::CallEnded(_)
        | Signal::CallsEnded { .. }
        | Signal::Asked(_)
        | Signal::Requested(_)
        | Signal::Shown(_)
        | Signal::Waiting(_)
        | Signal::Answered { .. }
        | Signal::Finished { .. }
        | Signal::Interrupted
        | Signal::Failed(_)
        | Signal::Compacting
        | Signal::Compacted
        | Signal::SubagentStarted(_)
        | Signal::SubagentStopped { .. }
        | Signal::Set { .. }
        | Signal::Scheduled(_)
        | Signal::CycleBegan => Scope::Activity,
    }
}

pub(super) fn is_activity(signal: &Signal) -> bool {
    scope(signal) == Scope::Activity
}

impl Session {
    fn record(&mut self, signal: Signal, via: Via, at: Millis) {
        let scope = scope(&signal);
        if self.evidence.ending.is_some() && scope != Scope::Description {
            self.used |= matches!(signal, Signal::Prompted { .. });
            // Word of an orderly end can come after the process has gone.
            if signal == Signal::Closed && via == Via::Hook && self.is_lost() {
                self.end(Ending::Closed);
            }
            self.failure.take_if(|_| signal == Signal::Seen);
            return;
        }
        if scope == Scope::Activity {
            self.active_at = self.active_at.max(at);
        }
        let turn = self.evidence.turn;
        let current = at >= self.evidence.turn_at;
        // Other sources repeat a hook later, when the user may have seen the result already.
        let may_end_turn = current && (via == Via::Hook || !matches!(turn, Turn::Failed | Turn::Dismissed));
        match signal {
            Signal::Echo(signal) => {
                self.used |= matches!(*signal, Signal::Prompted { .. });
                if self.evidence.hooked_at.is_none_or(|hooked_at| at < hooked_at) {
                    self.record(*signal, via, at);
                }
            }
            Signal::Facts(facts) => self.merge_facts(*facts),
            Signal::Tokens(tokens) => {
                self.notice_rewind(tokens, via, at);
                self.context.set_tokens(tokens, at);
            }
            Signal::Spent(dollars) => *self.facts.cost_usd.get_or_insert_default() += dollars,
            Signal::SubagentCost { id, usd } => self.spending().state_for_subagent(id, usd),
            Signal::Window(window) => self.context.set_window(window),
            Signal::WindowGuessed(window) => self.context.guess_window(window),
            Signal::ModelId(id) if self.facts.model.is_none() || self.facts.status_digest.is_none() => {
                self.facts.model = Some(id);
            }
            Signal::FirstFolder(dir) if self.facts.cwd.is_none() || !self.is_live() => {
                self.facts.cwd = Some(dir)
            }
            Signal::ModelId(_) | Signal::FirstFolder(_) => {}
            Signal::ContextStated(percent) => {
                self.notice_rewind(percent.is_none().then_some(0), via, at);
                self.context.state(percent, at);
            }
            Signal::Plan(change) => change.apply(&mut self.plan),
            Signal::Replied(reply) => self.set_reply(Some(reply), at),
            Signal::ReplyGone => self.set_reply(None, at),
            Signal::Rewound => self.take_back(at),
            // Limits belong to the account, and the board has recorded them.
            Signal::Limits(_) => {}
            Signal::Decided { .. } => {}
            Signal::Released => self.facts.process = None,
            Signal::Detached => self.detach(),

            Signal::Seen if current || via != Via::Log => self.look(),
            Signal::Screen { shows, active_at } if active_at >= self.active_at => self.take_sight(shows, at),
            Signal::Hold => self.evidence.hold_until = self.evidence.hold_until.max(Some(at + HOOK_DELAY)),
            Signal::Unread { in_view } => self.mark_unread(in_view),
            Signal::Closed if current || via != Via::Log => self.end(Ending::Closed),
            Signal::Withdrawn if current || via != Via::Log => self.end(Ending::Withdrawn),
            Signal::Left { pid } if self.facts.process.is_none_or(|process| process.pid == pid) => {
                if via == Via::Other { self.lose(at) } else { self.end(Ending::Closed) }
            }
            Signal::Status { level, stamp } => self.take_status(level, stamp, at),
            Signal::Triggered { by, text } => self.take_trigger(by, text),
            Signal::Ongoing(ongoing) => self.evidence.ongoing = Some(ongoing),
            Signal::Continues(when) => self.continues = when,
            Signal::Notice(call) if current => self.take_notice(call, at),
            Signal::Quiet if current => self.fall_quiet(at),
            Signal::Halted if current => self.halt(at),

            Signal::Opened { resumed } => self.open(resumed, at),
            Signal::Prompted { text } => {
                self.set_reply(None, at);
                self.take_prompt(text, at);
            }
            Signal::Began if current => self.begin(at),
            Signal::Running if current => {
                self.run(at);
                self.evidence.logged |= via == Via::Log;
            }
            Signal::CallStarted(call) if current || call.actor.is_some() => self.start_call(call, at),
            Signal::CallApproved { id } => self.asks.retain(|ask| ask.call.id.as_ref() != Some(&id)),
            Signal::CallEnded(call) => self.end_call(&call, via, at),
            Signal::CallsEnded { actor } if current || actor.is_some() => self.drop_work_of(actor.as_deref()),
            Signal::Asked(ask) if current || ask.call.actor.is_some() || ask.after_turn => self.ask(ask, at),
            Signal::Requested(ask) => self.request(ask),
            Signal::Shown(ask) if current || ask.call.actor.is_some() => self.show(ask, at),
            Signal::Waiting(ask) if current && self.asks.is_empty() && !self.has_status() => {
                self.asks.push(Ask { at, ..ask });
            }
            Signal::Answered { actor } => {
                self.asks.retain(|ask| ask.call.actor != actor || ask.at > at || ask.after_turn);
                self.evidence.requests.retain(|ask| ask.call.actor != actor);
            }
            Signal::Finished { background } if may_end_turn && turn != Turn::Failed => {
                self.finish(background, at);
            }
            Signal::Stopping if current && turn == Turn::Running && self.evidence.logged => {
                self.drop_work_of(None);
                (self.evidence.stopping, self.evidence.setback) = (true, None);
            }
            Signal::Stopping if may_end_turn && turn != Turn::Failed => self.finish(None, at),
            Signal::Setback(setback) => self.evidence.setback = setback,
            // A server can go quiet before the transcript says why.
            Signal::Stopped
                if current && (turn == Turn::Running || turn == Turn::Unknown && via == Via::Log) =>
            {
                self.stop(at)
            }
            Signal::Interrupted if may_end_turn => self.abort(Turn::Dismissed, at),
            Signal::Failed(failure) if may_end_turn => {
                self.failure = Some(failure);
                self.abort(Turn::Failed, at);
            }
            // The transcript can have the message that the first report of the failure lacked.
            Signal::Failed(failure) if turn == Turn::Failed && via == Via::Log => {
                self.failure.take_if(|known| known.message.is_none());
                self.failure.get_or_insert(failure);
            }
            Signal::Compacting if current => self.compact(at),
            Signal::Compacted => self.evidence.compacting = false,
            Signal::SubagentStarted(subagent) => self.start_subagent(subagent),
            Signal::SubagentStopped { id } => self.stop_subagent(&id, at),
            Signal::Set { state: State::Ended, .. } => self.end(Ending::Closed),
            Signal::Set { state, failure } => {
                self.used = true;
                (self.evidence.given, self.evidence.unread) = (Some(state), None);
                self.failure = failure;
            }
            Signal::Scheduled(schedule) if current || via == Via::Hook => {
                self.repeat = schedule.map(|schedule| Loop::rescheduled(self.repeat.take(), schedule, at));
            }
            Signal::CycleBegan => self.repeat.iter_mut().for_each(|repeat| repeat.begin_cycle(at)),

            // Refused by a guard above: stale, or outranked by what is known.
            Signal::Closed
            | Signal::Withdrawn
            | Signal::Left { .. }
            | Signal::Seen
            | Signal::Screen { .. }
            | Signal::Stopping
            | Signal::Notice(_)
            | Signal::Quiet
            | Signal::Halted
            | Signal::Running
            | Signal::CallStarted(_)
            | Signal::CallsEnded { .. }
            | Signal::Asked(_)
            | Signal::Shown(_)
            | Signal::Waiting(_)
            | Signal::Finished { .. }
            | Signal::Interrupted
            | Signal::Failed(_)
            | Signal::Began
            | Signal::Stopped
            | Signal::Compacting
            | Signal::Scheduled(_) => {}
        }
    }
}
