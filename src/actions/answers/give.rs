//! Gives an answer to a request, on whichever machine it is.

use anyhow::{Context, Result, bail, ensure};

use super::pending::{self, OFF};
use crate::agents;
use crate::remote::{self, wire};
use crate::session::{Event, Request, Route, Session, Signal, Verdict, Via, text};
use crate::store::requests::PendingRequest;
use crate::store::spool;
use crate::system::clock;
use crate::view::{self, Row, Snapshot, lookup};

/// The id shows which request was read, so a typo or an old id must not fit by chance.
const MIN_ID: usize = 8;
const NOT_TAKEN: &str = "its agent did not take the answer; see its terminal";

fn stale(wanted: &str) -> String {
    let why = if wanted.len() < MIN_ID {
        "give 8 characters of its id"
    } else {
        "it may have been answered already"
    };
    format!("no request '{wanted}' is waiting; {why}")
}

/// The request with this id, or unique start of one, and its machine if that is another.
pub fn find(snapshot: &Snapshot, wanted: &str) -> Result<(Request, Option<String>)> {
    ensure!(snapshot.config.answers.enabled, OFF);
    let (wanted, rows) = (text::flatten(wanted), view::all_rows(snapshot, clock::now()));
    let own = snapshot
        .board
        .live()
        .flat_map(|session| session.asks.iter().filter_map(|ask| session.request_for(ask)));
    let elsewhere = rows.iter().filter_map(|row| Some((row.request.clone()?, Some(row.machine.clone()?))));
    let all = own.map(|request| (request, None)).chain(elsewhere);
    let mut fitting = all.filter(|(request, _)| wanted.len() >= MIN_ID && request.id.starts_with(&wanted));
    match (fitting.next(), fitting.next()) {
        (Some(found), None) => Ok(found),
        (None, _) => bail!(hint(&rows, &wanted).unwrap_or_else(|| stale(&wanted))),
        _ => bail!("'{wanted}' fits more than one request; give more of the id"),
    }
}

/// Returns what the request was for, once the agent has taken the answer.
pub fn answer(snapshot: &Snapshot, wanted: &str, verdict: Verdict) -> Result<String> {
    let Snapshot { home, config, board, .. } = snapshot;
    let (request, machine) = find(snapshot, wanted)?;
    let (id, stale) = (&request.id, || stale(&text::flatten(wanted)));
    if let Some(machine) = machine {
        request.check(&verdict).map_err(anyhow::Error::msg)?;
        // Its own machine checks it all again, its opt-in included.
        let ask = wire::Ask::Answer { request: request.id, verdict };
        return Ok(remote::ask(home, config, &machine, &ask)?.said.unwrap_or_default());
    }
    let (session, ask) = pending::dialog(board, id).with_context(stale)?;
    let file = PendingRequest::named(home, id).with_context(stale)?;
    ensure!(ask.terms.route == Route::Server || file.is_open(), stale());
    pending::check(session, ask, &verdict)?;
    if ask.terms.route == Route::Server {
        let channel = agents::answering(&session.key.agent).zip(session.inbox());
        let (agent, inbox) =
            channel.context("it runs outside its agent's shared server; answer in its terminal")?;
        let _only_answer = file.claim()?.with_context(stale)?;
        let taken = agent.answer(inbox, session, ask, &verdict);
        file.withdraw();
        taken?;
    } else {
        ensure!(file.redeem(&verdict)?, stale());
    }
    let at = clock::now();
    let report = |signal: Option<Signal>| {
        _ = spool::push(home, &[Event::new(session.key.clone(), at, Via::Other, Vec::from_iter(signal))]);
    };
    if ask.terms.route == Route::Plugin {
        let is_closed = |now: &Session| now.asks.iter().all(|open| open.request != ask.request).then_some(());
        pending::outcome(home, &session.key, is_closed).context(NOT_TAKEN)?;
    } else {
        // No hook reports an answer, and the tool's result can be a long way off.
        report(ask.call.id.clone().map(|id| Signal::CallApproved { id }));
    }
    // An MCP tool can insist on its own dialog, and its request does not say so.
    if ask.terms.route == Route::Hook && verdict.approves() && ask.call.tool.starts_with("mcp__") {
        let has_moved =
            |now: &Session| now.since != session.since || now.asks.iter().any(|open| open.at > ask.at);
        pending::outcome(home, &session.key, |now| has_moved(now).then_some(())).context(NOT_TAKEN)?;
    }
    if request.questions.is_empty() {
        report(Some(Signal::Decided { label: ask.call.label.clone(), allowed: verdict.approves() }));
    }
    Ok(match request.always.filter(|_| verdict == Verdict::Always) {
        Some(grant) => format!("{}; from now on: {grant}", ask.call.label),
        None => ask.call.label.clone(),
    })
}

/// A session's name is never taken for its request: by now it may be asking for something else.
fn hint(rows: &[Row], wanted: &str) -> Option<String> {
    let Row { request, waiting_for, short_id, .. } = lookup::find(rows, wanted).ok()?;
    Some(match request {
        Some(request) => format!(
            "'{wanted}' is a session, not a request. It asks for {}: `burgee show {short_id}` prints that whole, and \
             `burgee {} {:.8}` answers it",
            waiting_for.as_deref().unwrap_or("permission"),
            if !request.questions.is_empty() {
                "answer"
            } else if request.can_allow {
                "allow"
            } else {
                "deny"
            },
            request.id,
        ),
        None => format!("'{wanted}' is a session, and no request of it is waiting for an answer from here"),
    })
}
