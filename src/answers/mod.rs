//! Answering a permission prompt from outside the terminal. Claude Code shows its dialog while the hook
//! waits, and takes whichever answer comes first.

mod input;
mod wait;

use anyhow::{Context, Result, bail, ensure};
pub use wait::offer;

use crate::saved::requests::{PendingRequest, Verdict, objection};
use crate::session::{Ask, Event, Request, Session, Signal, Via, text};
use crate::snapshot::Snapshot;
use crate::store::spool;
use crate::system::clock;

/// Answers the request with this id, or unique start of one, and returns what it was for.
pub fn answer(snapshot: &Snapshot, wanted: &str, verdict: Verdict) -> Result<String> {
    let Snapshot { home, config, board, .. } = snapshot;
    ensure!(config.answers.enabled, "answering is off; `burgee config set answers.enabled true` turns it on");
    let wanted = text::flatten(wanted);
    let stale = || format!("no request '{wanted}' is waiting; it may have been answered already");
    let mut fitting = board.live().flat_map(|session| requests(session).map(move |asked| (session, asked)));
    let mut next = || fitting.find(|(_, (_, request))| !wanted.is_empty() && request.id.starts_with(&wanted));
    let (session, (ask, request)) = next().with_context(stale)?;
    ensure!(next().is_none(), "'{wanted}' fits more than one request; give more of the id");
    let pending =
        PendingRequest::named(home, &request.id).filter(PendingRequest::is_open).with_context(stale)?;
    if let Some(objection) = objection(session, request).filter(|_| verdict == Verdict::Allow) {
        bail!(
            "cannot allow it from here: {objection}. Answer in its terminal: `burgee jump {}`",
            session.key.id
        );
    }
    ensure!(pending.redeem(verdict)?, stale());
    // No hook reports an answer, and the tool's result can be a long way off.
    let answered = ask.call.id.clone().map(|id| Signal::CallApproved { id });
    _ = spool::push(
        home,
        &[Event::new(session.key.clone(), clock::now(), Via::Other, answered.into_iter().collect())],
    );
    Ok(ask.call.label.clone())
}

fn requests(session: &Session) -> impl Iterator<Item = (&Ask, &Request)> {
    session.asks.iter().filter_map(|ask| Some((ask, ask.request.as_ref()?)))
}
