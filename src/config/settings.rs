use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{alerts, history, machines, outputs, privacy, sessions, sources, theme, usage, values};
use crate::session::Millis;

/// burgee's settings. Every key is optional.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// Colours and glyphs: a theme, or a list, the later over the earlier.
    pub theme: theme::Themes,
    /// Whether your terminal is `light` or `dark`. `auto` goes by Claude Code's theme and `COLORFGBG`.
    pub background: theme::Background,
    /// More config folders to watch, and labels for any.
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
    /// Other machines and containers to list.
    pub machines: Vec<machines::Machine>,
    /// Some of the file could not be used.
    #[serde(skip)]
    pub has_mistakes: bool,
    /// What may be stored and deleted. A mistake or a save in progress changes what is shown, and not this.
    #[serde(skip)]
    pub retention: privacy::Retention,
    /// The file has only just changed, and must be read again at this time.
    #[serde(skip)]
    pub settles_at: Option<Millis>,
}
