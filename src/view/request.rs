//! The request that a row offers to answer.

use unicode_width::UnicodeWidthChar;

use crate::session::{Request, Session, State};
use crate::snapshot::Snapshot;

/// A menu would cut a wider line short, above an Allow.
const MAX_CELLS: usize = 160;
const CONTINUED: &str = "┆ ";

/// The request for the dialog that a session shows, if its hook is still waiting.
pub(super) fn of(session: &Session, snapshot: &Snapshot) -> Option<Request> {
    let ask = session.asks.first().filter(|_| session.state == State::Permission)?;
    let request =
        ask.request.as_ref().filter(|request| snapshot.saved.open_requests.contains(&request.id))?;
    let objection = session.objection(ask);
    let input = match &ask.input {
        Some(input) if request.can_allow => input.lines.iter().flat_map(|line| folded(line)).collect(),
        // The first release stored the lines here.
        _ => request.input.clone(),
    };
    Some(Request {
        id: request.id.clone(),
        can_allow: objection.is_none(),
        input,
        objection: objection.map(Into::into),
    })
}

pub(super) fn folded(line: &str) -> Vec<String> {
    let (mut parts, mut part, mut used) = (Vec::new(), String::new(), 0);
    for c in line.chars() {
        let cells = c.width().unwrap_or(1);
        if used + cells > MAX_CELLS {
            parts.push(std::mem::replace(&mut part, CONTINUED.into()));
            used = CONTINUED.chars().count();
        }
        part.push(c);
        used += cells;
    }
    parts.push(part);
    parts
}
