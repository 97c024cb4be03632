//! Answering a permission prompt from outside the terminal. The agent shows its dialog while the hook
//! waits, and takes whichever answer comes first.

mod wait;

use anyhow::{Context, Result, bail, ensure};
pub use wait::offer;

use crate::remote::{self, wire};
use crate::saved::requests::{PendingRequest, Verdict};
use crate::session::{Ask, Event, Request, Session, Signal, Via, text};
use crate::snapshot::Snapshot;
use crate::store::spool;
use crate::system::clock;
use crate::view::{self, Row, lookup};

pub const OFF: &str = "answering is off; `burgee config set answers.enabled true` turns it on";

/// The id shows which request was read, so a typo or an old id must not fit by chance.
const MIN_ID: usize = 8;

/// Answers the request with this id, or unique start of one, and returns what it was for.
pub fn answer(snapshot: &Snapshot, wanted: &str, verdict: Verdict) -> Result<String> {
    let Snapshot { home, config, board, .. } = snapshot;
    ensure!(config.answers.enabled, OFF);
    let wanted = text::flatten(wanted);
    let fits = |request: &Request| wanted.len() >= MIN_ID && request.id.starts_with(&wanted);
    let why = if wanted.len() < MIN_ID {
        "give 8 characters of its id"
    } else {
        "it may have been answered already"
    };
    let stale = || format!("no request '{wanted}' is waiting; {why}");
    let mut fitting = board.live().flat_map(|session| requests(session).map(move |asked| (session, asked)));
    let mut next = || fitting.find(|(_, (_, request))| fits(request));
    let rows = view::all_rows(snapshot, clock::now());
    let offered = rows.iter().filter_map(|row| Some((row, row.machine.as_ref()?, row.request.as_ref()?)));
    let elsewhere: Vec<_> = offered.filter(|(.., it)| fits(it)).collect();
    let (session, (ask, request)) = match (next(), next(), &elsewhere[..]) {
        (Some(found), None, []) => found,
        (None, _, [(row, machine, request)]) => return relay(snapshot, row, machine, request, verdict),
        (None, _, []) => bail!(hint(&rows, &wanted, verdict).unwrap_or_else(stale)),
        _ => bail!("'{wanted}' fits more than one request; give more of the id"),
    };
    let pending =
        PendingRequest::named(home, &request.id).filter(PendingRequest::is_open).with_context(stale)?;
    if let Some(objection) = session.objection(ask).filter(|_| verdict == Verdict::Allow) {
        bail!(refusal(objection, session.key.id.as_str()));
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

/// Its own machine checks it all again, its opt-in included.
fn relay(
    snapshot: &Snapshot,
    row: &Row,
    machine: &str,
    request: &Request,
    verdict: Verdict,
) -> Result<String> {
    if let Some(objection) = request.objection.as_ref().filter(|_| verdict == Verdict::Allow) {
        bail!(refusal(objection, &row.r#ref));
    }
    let ask = wire::Ask::Answer { request: request.id.clone(), verdict };
    Ok(remote::ask(&snapshot.home, &snapshot.config, machine, &ask)?.said.unwrap_or_default())
}

fn refusal(objection: &str, session: &str) -> String {
    format!("cannot allow it from here: {objection}. Answer in its terminal: `burgee jump {session}`")
}

/// A session's name is never taken for its request: by now it may be asking for something else.
fn hint(rows: &[Row], wanted: &str, verdict: Verdict) -> Option<String> {
    let Row { request, waiting_for, short_id, .. } = lookup::find(rows, wanted).ok()?;
    let verb = if verdict == Verdict::Allow { "allow" } else { "deny" };
    Some(match request {
        Some(request) => format!(
            "'{wanted}' is a session, not a request. It asks for {}: `burgee show {short_id}` prints that whole, and \
             `burgee {verb} {:.8}` answers it",
            waiting_for.as_deref().unwrap_or("permission"),
            request.id,
        ),
        None => format!("'{wanted}' is a session, and no request of it is waiting for an answer from here"),
    })
}

fn requests(session: &Session) -> impl Iterator<Item = (&Ask, &Request)> {
    session.asks.iter().filter_map(|ask| Some((ask, ask.request.as_ref()?)))
}
