//! The programs that show an output. Each has one rule for escaping text and one for laying out lines.

use std::borrow::Cow;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::theme::{Color, Theme};
use super::{Renderer, cells, swiftbar};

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
}

impl Host {
    /// Going by a template's name: `tmux-window` and `swiftbar/row` follow `tmux` and `swiftbar`.
    pub fn of(name: &str) -> Self {
        match name.split(['-', '/']).next().unwrap_or(name) {
            "status" | "usage" => Self::Terminal,
            "statusline" => Self::StatusLine,
            "tmux" => Self::Tmux,
            "swiftbar" => Self::SwiftBar,
            "widget" => Self::Json,
            "waybar" => Self::Waybar,
            _ => Self::Plain,
        }
    }

    /// The shipped template that stands in for a broken one of the user's own.
    pub(super) fn stand_in(self) -> &'static str {
        match self {
            Self::Plain | Self::Terminal => "status",
            Self::StatusLine => "statusline",
            Self::Tmux => "tmux",
            Self::SwiftBar => "swiftbar",
            Self::Json => "widget",
            Self::Waybar => "waybar",
        }
    }

    pub fn escape(self, text: &str, out: &mut String) {
        let text = without_controls(text);
        match self {
            Self::Plain | Self::Terminal | Self::StatusLine => out.push_str(&text),
            Self::Tmux => out.push_str(&text.replace('#', "##")),
            Self::SwiftBar => swiftbar::mark_text(&text, out),
            Self::Json => out.push_str(&within_json(&text)),
            Self::Waybar => out.push_str(&within_json(&pango(&text))),
        }
    }
}

pub fn without_controls(text: &str) -> Cow<'_, str> {
    let unsafe_char = |c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}');
    if text.contains(unsafe_char) { text.replace(unsafe_char, " ").into() } else { text.into() }
}

fn within_json(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"")
}

pub fn pango(text: &str) -> String {
    let entities = [("&", "&amp;"), ("<", "&lt;"), (">", "&gt;"), ("'", "&#39;"), ("\"", "&quot;")];
    entities.iter().fold(text.into(), |text: String, (sign, entity)| text.replace(sign, entity))
}

/// The lines that hold something, without their indentation.
pub fn filled_lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().map(str::trim_ascii).filter(|line| !line.is_empty())
}

/// What one render is for.
pub struct Stage<'a> {
    pub renderer: &'a Renderer,
    pub host: Host,
    pub theme: &'a Theme,
    pub now: i64,
    /// The cells that a line may take.
    pub columns: Option<usize>,
    pub colored: bool,
}

impl Stage<'_> {
    pub fn cut(&self, line: &str, cells: usize) -> String {
        cells::cut(line, cells, self.theme.glyph("ellipsis"))
    }

    pub fn escaped(&self, text: &str) -> String {
        let mut escaped = String::new();
        self.host.escape(text, &mut escaped);
        escaped
    }

    /// `None` where colour is off.
    pub fn color(&self, role: &str) -> Option<Color> {
        self.theme.color(role).filter(|_| self.colored)
    }

    /// Lays a template's output out for the host, or says why the host could not use it.
    pub fn finish(&self, output: &str) -> Result<String, String> {
        let fitted = |line: &str| self.cut(line, self.columns.unwrap_or(usize::MAX)) + "\n";
        Ok(match self.host {
            Host::Plain | Host::Terminal => output.into(),
            Host::StatusLine => filled_lines(output).map(fitted).collect(),
            Host::Tmux => {
                let line = filled_lines(output).collect::<Vec<_>>().join(" ");
                // A mark that follows a window's name brings its own space.
                let spaced = output.starts_with(' ') && !line.is_empty();
                if spaced { format!(" {line}") } else { line }
            }
            Host::SwiftBar => swiftbar::finish(output)?,
            Host::Json | Host::Waybar => {
                let document: serde_json::Value = serde_json::from_str(output).map_err(|error| {
                    let near = output.lines().nth(error.line().saturating_sub(1)).unwrap_or_default();
                    let cause = error.to_string();
                    let cause = cause.split(" at line").next().unwrap_or_default();
                    // The line is the user's text, which a private feed must not carry.
                    let key = near.split('"').nth(1).filter(|_| near.contains("\":"));
                    let place = key.map(|key| format!(" near \"{}\"", self.cut(key, 20))).unwrap_or_default();
                    format!("the output is not JSON: {cause}{place}, on line {} of the output", error.line())
                })?;
                format!("{document}\n")
            }
        })
    }
}
