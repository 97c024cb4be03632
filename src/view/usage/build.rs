//! Puts the board's limits and what has been fetched into the view.

use std::collections::BTreeSet;
use std::path::Path;

use super::{Extra, Quota, Spend, Usage, UsageLevel, Window};
use crate::agents::{self, accounts};
use crate::config;
use crate::remote::wire::Account;
use crate::session::limits::{self, Figure, Money, Pace, length_name};
use crate::session::{Millis, seconds};
use crate::store::usage::{self, Attempts, Fetched};
use crate::view::{Snapshot, View};

/// These are in seconds.
pub(super) const STALE_AFTER: i64 = 15 * 60;
const EXTRA_HOLDS: i64 = 7 * 24 * 3600;
/// How long what was asked for by hand stays on show, with nothing running to keep it up.
const LINGERS: i64 = 3600;

/// This machine's accounts.
pub fn own(snapshot: &Snapshot, now: Millis) -> Vec<Account> {
    let now = seconds(now);
    let fetched = &snapshot.saved.fetched;
    let board = &snapshot.board;
    let asked = agents::ALL.iter().filter(|agent| snapshot.config.usage.api && agent.endpoint().is_some());
    let asked = asked.flat_map(|agent| fetched.endpoint.keys().map(|dir| (agent.name(), dir.as_path())));
    let accounts: BTreeSet<_> = board.limits.accounts().chain(asked).collect();
    let account = |(agent, dir)| {
        let usage = plan(snapshot, fetched, agent, dir, now)?;
        Some(Account { login: board.limits.login(agent, dir).map(Into::into), usage })
    };
    let mut all: Vec<_> = accounts.into_iter().filter_map(account).collect();
    let (agent, dispatcher) = agents::dispatcher();
    let is_running = || board.is_running(agent.name(), None);
    if dispatcher.shows_quota(&snapshot.config) && is_of_interest(&fetched.quotas.attempts, now, is_running) {
        let quotas = quotas(agent.name(), &snapshot.config.usage, &fetched.quotas, now);
        all.extend(quotas.into_iter().map(|usage| Account { login: None, usage }));
    }
    all
}

/// When a window next resets, goes stale or outlives its forecast.
pub fn next_change(view: &View) -> Option<Millis> {
    let windows = view.usage.iter().flat_map(|usage| &usage.windows);
    let times = windows.flat_map(|it| [it.resets_at, it.runs_out_at, Some(it.read_at + STALE_AFTER + 1)]);
    times.flatten().filter(|at| *at > view.generated_at).min().map(|at| at.saturating_mul(1000))
}

fn plan(snapshot: &Snapshot, fetched: &Fetched, agent: &str, dir: &Path, now: i64) -> Option<Usage> {
    let config = &snapshot.config.usage;
    let figures = snapshot.board.limits.account(agent, dir).into_iter().flat_map(|it| it.windows_at(now));
    let windows: Vec<_> =
        figures.map(|it| window(config, &it.figure, it.read_at, it.pace(now), now)).collect();
    let can_refresh = config.api && agents::endpoint(agent).is_some();
    let login = snapshot.board.limits.login(agent, dir);
    let known = fetched.endpoint.get(dir).filter(|known| can_refresh && known.is_for(login));
    let money =
        known.and_then(|known| known.extra.as_ref()).filter(|it| now - seconds(it.read_at) < EXTRA_HOLDS);
    let attempts = known.map(|known| &known.attempts);
    let attempts = attempts
        .filter(|attempts| is_of_interest(attempts, now, || snapshot.board.is_running(agent, Some(dir))));
    let error = attempts.and_then(|attempts| attempts.error.clone());
    (!windows.is_empty() || money.is_some() || error.is_some()).then(|| {
        let label = accounts::label(&snapshot.home, &snapshot.config, &snapshot.board, agent, Some(dir));
        let usage = summed_up(agent, label, windows, money.map(|money| money.read_at));

        Usage { extra: money.map(|money| extra(config, money)), error, can_refresh, ..usage }
    })
}

fn is_of_interest(attempts: &Attempts, now: i64, is_running: impl Fn() -> bool) -> bool {
    now - seconds(attempts.rest.from) < LINGERS || is_running()
}

fn quotas(agent: &str, config: &config::usage::Usage, quotas: &usage::Quotas, now: i64) -> Vec<Usage> {
    let error = &quotas.attempts.error;
    let account = |quota: &limits::Quota| {
        let holds =
            |(minutes, money): &&(u32, Money)| now - seconds(money.read_at) < i64::from(*minutes) * 60;
        let periods: Vec<_> = quota.spend.iter().filter(holds).collect();
        let windows = periods.iter().filter_map(|(minutes, money)| {
            let figure = Figure { minutes: Some(*minutes), ..share(length_name(*minutes), money)? };
            Some(window(config, &figure, seconds(money.read_at), None, now))
        });
        let spend = periods.iter().map(|(minutes, money)| Spend {
            name: length_name(*minutes),
            spent: money.spent,
            limit: money.limit,
            text: in_words(money),
        });
        let level = quota.level.clone().filter(|_| periods.len() == quota.spend.len());
        let read_at = periods.first().map(|(_, money)| money.read_at);
        let usage = summed_up(agent, quota.account.clone(), windows.collect(), read_at);
        Usage {
            quota: Some(Quota { level, spend: spend.collect() }),
            error: error.clone(),
            can_refresh: true,
            ..usage
        }
    };
    let unnamed = limits::Quota { account: "default".into(), ..limits::Quota::default() };
    let unnamed = (quotas.accounts.is_empty() && error.is_some()).then_some(&unnamed);
    quotas.accounts.iter().chain(unnamed).map(account).collect()
}

fn summed_up(agent: &str, account: String, windows: Vec<Window>, money_read_at: Option<Millis>) -> Usage {
    let read_at = money_read_at.map(seconds);
    let mut usage = Usage { agent: agent.into(), account, read_at, windows, ..Usage::default() };
    sum_up(&mut usage);
    usage
}

/// Sets what follows from the windows.
pub(super) fn sum_up(usage: &mut Usage) {
    let windows = &mut usage.windows;
    windows.sort_by_cached_key(|it| (it.per_model, it.minutes.unwrap_or(u32::MAX), it.name.clone()));
    usage.read_at = windows.iter().map(|window| window.read_at).chain(usage.read_at).max();
    usage.level = windows.iter().map(|window| window.level).max().unwrap_or_default();
    usage.exhausted = windows.iter().any(|window| !window.per_model && window.percent >= 100.0);
}

fn window(
    config: &config::usage::Usage,
    figure: &Figure,
    read_at: i64,
    pace: Option<Pace>,
    now: i64,
) -> Window {
    Window {
        name: figure.name.clone(),
        percent: figure.percent,
        resets_at: figure.resets_at,
        level: level(config, figure.percent),
        per_model: figure.per_model,
        minutes: figure.minutes,
        read_at,
        stale: now - read_at > STALE_AFTER,
        lasts: pace.map(|pace| pace == Pace::Lasts),
        runs_out_at: if let Some(Pace::RunsOut(at)) = pace { Some(at) } else { None },
        spent: figure.money.as_ref().map(|money| money.spent),
        limit: figure.money.as_ref().and_then(|money| money.limit),
        amounts: figure.money.as_ref().map(in_words),
    }
}

pub(super) fn level(config: &config::usage::Usage, percent: f64) -> UsageLevel {
    match percent {
        _ if percent >= config.high_percent => UsageLevel::High,
        _ if percent >= config.warn_percent => UsageLevel::Warn,
        _ => UsageLevel::Ok,
    }
}

fn extra(config: &config::usage::Usage, money: &Money) -> Extra {
    let percent = share(String::new(), money).map(|figure| figure.percent);
    Extra {
        spent: money.spent,
        limit: money.limit,
        currency: money.currency.clone(),
        percent,
        level: percent.map(|percent| level(config, percent)).unwrap_or_default(),
        text: in_words(money),
        read_at: seconds(money.read_at),
    }
}

fn share(name: String, money: &Money) -> Option<Figure> {
    Figure::named(name, money.spent / money.limit? * 100.0, None)
}

fn in_words(money: &Money) -> String {
    let amount = |amount: f64| match money.currency.as_str() {
        "USD" => format!("${amount:.2}"),
        code => format!("{amount:.2} {code}"),
    };
    let limit = money.limit.map(|limit| format!(" of {}", amount(limit))).unwrap_or_default();
    format!("{}{}{limit}", if money.estimated { "~" } else { "" }, amount(money.spent))
}
