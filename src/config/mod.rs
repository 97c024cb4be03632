//! `config.toml`. Every key is optional, and a mistake is a problem on show rather than a failure.

pub mod alerts;
mod edit;
mod history;
mod lenient;
pub mod machines;
pub mod outputs;
mod privacy;
pub mod schema;
pub mod sessions;
pub mod sources;
pub mod suggest;
pub mod usage;
pub mod values;

pub use edit::{get, remove_machine, set, set_machine, unset};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::session::Problem;
use crate::store::Home;
use crate::system::file;

const MAX_BYTES: u64 = 256 << 10;
const MAX_PROBLEMS: usize = 10;

/// burgee's settings. Every key is optional.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// The colours and glyphs of every output: `default`, `ascii`, `powerline`, `catppuccin`, `dracula`,
    /// `gruvbox`, `nord`, `tokyonight`, or the name of a file of your own in `themes/`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub theme: Option<String>,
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
    /// Claude Code's status line.
    pub statusline: outputs::StatusLine,
    /// What burgee keeps.
    pub privacy: privacy::Privacy,
    /// The journal of what happened.
    pub history: history::History,
    /// The desktop widgets' feed.
    pub widget: outputs::Widget,
    /// Outputs of your own, which the watcher keeps current.
    pub outputs: Vec<outputs::Output>,
    /// Commands of your own, whose output every template can show.
    pub values: Vec<values::Value>,
    /// Other machines and containers, whose sessions are listed with this one's.
    pub machines: Vec<machines::Machine>,
    /// Some of the file could not be used.
    #[serde(skip)]
    pub has_mistakes: bool,
}

impl Config {
    /// A key that cannot be used keeps its default and becomes a problem; the rest still count.
    pub fn load(home: &Home) -> (Self, Vec<Problem>) {
        let (mut config, mut mistakes): (Self, Vec<String>) = match source(home) {
            Ok(source) if source.is_empty() => Default::default(),
            Ok(source) => lenient::read(&source),
            Err(error) => (Self::default(), vec![format!("{error:#}")]),
        };
        mistakes.extend(values::check(&mut config.values));
        mistakes.extend(machines::check(&mut config.machines));
        config.has_mistakes = !mistakes.is_empty();
        // A line that cannot be read may have been the one that asked for privacy.
        config.widget.private |= config.has_mistakes;
        config.alerts.push.private |= config.has_mistakes;
        config.privacy.replies &= !config.has_mistakes;
        (config, mistakes.iter().take(MAX_PROBLEMS).map(|mistake| Problem::new("config", mistake)).collect())
    }
}

fn source(home: &Home) -> anyhow::Result<String> {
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

/// The line and column of a byte offset.
pub fn position(source: &str, offset: usize) -> (usize, usize) {
    let before = source.get(..offset).unwrap_or(source);
    (before.matches('\n').count() + 1, before.rsplit('\n').next().unwrap_or_default().chars().count() + 1)
}
