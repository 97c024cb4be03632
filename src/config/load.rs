//! Which settings are in force. A file that is missing, empty, half written or mistaken leaves the last good ones.

use std::time::Duration;

use anyhow::Result;

use super::last_good::{self, LastGood};
use super::{Config, Retention, lenient};
use crate::session::{Millis, Problem};
use crate::system::lock::Lock;
use crate::system::{Home, clock, file};

const MAX_BYTES: u64 = 256 << 10;
const MAX_PROBLEMS: usize = 10;
/// A file that has not changed for this long is taken to be whole.
const SETTLES_IN: Millis = 2000;
/// Or this long, if it is the start of the last one and history would go: a copy can stall between two lines.
const STUMP_SETTLES_IN: Millis = 60_000;

struct Reading {
    config: Config,
    mistakes: Vec<String>,
    /// Set if the last good settings have changed.
    update: Option<LastGood>,
}

impl Config {
    pub fn load(home: &Home) -> (Self, Vec<Problem>) {
        let mut reading = read(home);
        if reading.update.is_some() {
            // It makes no state directory: that would undo an uninstall.
            match home.state.is_dir().then(|| Lock::within(&last_good::lock_path(home), Duration::ZERO)) {
                Some(Ok(Some(_held))) => {
                    reading = read(home);
                    reading.update.take().into_iter().for_each(|last| last.keep(home));
                }
                // Whoever holds the lock is saving them.
                Some(Ok(None)) => {}
                _ => LastGood::keep_in_memory(home, reading.update.take()),
            }
        }
        let problems = reading.mistakes.iter().take(MAX_PROBLEMS).map(|it| Problem::new("config", it));
        (reading.config, problems.collect())
    }

    /// As [`Config::load`], and writes nothing.
    pub fn peek(home: &Home) -> Self {
        read(home).config
    }
}

fn read(home: &Home) -> Reading {
    let (last, text) = (LastGood::find(home), source(home));
    let (typed, mistakes) = match &text {
        Ok(text) if text.is_empty() => Default::default(),
        Ok(text) => lenient::read(text),
        Err(error) => (Config::default(), vec![format!("{error:#}")]),
    };
    let text = text.unwrap_or_default();
    let is_stump = last.as_ref().is_some_and(|last| last.loses_history_in(&text, &typed));
    let wait = if is_stump { STUMP_SETTLES_IN } else { SETTLES_IN };
    // After the text, so that a save in between makes it look new and not old.
    let settles_at = changed_at(home).filter(|at| (clock::now() - at).abs() < wait).map(|at| at + wait);
    let in_force = |config: Config, is_settled: bool| Config {
        retention: Retention {
            drops_replies: !config.privacy.replies,
            erases_replies: is_settled && !config.privacy.replies,
            journal_days: is_settled.then_some(config.history.days),
        },
        settles_at: settles_at.filter(|_| !is_settled),
        ..config
    };
    let (config, update) = match &last {
        _ if !mistakes.is_empty() => {
            return Reading { config: despite_mistakes(typed, last, settles_at), mistakes, update: None };
        }
        Some(last) if last.interim.is_none() && last.source == text => (in_force(typed, true), None),
        Some(last) if last.is_lost_in(&text) => {
            let config = Config { settles_at, ..in_force(last.config(), last.interim.is_none()) };
            let problem = "config.toml is missing, empty or cut short, so its last settings stay in force; \
                `burgee config edit` opens them, and a file with only a comment gives the defaults";
            let is_lasting = settles_at.is_none() && last.config() != Config::default();
            return Reading {
                config,
                mistakes: Vec::from_iter(is_lasting.then(|| problem.into())),
                update: None,
            };
        }
        None if text.trim().is_empty() => (in_force(typed, settles_at.is_none()), None),
        _ if settles_at.is_none() => (in_force(typed, true), Some(LastGood::settled(text))),
        None => (in_force(typed, false), Some(LastGood { source: String::new(), interim: Some(text) })),
        Some(last) => {
            let next = last.with_unsettled(&text).unwrap_or_else(|| last.clone());
            (in_force(next.config(), false), Some(next))
        }
    };
    // Saving is tried again while only this process has them.
    let update = update
        .or(last.clone())
        .filter(|next| Some(next) != last.as_ref() || LastGood::unsaved(home).is_some());
    Reading { config, mistakes, update }
}

/// `typed` is what could be read. It stands only if there has never been anything better.
fn despite_mistakes(typed: Config, last: Option<LastGood>, settles_at: Option<Millis>) -> Config {
    let good = last.as_ref().map(LastGood::config);
    let is_settled = last.is_some_and(|last| last.interim.is_none());
    // Only what was asked for in so many words is deleted, never what a default would delete.
    let asking = good.iter().filter(|_| is_settled).chain(settles_at.is_none().then_some(&typed));
    let retention = Retention {
        drops_replies: !typed.privacy.replies || good.as_ref().is_none_or(|good| !good.privacy.replies),
        erases_replies: asking.clone().any(|config| !config.privacy.replies),
        journal_days: asking.map(|config| config.history.days).find(|days| *days == 0),
    };
    let mut config = Config { has_mistakes: true, retention, settles_at, ..good.unwrap_or(typed) };
    // The line that cannot be read may have been the one that asked for privacy.
    (config.widget.private, config.alerts.push.private, config.privacy.replies) = (true, true, false);
    config
}

/// For a missing file, when its directory changed, unless the state is kept there too.
fn changed_at(home: &Home) -> Option<Millis> {
    let directory = || home.override_dir().is_none().then(|| home.config.metadata().ok()).flatten();
    home.config_file().metadata().ok().or_else(directory).map(|found| file::modified(&found))
}

pub(super) fn source(home: &Home) -> Result<String> {
    Ok(file::read_users(&home.config_file(), MAX_BYTES)?.unwrap_or_default())
}

/// Whether config.toml gives a dotted key a value, rather than leaving it to its default.
pub fn is_set(home: &Home, key: &str) -> bool {
    source(home).is_ok_and(|source| lenient::has_key(&source, key))
}

/// The line of config.toml on which a top-level key stands.
pub fn line_of(home: &Home, key: &str) -> usize {
    lenient::line_of(&lenient::mend(&source(home).unwrap_or_default()), &[key.into()])
}
