use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Widget {
    /// Leave titles, commands, questions, replies and plan steps out of the widgets and their feed.
    pub private: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct StatusLine {
    /// Show only the line about who else needs you.
    pub waiting_only: bool,
    /// The first line's segments, in order, from `burgee template vars segments`.
    pub segments: Option<Vec<String>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Output {
    /// A shipped template such as `waybar`, or yours in `templates/`.
    template: String,
    /// Whose escaping and colours to use; by default, from the template's name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub host: Option<Host>,
    /// The file to keep current; `~` and relative paths start at your home.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<PathBuf>,
    /// A program and its arguments, run after each change with the output on its standard input.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub command: Vec<String>,
}

impl Output {
    pub fn template(&self) -> &str {
        self.template.trim().trim_end_matches(".hbs")
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
#[value(rename_all = "lower")]
pub enum Host {
    /// Text as it is, with no colour.
    #[default]
    Plain,
    /// Text with ANSI colours.
    Terminal,
    /// Claude Code's status line.
    StatusLine,
    /// A tmux user option.
    Tmux,
    /// A SwiftBar menu.
    SwiftBar,
    /// A JSON document.
    Json,
    /// One line of JSON that holds Pango markup.
    Waybar,
    /// An HTML page.
    Html,
    /// Conky's text.
    Conky,
}

impl Host {
    /// Going by a template's name: `tmux-window` and `swiftbar/row` follow `tmux` and `swiftbar`.
    pub fn of(name: &str) -> Self {
        match name.trim_start_matches("looks/").split(['-', '/']).next().unwrap_or(name) {
            "status" | "usage" => Self::Terminal,
            "statusline" => Self::StatusLine,
            "tmux" => Self::Tmux,
            "swiftbar" => Self::SwiftBar,
            "widget" => Self::Json,
            "waybar" => Self::Waybar,
            "card" => Self::Html,
            "conky" => Self::Conky,
            _ => Self::Plain,
        }
    }
}
