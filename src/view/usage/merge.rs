//! One entry for each account, however many machines use it.

use std::collections::BTreeMap;

use super::build::{self, STALE_AFTER};
use super::{Usage, Window};
use crate::config;
use crate::remote::wire::Account;
use crate::session::{Millis, seconds};
use crate::view::Snapshot;

/// Seconds by which two readings of one window can differ on its reset.
const RESET_DRIFT: i64 = 120;

pub struct Merged<'a> {
    pub accounts: Vec<Account>,
    /// What each machine's accounts are called here, by machine, agent and their label there.
    pub labels: BTreeMap<[&'a str; 3], String>,
}

pub fn of(snapshot: &Snapshot, now: Millis) -> Vec<Usage> {
    let mut all: Vec<_> = merged(snapshot, now).accounts.into_iter().map(|account| account.usage).collect();
    all.sort_by_cached_key(|usage| (usage.agent.clone(), usage.account != "default", usage.account.clone()));
    all
}

pub fn merged(snapshot: &Snapshot, now: Millis) -> Merged<'_> {
    let (mut accounts, mut labels) = (build::own(snapshot, now), BTreeMap::new());
    for report in &snapshot.machines {
        for theirs in &report.accounts {
            let fresh = adopted(theirs, report.shift, &snapshot.config.usage, seconds(now));
            let label = match accounts.iter_mut().find(|known| is_same(known, &fresh)) {
                Some(known) => {
                    combine(&mut known.usage, fresh.usage);
                    known.usage.account.clone()
                }
                None if fresh.usage.windows.is_empty() && fresh.usage.quota.is_none() => continue,
                None => {
                    let account = match theirs.usage.account.as_str() {
                        "default" => report.name.clone(),
                        own => format!("{}:{own}", report.name),
                    };
                    accounts
                        .push(Account { usage: Usage { account: account.clone(), ..fresh.usage }, ..fresh });
                    account
                }
            };
            labels.insert(
                [&report.name, &theirs.usage.agent, &theirs.usage.account].map(String::as_str),
                label,
            );
        }
    }
    Merged { accounts, labels }
}

/// A reset is the provider's time, so it is not shifted.
fn adopted(theirs: &Account, shift: i64, config: &config::usage::Usage, now: i64) -> Account {
    let window = |window: &Window| Window {
        level: build::level(config, window.percent),
        read_at: window.read_at + shift,
        stale: now - (window.read_at + shift) > STALE_AFTER,
        runs_out_at: window.runs_out_at.map(|at| at + shift),
        ..window.clone()
    };
    let mut account = theirs.clone();
    let usage = &mut account.usage;
    let current = usage.windows.iter().filter(|window| window.resets_at.is_none_or(|at| at > now));
    usage.windows = current.map(window).collect();
    usage.extra.iter_mut().for_each(|extra| extra.read_at += shift);
    usage.read_at = usage.read_at.map(|at| at + shift);
    build::sum_up(usage);
    account
}

/// By the login where both know it, and else by when their windows reset.
fn is_same(a: &Account, b: &Account) -> bool {
    let agrees = |ours: &Window| {
        let theirs = b.usage.windows.iter().find(|theirs| theirs.name == ours.name)?;
        Some((ours.resets_at? - theirs.resets_at?).abs() <= RESET_DRIFT)
    };
    let shared = || a.usage.windows.iter().filter_map(agrees);
    a.usage.agent == b.usage.agent
        && match (&a.login, &b.login) {
            (Some(ours), Some(theirs)) => ours == theirs,
            _ => shared().next().is_some() && shared().all(|agrees| agrees),
        }
}

/// The later reading of each window counts.
fn combine(known: &mut Usage, other: Usage) {
    for window in other.windows {
        match known.windows.iter_mut().find(|own| own.name == window.name) {
            Some(own) if own.read_at < window.read_at => *own = window,
            Some(_) => {}
            None => known.windows.push(window),
        }
    }
    known.extra = known.extra.take().or(other.extra);
    build::sum_up(known);
}
