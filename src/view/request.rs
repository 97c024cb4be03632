//! The request that a row offers to answer.

use unicode_width::UnicodeWidthChar;

use crate::session::{Request, Session};
use crate::view::Snapshot;

/// A menu would cut a wider line short, above an Allow.
const MAX_CELLS: usize = 160;
const CONTINUED: &str = "┆ ";

/// The request for the dialog that a session shows, if it can still be answered.
pub(super) fn of(session: &Session, snapshot: &Snapshot) -> Option<Request> {
    let ask = session.asks.first().filter(|ask| session.state == ask.kind.into())?;
    let mut request = session.request_for(ask).filter(|it| snapshot.saved.open_requests.contains(&it.id))?;
    let whole = ask.input.iter().filter(|input| input.flaw.is_none());
    request.input = whole.flat_map(|input| &input.lines).flat_map(|line| folded(line)).collect();
    Some(request)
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
