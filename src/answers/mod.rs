//! Answering a permission prompt from outside the terminal. Claude Code shows its dialog while the hook
//! waits, and takes whichever answer comes first.

mod input;
mod ticket;
mod wait;

use anyhow::{Context, Result, bail, ensure};
use ticket::Ticket;
pub use ticket::Verdict;
pub use wait::offer;

use crate::fleet::Fleet;
use crate::session::{Ask, Event, Request, Session, Signal, State, Via, text};
use crate::store::{Home, spool};
use crate::system::clock;

/// The request for the dialog that a session shows, if its hook is still waiting.
pub fn request_of(home: &Home, session: &Session) -> Option<Request> {
    let request = session.asks.first()?.request.as_ref()?;
    Ticket::named(home, &request.id)?
        .is_open()
        .then(|| Request { can_allow: objection(session, request).is_none(), ..request.clone() })
}

/// Answers the request with this id, or unique start of one, and returns what it was for.
pub fn answer(fleet: &Fleet, wanted: &str, verdict: Verdict) -> Result<String> {
    let Fleet { home, config, board, .. } = fleet;
    ensure!(config.answers.enabled, "answering is off; `burgee config set answers.enabled true` turns it on");
    let wanted = text::flatten(wanted);
    let stale = || format!("no request '{wanted}' is waiting; it may have been answered already");
    let mut fitting = board.live().flat_map(|session| requests(session).map(move |asked| (session, asked)));
    let mut next = || fitting.find(|(_, (_, request))| !wanted.is_empty() && request.id.starts_with(&wanted));
    let (session, (ask, request)) = next().with_context(stale)?;
    ensure!(next().is_none(), "'{wanted}' fits more than one request; give more of the id");
    let ticket = Ticket::named(home, &request.id).filter(Ticket::is_open).with_context(stale)?;
    if let Some(objection) = objection(session, request).filter(|_| verdict == Verdict::Allow) {
        bail!(
            "cannot allow it from here: {objection}. Answer in its terminal: `burgee jump {}`",
            session.key.id
        );
    }
    ensure!(ticket.redeem(verdict)?, stale());
    // No hook reports an answer, and the tool's result can be a long way off.
    let answered = ask.call.id.clone().map(|id| Signal::CallApproved { id });
    _ = spool::push(
        home,
        &[Event::new(session.key.clone(), clock::now(), Via::Aside, answered.into_iter().collect())],
    );
    Ok(ask.call.label.clone())
}

fn requests(session: &Session) -> impl Iterator<Item = (&Ask, &Request)> {
    session.asks.iter().filter_map(|ask| Some((ask, ask.request.as_ref()?)))
}

/// Why a request may be denied but not allowed.
fn objection(session: &Session, request: &Request) -> Option<&'static str> {
    if !request.can_allow {
        Some("its input is too long to show whole, or holds a secret or hidden characters")
    } else if session.asks.len() > 1 || session.state != State::Permission {
        Some("more than one prompt is pending in that session")
    } else {
        None
    }
}
