//! Pi says only that an extension has opened a dialog. What for is judged by the call that it holds up.

use serde_json::Value;

use crate::agents::calls::{self, Doing};
use crate::session::{Ask, AskKind, Board, Call, Event, Signal};

/// There is one at a time.
const ID: &str = "dialog";
/// These open none of their own, so one that holds them up is a gate's.
const BUILT_IN: [&str; 8] = ["bash", "powershell", "read", "edit", "write", "grep", "find", "ls"];

pub fn opened(payload: &Value) -> Option<Signal> {
    let after_turn = payload["idle"] == true;
    // Between turns, an extension's own screen is one that the user has opened.
    if after_turn && payload["kind"] == "custom" {
        return None;
    }
    let call = Call { id: Some(ID.into()), ..calls::describe(ID, Doing::Ask(payload["title"].as_str())) };
    Some(Signal::Asked(Ask { after_turn, ..Ask::new(AskKind::Question, call) }))
}

pub fn closed() -> Signal {
    Signal::CallApproved { id: ID.into() }
}

/// Calls are started and gated one by one, even those that then run together, so the latest is the one.
pub fn explain(event: &mut Event, board: &Board) {
    let Some(session) = board.get(&event.key) else { return };
    for signal in &mut event.signals {
        let Signal::Asked(ask) = signal else { continue };
        // It must not start a turn: nothing would end that.
        ask.after_turn |= !session.is_in_turn();
        let Some(held) = session.calls.last() else { continue };
        if BUILT_IN.contains(&held.tool.as_str()) {
            ask.kind = AskKind::Permission;
        }
        if ask.kind == AskKind::Permission || ask.call.detail.is_none() {
            ask.call = Call { id: ask.call.id.take(), ..held.clone() };
        }
    }
}
