//! The settings in force, kept apart from `config.toml`. Editors rename that away, empty it or write it in
//! pieces, and another process may read it at any of those moments.

use std::path::PathBuf;
use std::sync::Mutex;

use serde::{Deserialize, Serialize};
use toml::{Table, Value};

use super::{Config, lenient};
use crate::system::{Document, Home};

/// What could not be saved, as on a full disk, by the path of its file.
static UNSAVED: Mutex<Option<(PathBuf, LastGood)>> = Mutex::new(None);

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct LastGood {
    /// The last text that had no mistake and stayed unchanged long enough to be whole.
    pub(super) source: String,
    /// The settings in force since a later text was read, until one settles.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) interim: Option<String>,
}

impl Document for LastGood {
    const FILE: &str = "last-config.json";
    const VERSION: u32 = 1;

    /// Machines that share a home share its config.
    fn path(home: &Home) -> PathBuf {
        home.state.join(Self::FILE)
    }
}

/// Held while either file is changed.
pub(super) fn lock_path(home: &Home) -> PathBuf {
    home.state.join("config.lock")
}

impl LastGood {
    pub(super) fn settled(source: String) -> Self {
        Self { source, interim: None }
    }

    /// `None` if no config with any text has been in force.
    pub(super) fn find(home: &Home) -> Option<Self> {
        Self::unsaved(home).or_else(|| Self::load(home).ok()).filter(|last| !last.text().trim().is_empty())
    }

    pub(super) fn unsaved(home: &Home) -> Option<Self> {
        UNSAVED.lock().ok()?.clone().filter(|(path, _)| *path == Self::path(home)).map(|(_, last)| last)
    }

    /// For the lock's holder.
    pub(super) fn keep(self, home: &Home) {
        let is_saved = Self::load(home).is_ok_and(|stored| stored == self) || self.save(home).is_ok();
        Self::keep_in_memory(home, Some(self).filter(|_| !is_saved));
    }

    pub(super) fn keep_in_memory(home: &Home, last: Option<Self>) {
        if let Ok(mut unsaved) = UNSAVED.lock() {
            *unsaved = last.map(|last| (Self::path(home), last));
        }
    }

    pub(super) fn text(&self) -> &str {
        self.interim.as_ref().unwrap_or(&self.source)
    }

    pub(super) fn config(&self) -> Config {
        lenient::read(self.text()).0
    }

    /// Whether `text` is empty, or is this one cut off within a line, where `days = 365` passes for `days = 3`.
    pub(super) fn is_lost_in(&self, text: &str) -> bool {
        let rest = self.text().strip_prefix(text).filter(|_| !text.ends_with('\n')).unwrap_or_default();
        text.trim().is_empty() || rest.split_once('\n').is_some_and(|(line, _)| !line.trim().is_empty())
    }

    /// Whether `text`, which reads as `typed`, is this one without its last lines, and keeps fewer days.
    pub(super) fn loses_history_in(&self, text: &str, typed: &Config) -> bool {
        let is_start =
            text.ends_with('\n') && text.len() < self.source.len() && self.source.starts_with(text);
        is_start && typed.history.days < lenient::read(&self.source).0.history.days
    }

    /// With a text that may be only the start of the file. What it gives counts at once, unless that would
    /// disclose or drop something. What it leaves out stays as it was.
    pub(super) fn with_unsettled(&self, text: &str) -> Option<Self> {
        let old = self.config();
        let mut table = Table::try_from(&old).ok()?;
        overlay(&mut table, lenient::given(text).0);
        let mut new: Config = table.try_into().ok()?;
        new.history.days = new.history.days.max(old.history.days);
        new.privacy.replies &= old.privacy.replies;
        new.widget.private |= old.widget.private;
        new.alerts.push.private |= old.alerts.push.private;
        let is_same = new == old && self.interim.is_some();
        let interim = if is_same { self.interim.clone() } else { Some(toml::to_string(&new).ok()?) };
        Some(Self { source: self.source.clone(), interim })
    }
}

fn overlay(table: &mut Table, given: Table) {
    for (key, value) in given {
        match (table.get_mut(&key), value) {
            (Some(Value::Table(old)), Value::Table(new)) => overlay(old, new),
            // The last entry of a list such as `[[machines]]` may be cut short, or later ones missing.
            (Some(Value::Array(old)), _) if old.iter().any(Value::is_table) => {}
            (_, value) => _ = table.insert(key, value),
        }
    }
}
