//! `burgee alerts snooze`, `mute` and `unmute`.

use anyhow::{Context, Result};

use crate::cli::print;
use crate::config::alerts::Interval;
use crate::engine::client;
use crate::store::silences::{Quiet, Silences};
use crate::system::{Home, clock};
use crate::view::View;

const SNOOZE_OF_EVERYTHING: Interval = Interval::minutes(60);

pub fn snooze(home: &Home, id: Option<&str>, time: Option<Interval>) -> Result<()> {
    if let (Some(id), None) = (id, time) {
        return snooze_wait(home, id);
    }
    let time = time.unwrap_or(SNOOZE_OF_EVERYTHING);
    let length =
        time.millis().context("a snooze needs a length, such as 30m; `burgee alerts unmute` ends one")?;
    let whose = change(home, id, |quiet| (quiet.until, quiet.wait) = (Some(clock::now() + length), None))?;
    print(format!("Snoozed {whose} for {time}.\n"))
}

fn snooze_wait(home: &Home, id: &str) -> Result<()> {
    let snapshot = client::refresh(home);
    let key = &snapshot.row(id)?.r#ref;
    let view = View::of(&snapshot, clock::now());
    let row = view.sessions.iter().find(|row| row.r#ref == *key && row.alert_kind().is_some());
    let wait = row.map(|row| (row.state, row.since)).with_context(|| {
        format!(
            "{key} is not waiting for you; use `--for 30m` to snooze what comes next, or `burgee alerts mute`"
        )
    })?;
    Silences::change(home, |silences| {
        let quiet = &mut silences.session(key, clock::now()).quiet;
        (quiet.until, quiet.wait) = (None, Some(wait));
    })?;
    print(format!("Snoozed {key} until its state changes.\n"))
}

pub fn mute(home: &Home, id: Option<&str>) -> Result<()> {
    print(format!("Muted {}.\n", change(home, id, |quiet| quiet.muted = true)?))
}

pub fn unmute(home: &Home, id: Option<&str>) -> Result<()> {
    print(format!("Unmuted {}.\n", change(home, id, |quiet| *quiet = Quiet::default())?))
}

/// Returns whose alerts were changed, in words.
fn change(home: &Home, id: Option<&str>, edit: impl FnOnce(&mut Quiet)) -> Result<String> {
    let key = id.map(|id| client::refresh(home).row(id).map(|row| row.r#ref)).transpose()?;
    Silences::change(home, |silences| match &key {
        Some(key) => edit(&mut silences.session(key, clock::now()).quiet),
        None => edit(&mut silences.everything),
    })?;
    Ok(key.unwrap_or("all alerts".into()))
}
