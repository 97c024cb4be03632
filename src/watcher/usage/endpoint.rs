//! One attempt at the usage endpoint for one account, and what each outcome means for the next.

use anyhow::Result;

use crate::agents;
use crate::agents::accounts::{self, Account};
use crate::agents::endpoint::{FetchFailure, Login, Token, Unavailable};
use crate::session::{Event, Facts, Key, Millis, Signal, Via};
use crate::store::spool;
use crate::store::usage::{Endpoint, Fetched, Rejection, Wait};
use crate::system::{Document, clock};
use crate::view::Snapshot;

pub(super) const MIN_WAIT: u32 = 300;
const MAX_QUIET: u32 = 24 * 3600;

/// None unless the user has opted in.
pub(super) fn accounts(snapshot: &Snapshot) -> impl Iterator<Item = Account> {
    let all =
        snapshot.config.usage.api.then(|| accounts::all(&snapshot.home, &snapshot.config, &snapshot.board));
    all.into_iter().flatten().filter(|account| agents::endpoint(&account.agent).is_some())
}

pub fn is_running(snapshot: &Snapshot, account: &Account) -> bool {
    snapshot.board.is_running(&account.agent, Some(&account.dir))
}

pub(super) fn due(snapshot: &Snapshot, fetched: &Fetched, account: &Account, now: Millis) -> Option<Millis> {
    if !is_running(snapshot, account) {
        return None;
    }
    let Some(known) = fetched.endpoint.get(&account.dir) else { return Some(now) };
    let due = known.quiet.end(now).max(known.attempts.rest.end(now));
    (known.refused_by.as_ref() != Some(&snapshot.config.usage.token_source)).then_some(due)
}

/// Each step is stored before it is taken, so a process that is killed cannot cause an early repeat.
pub(super) fn fetch(snapshot: &Snapshot, account: &Account) -> Result<()> {
    let edit = |change: &dyn Fn(&mut Endpoint)| {
        Fetched::update(&snapshot.home, |fetched| {
            fetched.endpoint.retain(|dir, _| dir.is_dir());
            let known = fetched.endpoint.entry(account.dir.clone()).or_default();
            change(known);
            known.attempts.rest(snapshot);
            Ok(known.clone())
        })
    };
    let Some(endpoint) = agents::endpoint(&account.agent) else { return Ok(()) };
    let login = snapshot.board.limits.login(&account.agent, &account.dir);
    let known = edit(&|known| {
        if !known.is_for(login) {
            *known = Endpoint { quiet: known.quiet, ..Endpoint::default() };
        }
        (known.login, known.refused_by) = (login.map(Into::into), None);
    })?;
    let token = match prepare(endpoint, snapshot, account, &known) {
        Ok(ready) => ready,
        Err(Unavailable { reason, refused }) => {
            let refused_by = refused.then_some(&snapshot.config.usage.token_source);
            edit(&|known| {
                known.refused_by = refused_by.cloned();
                known.attempts.explain(&reason);
            })?;
            return Ok(());
        }
    };

    let at = clock::now();
    edit(&|known| known.quiet = Wait { from: at, seconds: MIN_WAIT })?;
    let outcome = endpoint.fetch(&token, snapshot.config.usage.timeout());
    let reading = outcome.as_ref().ok().and_then(|figures| figures.windows.clone());
    if let Some((key, reading)) = Key::parse(&account.agent, "usage-endpoint").zip(reading) {
        // With no process, this event makes no row.
        let facts = Facts { config_dir: Some(account.dir.clone()), ..Facts::default() };
        let signals = vec![Signal::facts(facts), Signal::Limits(reading)];
        spool::push(&snapshot.home, &[Event::new(key, at, Via::Other, signals)])?;
    }
    edit(&|known| match &outcome {
        Ok(figures) => {
            (known.extra, known.rejected) = (figures.extra.clone(), None);
            known.attempts.succeed();
        }
        Err(FetchFailure::Rejected(reason)) => {
            known.rejected = Some(Rejection { fingerprint: token.fingerprint(), reason: reason.to_string() });
            known.attempts.explain(reason);
        }
        Err(FetchFailure::Passing { reason, retry_after }) => {
            known.quiet = Wait { from: clock::now(), seconds: (*retry_after).clamp(MIN_WAIT, MAX_QUIET) };
            known.attempts.fail(reason);
        }
    })?;
    Ok(())
}

fn prepare(
    endpoint: &dyn agents::endpoint::Endpoint,
    snapshot: &Snapshot,
    account: &Account,
    known: &Endpoint,
) -> Result<Token, Unavailable> {
    endpoint.check()?;
    let Snapshot { home, config, board, .. } = snapshot;
    let sessions = board.sessions().iter().filter(|it| it.facts.config_dir.as_ref() == Some(&account.dir));
    let latest =
        sessions.filter(|it| it.key.agent == account.agent).max_by_key(|it| (it.is_live(), it.active_at));
    let login_dir = latest.and_then(|session| session.facts.login_dir_spelled.as_deref());
    let is_only_account = accounts(snapshot).count() == 1;
    let token = endpoint.token(&Login { home, config, account, is_only_account, login_dir })?;
    match known.rejected.as_ref().filter(|rejected| rejected.fingerprint == token.fingerprint()) {
        Some(rejected) => Err(Unavailable::because(&rejected.reason)),
        None => Ok(token),
    }
}
