use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::alerts::Interval;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Sessions {
    /// Whether the menu groups sessions by `state`, `project` or `folder`.
    pub group_by: Grouping,
    /// Keep ended conversations listed, greyed. Recently closed keeps ten either way.
    pub keep_ended: bool,
    /// Hide an unfiled session that needs nothing after this many silent hours; 0 never does.
    pub hide_after_hours: u32,
    /// A working session with no activity for this long shows as quiet; `off` never does.
    pub quiet_after: Interval,
    /// A system-wide SwiftBar shortcut for `burgee jump`, such as `CMD+OPTION+J`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub jump_hotkey: Option<Hotkey>,
    /// Opens a terminal for a session that has none. The command is appended:
    /// `["foot"]`, `["gnome-terminal", "--"]`.
    pub terminal: Vec<String>,
}

impl Default for Sessions {
    fn default() -> Self {
        Self {
            group_by: Grouping::State,
            keep_ended: true,
            hide_after_hours: 24,
            quiet_after: Interval::minutes(10),
            jump_hotkey: None,
            terminal: Vec::new(),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Grouping {
    #[default]
    State,
    Project,
    Folder,
}

/// Modifiers and one key, in the form that is safe as a SwiftBar parameter.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct Hotkey(pub String);

impl TryFrom<String> for Hotkey {
    type Error = String;

    fn try_from(typed: String) -> Result<Self, String> {
        let upper = typed.to_uppercase();
        let words: Vec<_> = upper.split(['+', '-']).map(str::trim).collect();
        let modifier = |word: &&str| match *word {
            "CMD" | "COMMAND" => Some("CMD"),
            "OPT" | "OPTION" | "ALT" => Some("OPTION"),
            "CTRL" | "CONTROL" => Some("CTRL"),
            "SHIFT" => Some("SHIFT"),
            _ => None,
        };
        let spelled = words.split_last().and_then(|(key, modifiers)| {
            let modifiers = modifiers.iter().map(modifier).collect::<Option<Vec<_>>>()?;
            let plain = !key.is_empty() && key.bytes().all(|b| b.is_ascii_alphanumeric());
            let usable = plain && !modifiers.is_empty() && modifier(key).is_none();
            usable.then(|| format!("{}+{key}", modifiers.join("+")))
        });
        spelled.map(Self).ok_or_else(|| {
            format!("'{typed}' is not a shortcut; join CMD, OPTION, CTRL or SHIFT and a key: CMD+OPTION+J")
        })
    }
}
