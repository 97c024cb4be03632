//! `burgee snooze`, `mute` and `unmute`.

use anyhow::{Context, Result};

use crate::alerts::{Choices, Kind, Quiet};
use crate::cli::print;
use crate::config::alerts::Interval;
use crate::fleet::Fleet;
use crate::store::Home;
use crate::system::clock;

const SNOOZE_OF_EVERYTHING: Interval = Interval::minutes(60);

pub fn snooze(home: &Home, id: Option<&str>, time: Option<Interval>) -> Result<()> {
    if let (Some(id), None) = (id, time) {
        return snooze_wait(home, id);
    }
    let time = time.unwrap_or(SNOOZE_OF_EVERYTHING);
    let length = time.millis().context("a snooze needs a length, such as 30m; `burgee unmute` ends one")?;
    let whose = change(home, id, |quiet| (quiet.until, quiet.wait) = (Some(clock::now() + length), None))?;
    print(format!("Snoozed {whose} for {time}.\n"))
}

fn snooze_wait(home: &Home, id: &str) -> Result<()> {
    let fleet = Fleet::fresh(home);
    let key = &fleet.find(id)?.key;
    let view = fleet.view();
    let row =
        view.sessions.iter().find(|row| row.key().as_ref() == Some(key) && Kind::of(row.state).is_some());
    let wait = row.map(|row| (row.state, row.since)).with_context(|| {
        format!("{key} is not waiting for you; use `--for 30m` to snooze what comes next, or `burgee mute`")
    })?;
    Choices::change(home, |choices| {
        let quiet = &mut choices.session(key, clock::now()).quiet;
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
    let key = id.map(|id| Fleet::fresh(home).find(id).map(|session| session.key.clone())).transpose()?;
    Choices::change(home, |choices| match &key {
        Some(key) => edit(&mut choices.session(key, clock::now()).quiet),
        None => edit(&mut choices.everything),
    })?;
    Ok(key.map_or("all alerts".into(), |key| key.to_string()))
}
