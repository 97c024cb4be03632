//! One process holds several sessions: the one on the screen, any that `/new` left running, and their
//! subagents. An event names only its own, so the board says which rows it concerns.

use super::NAME;
use crate::session::{Board, Call, Event, Facts, Key, Session, Signal, State, Subagent};

/// Stands for the id in an event about the process: it shows no session, or is quitting.
pub const NO_SESSION: &str = "no-session";

pub fn place(mut event: Event, board: &Board) -> Vec<Event> {
    let own = || board.live().filter(|session| session.key.agent == NAME && !session.is_reported());
    let is_child = |subagent: &Subagent| subagent.id == event.key.id.as_str();
    if let Some(parent) = own().find(|session| session.subagents.iter().any(is_child)) {
        event = as_subagent(event, parent.key.clone());
    }

    let pid = |facts: &Facts| facts.process.map(|process| process.pid);
    let sender = event.facts().find_map(pid);
    let is_quitting = event.signals.contains(&Signal::Closed);
    let takes_the_screen = event.facts().any(|facts| facts.out_of_sight == Some(false));
    let others = own().filter(|other| other.key != event.key && pid(&other.facts) == sender);
    let mut events: Vec<_> = others
        .filter_map(|other| {
            let signal =
                if is_quitting { Signal::Closed } else { takes_the_screen.then(|| leave(other))?? };
            Some(Event::new(other.key.clone(), event.at, event.via, vec![signal]))
        })
        .collect();

    let session = board.get(&event.key).filter(|session| session.is_live());
    // A subagent's last events can trail its end, and must not make a row.
    let begins = |signal: &Signal| matches!(signal, Signal::Opened { .. } | Signal::Began | Signal::Asked(_));
    if event.key.id.as_str() != NO_SESSION && (session.is_some() || event.signals.iter().any(begins)) {
        if takes_the_screen && session.is_some() {
            // Its own events know better than the screen whether it is busy.
            event.signals.retain(|signal| *signal != Signal::Began);
        }
        if !event.signals.contains(&Signal::Began) {
            event.signals.retain(|signal| is_news(signal, session));
        }
        events.push(event);
    }
    events
}

/// What becomes of a session when the screen shows something else.
fn leave(session: &Session) -> Option<Signal> {
    let hidden = || Signal::facts(Facts { out_of_sight: Some(true), ..Facts::default() });
    let was_shown = session.facts.out_of_sight != Some(true);
    was_shown.then(|| if session.state.is_mid_turn() { hidden() } else { Signal::Closed })
}

/// After Esc, parts trail in behind the end of the turn. A fork's history comes as parts too, before the fork is
/// on the screen. And a summary is no reply.
fn is_news(signal: &Signal, session: Option<&Session>) -> bool {
    let state = session.map_or(State::Idle, |session| session.state);
    match signal {
        Signal::Compacting | Signal::SubagentStarted(_) if session.is_some_and(|it| !it.is_listed()) => false,
        Signal::CallStarted(_)
        | Signal::CallEnded(_)
        | Signal::SubagentStarted(Subagent { background: false, .. }) => state.is_mid_turn(),
        Signal::Replied(_) => state.is_mid_turn() && state != State::Compacting,
        _ => true,
    }
}

/// A subagent's event, as its parent's. Only its calls, its dialogs, its cost and whether it runs concern the parent.
pub fn as_subagent(event: Event, parent: Key) -> Event {
    let id = event.key.id.as_str();
    let by_it = |call: Call| Call { actor: call.actor.or(Some(id.into())), ..call };
    let signals = event.signals.into_iter().filter_map(|signal| match signal {
        Signal::CallStarted(call) => Some(Signal::CallStarted(by_it(call))),
        Signal::CallEnded(call) => Some(Signal::CallEnded(by_it(call))),
        Signal::Asked(mut ask) => {
            ask.call = by_it(ask.call);
            Some(Signal::Asked(ask))
        }
        Signal::Facts(facts) => facts.cost_usd.map(|usd| Signal::SubagentCost { id: id.into(), usd }),
        Signal::SubagentCost { .. } => Some(signal),
        Signal::Began => Some(Signal::SubagentStarted(Subagent { id: id.into(), ..Subagent::default() })),
        Signal::Stopped | Signal::Withdrawn => Some(Signal::SubagentStopped { id: id.into() }),
        Signal::CallApproved { .. } | Signal::SubagentStarted(_) | Signal::SubagentStopped { .. } => {
            Some(signal)
        }
        _ => None,
    });
    Event::new(parent, event.at, event.via, signals.collect())
}
