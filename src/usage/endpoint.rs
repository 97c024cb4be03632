//! One attempt at the usage endpoint for one account, and what each outcome means for the next.

use std::path::Path;

use anyhow::Result;
use serde_json::Value;

use super::fetch::MIN_WAIT;
use super::request::{self, Address, Failure};
use super::token::{self, Token, Unavailable};
use crate::agents::accounts::{self, Account};
use crate::agents::claude::limits;
use crate::agents::claude::login;
use crate::saved::usage::{Endpoint, Fetched, Money, Rejection, Wait};
use crate::session::{Event, Facts, Key, Millis, Signal, Via, text};
use crate::snapshot::Snapshot;
use crate::store::{Document, spool};
use crate::system::clock;

const AGENT: &str = "claude";
const MAX_QUIET: u32 = 24 * 3600;

/// None unless the user has opted in.
pub(super) fn accounts(snapshot: &Snapshot) -> impl Iterator<Item = Account> {
    let all =
        snapshot.config.usage.api.then(|| accounts::all(&snapshot.home, &snapshot.config, &snapshot.board));
    all.into_iter().flatten().filter(|account| account.agent == AGENT)
}

pub fn is_running(snapshot: &Snapshot, config_dir: &Path) -> bool {
    let mut sessions =
        snapshot.board.live().filter(|session| session.key.agent == AGENT && session.is_listed());
    sessions.any(|session| session.facts.config_dir.as_deref() == Some(config_dir))
}

pub(super) fn due(snapshot: &Snapshot, fetched: &Fetched, account: &Account, now: Millis) -> Option<Millis> {
    if !is_running(snapshot, &account.dir) {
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
    let login = login::id(&snapshot.board, &account.dir);
    let known = edit(&|known| {
        if !known.is_for(login) {
            *known = Endpoint { quiet: known.quiet, ..Endpoint::default() };
        }
        (known.login, known.refused_by) = (login.map(Into::into), None);
    })?;
    let (address, token) = match prepare(snapshot, account, &known) {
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
    let outcome = request::get(&address, &token, snapshot.config.usage.timeout());
    let reading = outcome.as_ref().ok().and_then(limits::of_endpoint);
    if let Some((key, reading)) = Key::parse(AGENT, "usage-endpoint").zip(reading) {
        // With no process, this event makes no row.
        let facts = Facts { config_dir: Some(account.dir.clone()), ..Facts::default() };
        let signals = vec![Signal::facts(facts), Signal::Limits(reading)];
        spool::push(&snapshot.home, &[Event::new(key, at, Via::Other, signals)])?;
    }
    edit(&|known| match &outcome {
        Ok(body) => {
            (known.extra, known.rejected) = (extra(body, at), None);
            known.attempts.succeed();
        }
        Err(Failure::Rejected(reason)) => {
            known.rejected = Some(Rejection { fingerprint: token.fingerprint(), reason: reason.to_string() });
            known.attempts.explain(reason);
        }
        Err(Failure::Passing { reason, retry_after }) => {
            known.quiet = Wait { from: clock::now(), seconds: (*retry_after).clamp(MIN_WAIT, MAX_QUIET) };
            known.attempts.fail(reason);
        }
    })?;
    Ok(())
}

fn prepare(
    snapshot: &Snapshot,
    account: &Account,
    known: &Endpoint,
) -> Result<(Address, Token), Unavailable> {
    let address = Address::from_env().map_err(Unavailable::because)?;
    let token = token::read(snapshot, account, accounts(snapshot).count() == 1)?;
    match known.rejected.as_ref().filter(|rejected| rejected.fingerprint == token.fingerprint()) {
        Some(rejected) => Err(Unavailable::because(&rejected.reason)),
        None => Ok((address, token)),
    }
}

/// Paid usage beyond the plan. Amounts come in minor units: bare, or with their own exponent.
fn extra(body: &Value, read_at: Millis) -> Option<Money> {
    let amount = |value: &Value| {
        let minor = value.as_f64().or(value["amount_minor"].as_f64()).filter(|minor| *minor >= 0.0)?;
        Some(minor / 10f64.powi(value["exponent"].as_u64().unwrap_or(2).min(9) as i32))
    };
    let shapes = [
        ("extra_usage", "is_enabled", "used_credits", "monthly_limit"),
        ("spend", "enabled", "used", "limit"),
    ];
    shapes.into_iter().find_map(|(key, enabled, spent, limit)| {
        let extra = Some(&body[key]).filter(|extra| extra[enabled] != false)?;
        let currency = extra["currency"].as_str().or(extra[spent]["currency"].as_str());
        Some(Money {
            spent: amount(&extra[spent])?,
            limit: amount(&extra[limit]),
            currency: currency
                .and_then(|code| text::sanitize(code, 8))
                .map_or("USD".into(), |it| it.to_uppercase()),
            estimated: false,
            read_at,
        })
    })
}
