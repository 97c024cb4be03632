//! koryph's own commands.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::Value;

use super::quota::NO_DOWNLOAD;
use super::{Koryph, quota};
use crate::agents::dispatcher::{Dispatcher, Order};
use crate::config::Config;
use crate::session::limits::Quota;
use crate::system::Home;

impl Dispatcher for Koryph {
    /// The poll remembers `KORYPH_HOME` for processes that lack the shell's variables.
    fn dir(&self, home: &Home, config: &Config, notes: &Value) -> PathBuf {
        let remembered = || notes["home"].as_str().map(Into::into);
        home.expand(&config.koryph.home.clone().or_else(remembered).unwrap_or("~/.koryph".into()))
    }

    fn variables(&self, home: &Home, config: &Config) -> Vec<(String, String)> {
        let configured = config.koryph.home.as_ref().map(|dir| home.expand(dir).display().to_string());
        let dir = configured.or_else(|| std::env::var("KORYPH_HOME").ok());
        let no_download = (NO_DOWNLOAD.0.into(), NO_DOWNLOAD.1.into());
        dir.map(|dir| ("KORYPH_HOME".into(), dir)).into_iter().chain([no_download]).collect()
    }

    fn arguments(&self, order: Order, project_id: &str, phase_id: &str) -> Vec<String> {
        let (verb, last) = match order {
            // koryph reads no flag that comes after both another flag and the bead.
            Order::Tail => {
                return ["tail", phase_id, "--project", project_id, "--follow"].map(String::from).into();
            }
            // The space keeps koryph from reading the note as an option.
            Order::Nudge(note) if note.starts_with('-') => ("nudge", Some(format!(" {note}"))),
            Order::Nudge(note) => ("nudge", Some(note.into())),
            Order::Stop => ("stop", None),
        };
        [verb, "--project", project_id, phase_id].map(String::from).into_iter().chain(last).collect()
    }

    fn shows_quota(&self, config: &Config) -> bool {
        config.usage.koryph
    }

    fn quotas(&self, home: &Home, dir: &Path) -> Result<Vec<Quota>> {
        quota::ask(home, dir).map_err(|error| anyhow::anyhow!("{error}; try `koryph quota show`"))
    }
}
