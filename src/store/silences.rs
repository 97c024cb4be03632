//! What the user has muted, snoozed or given a sound of its own.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::config::alerts::Alerts;
use crate::config::cue::{Cue, is_silence};
use crate::session::{Millis, State, is_default};
use crate::store::spool;
use crate::system::{Document, Home};

/// Every render reads the file, so the ones changed longest ago go beyond this many sessions.
const MAX_SESSIONS: usize = 200;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Silences {
    pub everything: Quiet,
    /// By `ref`.
    sessions: BTreeMap<String, ForSession>,
    /// By folder id.
    pub folder_sounds: BTreeMap<String, BTreeMap<Cue, String>>,
}

impl Document for Silences {
    const FILE: &str = "alerts.json";
    const VERSION: u32 = 1;
    const PRECIOUS: bool = true;
    const CHOICES: bool = true;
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
    pub fn snoozes_wait_of(&self, state: State, since: i64) -> bool {
        self.quiet.wait.is_some_and(|snoozed| snoozed.0 == state && since <= snoozed.1)
    }
}

impl Silences {
    /// Saves a change, and has the watcher act on it.
    pub fn change(home: &Home, edit: impl FnOnce(&mut Self)) -> Result<()> {
        Self::update(home, |silences| {
            edit(silences);
            silences.prune();
            Ok(())
        })?;
        spool::poke_all(home);
        Ok(())
    }

    pub fn of(&self, reference: &str) -> Option<&ForSession> {
        self.sessions.get(reference)
    }

    pub fn session(&mut self, key: &impl ToString, now: Millis) -> &mut ForSession {
        let own = self.sessions.entry(key.to_string()).or_default();
        own.changed_at = now;
        own
    }

    /// The session's sound, else its folder's, else the configured one. `None` for a chosen silence.
    pub fn sound<'a>(
        &'a self,
        cue: Cue,
        reference: Option<&str>,
        folder_id: Option<&str>,
        config: &'a Alerts,
    ) -> Option<&'a str> {
        let own = reference.and_then(|reference| self.of(reference)?.sounds.get(&cue));
        let folder = || self.folder_sounds.get(folder_id?)?.get(&cue);
        let choice = own.or_else(folder).map_or(cue.configured(&config.sounds), String::as_str);
        (config.sound && !is_silence(choice)).then_some(choice)
    }

    /// Snoozes go first: they are the most common choice, and the soonest out of date.
    fn prune(&mut self) {
        self.folder_sounds.retain(|_, sounds| !sounds.is_empty());
        self.sessions.retain(|_, own| own.quiet != Quiet::default() || !own.sounds.is_empty());
        let worth = |own: &ForSession| (own.quiet.muted || !own.sounds.is_empty(), own.changed_at);
        while self.sessions.len() > MAX_SESSIONS
            && let Some((key, _)) = self.sessions.iter().min_by_key(|(_, own)| worth(own))
        {
            self.sessions.remove(&key.clone());
        }
    }
}
