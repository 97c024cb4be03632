//! Whether the sessions' processes still live.

use crate::session::{Board, Event, Millis, Session, Signal, Via};
use crate::system::process;

/// Ends the sessions whose process is gone.
pub(super) fn end_the_dead(board: &mut Board, now: Millis) {
    let left = |session: &Session| {
        let dead = session.facts.process.filter(|held| !process::is_alive(*held))?;
        Some(Event::new(session.key.clone(), now, Via::Other, vec![Signal::Left { pid: dead.pid }]))
    };
    let findings: Vec<_> = board.live().filter_map(left).collect();
    findings.into_iter().for_each(|event| board.apply(event));
}
