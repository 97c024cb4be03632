//! `config.toml`. Every key is optional, and a mistake is a problem on show rather than a failure.

pub mod alerts;
pub mod sessions;
pub mod sources;
pub mod usage;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::session::Problem;
use crate::store::Home;
use crate::system::file;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// Config folders to watch besides those that burgee finds by itself, and labels for any of them.
    pub accounts: Vec<sources::Account>,
    /// koryph's dispatched agents.
    pub koryph: sources::Koryph,
    /// How the list of sessions is arranged.
    pub sessions: sessions::Sessions,
    /// Plan limits.
    pub usage: usage::Usage,
    /// Notifications and sounds.
    pub alerts: alerts::Alerts,
    /// Answering permission prompts from the menu.
    pub answers: alerts::Answers,
}

impl Config {
    pub fn load(home: &Home) -> (Self, Vec<Problem>) {
        let read = || {
            anyhow::Ok(toml::from_str(&file::read_text(&home.config_file(), 1 << 20)?.unwrap_or_default())?)
        };
        read().map_or_else(
            |error| (Self::default(), vec![Problem::new("config", error)]),
            |config| (config, vec![]),
        )
    }
}
