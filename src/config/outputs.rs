use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::render::Host;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Widget {
    /// Leave titles, commands, questions and plan steps out of the feed.
    pub private: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Output {
    /// The template's name: a shipped one such as `waybar`, or a file of yours in `templates/`.
    template: String,
    /// Whose escaping and colours to use. By default it follows the template's name, else `plain`.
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
