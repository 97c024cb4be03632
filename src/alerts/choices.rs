//! What the user has muted, snoozed or given a sound of its own.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::sound::{self, Cue};
use crate::config::alerts::Alerts;
use crate::session::{Key, Millis, State, is_default};
use crate::store::{Document, Home, spool};
use crate::view::Row;

/// Every render reads the file, so the choices changed longest ago go beyond this many sessions.
const MOST_SESSIONS: usize = 200;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Choices {
    pub everything: Quiet,
    /// By `agent/id`.
    sessions: BTreeMap<String, ForSession>,
    /// By folder id.
    pub folder_sounds: BTreeMap<String, BTreeMap<Cue, String>>,
}

impl Document for Choices {
    const FILE: &str = "alerts.json";
    const VERSION: u32 = 1;
    const PRECIOUS: bool = true;
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Quiet {
    #[serde(skip_serializing_if = "is_default")]
    pub muted: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub until: Option<Millis>,
    /// The state that was snoozed, and the second at which it began.
    #[serde(skip_serializing_if = "is_default")]
    pub wait: Option<(State, i64)>,
}

impl Quiet {
    pub fn snooze_end(&self, now: Millis) -> Option<Millis> {
        self.until.filter(|until| *until > now)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ForSession {
    #[serde(skip_serializing_if = "is_default")]
    pub quiet: Quiet,
    #[serde(skip_serializing_if = "is_default")]
    pub sounds: BTreeMap<Cue, String>,
    changed_at: Millis,
}

impl ForSession {
    pub fn snoozes_wait_of(&self, row: &Row) -> bool {
        self.quiet.wait.is_some_and(|(state, since)| state == row.state && row.since <= since)
    }
}

impl Choices {
    /// Saves a change, and has the watcher act on it.
    pub fn change(home: &Home, edit: impl FnOnce(&mut Self)) -> Result<()> {
        Self::update(home, |choices| {
            edit(choices);
            choices.prune();
            Ok(())
        })?;
        spool::poke(home);
        Ok(())
    }

    pub fn of(&self, row: &Row) -> Option<&ForSession> {
        if self.sessions.is_empty() { None } else { self.sessions.get(&row.key()?.to_string()) }
    }

    pub fn session(&mut self, key: &Key, now: Millis) -> &mut ForSession {
        let own = self.sessions.entry(key.to_string()).or_default();
        own.changed_at = now;
        own
    }

    /// The session's sound, else its folder's, else the configured one. `None` for a chosen silence.
    pub fn sound<'a>(&'a self, cue: Cue, row: Option<&Row>, config: &'a Alerts) -> Option<&'a str> {
        let own = row.and_then(|row| self.of(row)?.sounds.get(&cue));
        let folder = || self.folder_sounds.get(row?.tidy.folder_id.as_ref()?)?.get(&cue);
        let choice = own.or_else(folder).map_or(cue.configured(&config.sounds), String::as_str);
        (config.sound && !sound::is_silence(choice)).then_some(choice)
    }

    /// Snoozes go first: they are the most common choice, and the soonest out of date.
    fn prune(&mut self) {
        self.folder_sounds.retain(|_, sounds| !sounds.is_empty());
        self.sessions.retain(|_, own| own.quiet != Quiet::default() || !own.sounds.is_empty());
        let worth = |own: &ForSession| (own.quiet.muted || !own.sounds.is_empty(), own.changed_at);
        while self.sessions.len() > MOST_SESSIONS
            && let Some((key, _)) = self.sessions.iter().min_by_key(|(_, own)| worth(own))
        {
            self.sessions.remove(&key.clone());
        }
    }
}
