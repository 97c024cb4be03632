//! `burgee link`: the far end of another machine's connection. It sends this machine's own rows, and no others.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, BufRead, Read};
use std::process::exit;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Instant;

use anyhow::Result;
use serde::de::DeserializeOwned;

use super::in_view::Waits;
use crate::cli::print;
use crate::config::Config;
use crate::engine::client::{self, Change};
use crate::remote;
use crate::remote::listeners::Listeners;
use crate::remote::wire::{
    ABANDONED, About, Account, BEAT, Frame, Hints, MAX_LINE, MAX_ROWS, MAX_WEIGHT, Receipt, weight,
};
use crate::session;
use crate::session::rows::Transition;
use crate::store::spool;
use crate::system::{Home, clock, log, watcher_lock};
use crate::tools::program;
use crate::view::{self, Row};
use crate::watcher;
use crate::watcher::alerts::deliver::Channel;

const MAX_INPUT_LINE: u64 = 256 << 10;

/// All that the other machine is to know.
#[derive(Default)]
struct State {
    about: Option<About>,
    rows: Vec<Row>,
    accounts: Vec<Account>,
    transitions: Vec<Transition>,
    waits: Waits,
}

pub fn about(home: &Home, config: &Config) -> About {
    About {
        identity: remote::identity(home),
        version: env!("CARGO_PKG_VERSION").into(),
        is_installed: program::installed(home).is_some(),
        answers: config.answers.enabled,
        pushes: config.alerts.enabled && Channel::Push.is_on(&config.alerts),
        ..About::default()
    }
}

/// The line break first, since a login script may have left its line open.
pub fn send(frame: &Frame) -> Result<()> {
    print(format_args!("\n{}\n", serde_json::to_string(frame)?))
}

/// `None` at the end of input.
pub fn read<T: DeserializeOwned>() -> Option<serde_json::Result<T>> {
    let mut line = Vec::new();
    let length = io::stdin().lock().take(MAX_INPUT_LINE).read_until(b'\n', &mut line).ok()?;
    (length > 0).then(|| serde_json::from_slice(&line))
}

/// Runs until the other machine closes the connection, or falls silent.
pub fn stream(home: &Home) -> Result<()> {
    end_when_abandoned(home.clone());
    let (sender, states) = mpsc::channel();
    let own_home = home.clone();
    std::thread::spawn(move || {
        _ = keep_sending(&own_home, &states);
        exit(0)
    });
    client::follow_own(home, |Change { snapshot, transitions, .. }| {
        let now = clock::now();
        let (mut rows, accounts) = (view::own_rows(&snapshot, now), view::usage::own(&snapshot, now));
        let about = Some(About {
            has_more: rows.iter().filter(|row| !row.closed).count() > MAX_ROWS,
            ..about(home, &snapshot.config)
        });
        rows.truncate(MAX_ROWS);
        Ok(sender.send(State { about, rows, accounts, transitions, waits: Waits::of(&snapshot) })?)
    })
}

/// After a silent drop no pipe closes, and a write can block for as long as TCP keeps trying.
fn end_when_abandoned(home: Home) {
    let (sender, receipts) = mpsc::channel();
    std::thread::spawn(move || {
        while let Some(receipt) = read::<Receipt>() {
            let Ok(receipt) = receipt else { continue };
            Listeners::note(&home, &receipt, clock::now()).unwrap_or_else(|error| log::note(&home, error));
            _ = sender.send(());
        }
    });
    std::thread::spawn(move || {
        while receipts.recv_timeout(ABANDONED).is_ok() {}
        exit(0)
    });
}

fn keep_sending(home: &Home, states: &Receiver<State>) -> Result<()> {
    let (mut sent, mut due) = (State::default(), Instant::now() + BEAT);
    let mut out_of_view = BTreeSet::new();
    loop {
        match states.recv_timeout(due.saturating_duration_since(Instant::now())) {
            Ok(state) => {
                let mut state = states.try_iter().fold(state, |older, newer| State {
                    transitions: [older.transitions, newer.transitions].concat(),
                    ..newer
                });
                state.about.iter_mut().for_each(|about| state.waits.describe(home, &mut out_of_view, about));
                let frame = difference(&sent, &state)?;
                sent = state;
                if !frame.has_news() {
                    continue;
                }
                send(&frame)?;
            }
            Err(RecvTimeoutError::Timeout) if sent.about.is_none() => {}
            Err(RecvTimeoutError::Timeout) => {
                let before = sent.about.clone();
                sent.about.iter_mut().for_each(|about| sent.waits.describe(home, &mut out_of_view, about));
                send(&Frame {
                    about: sent.about.clone().filter(|_| sent.about != before),
                    ..Frame::at(clock::now())
                })?;
            }
            Err(RecvTimeoutError::Disconnected) => return Ok(()),
        }
        due = Instant::now() + BEAT;
        // A session that waits sends no hook, so nothing else would replace a watcher that was killed.
        if sent.rows.iter().any(|row| row.state != session::State::Ended)
            && watcher_lock::may_start()
            && !watcher_lock::is_held(home)
        {
            watcher::ensure_running(home);
            spool::poke(home);
        }
    }
}

/// What a row takes of a frame's room, by whichever limit it comes nearer to.
fn size(row: &serde_json::Value) -> usize {
    let text = row.to_string();
    text.len().max(weight(text.as_bytes()) * MAX_LINE / MAX_WEIGHT)
}

fn difference(sent: &State, state: &State) -> Result<Frame> {
    let mut frame = Frame::at(clock::now());
    frame.about = state.about.clone().filter(|_| state.about != sent.about);
    let mut before: BTreeMap<_, _> = sent.rows.iter().map(|row| (&row.r#ref, row)).collect();
    let mut room = MAX_LINE / 2;
    for row in state.rows.iter().filter(|row| before.remove(&row.r#ref) != Some(row)) {
        let mut json = serde_json::to_value(row)?;
        json["hints"] = serde_json::to_value(Hints::of(row))?;
        // The other machine folds these lines itself.
        json.pointer_mut("/request/input").into_iter().for_each(|lines| *lines = serde_json::json!([]));
        room = room.saturating_sub(size(&json));
        if room == 0 {
            ["input", "reply", "reply_lines", "plan"].iter().for_each(|name| json[name] = Default::default());
        }
        frame.rows.push(json);
    }
    for Transition { at, row } in state.transitions.iter().take(MAX_ROWS) {
        let json = serde_json::to_value(Row {
            input: Vec::new(),
            request: None,
            reply_lines: Vec::new(),
            ..row.clone()
        })?;
        room = room.saturating_sub(size(&json));
        frame.transitions.extend(at.filter(|_| room > 0).map(|at| (at, json)));
    }
    frame.gone = before.into_keys().cloned().collect();
    if state.accounts != sent.accounts {
        frame.accounts = Some(state.accounts.iter().map(serde_json::to_value).collect::<Result<_, _>>()?);
    }
    Ok(frame)
}
