//! What one render is for, and the last layout of its output.

use std::sync::OnceLock;

use super::cells::{self, filled_lines};
use super::host::{tmux_options, without_controls};
use super::theme::{Color, Theme};
use super::{conky, html, link, swiftbar};
use crate::config::outputs::Host;
use crate::system::Home;

/// What one render is for.
pub struct Stage<'a> {
    pub home: &'a Home,
    pub program: OnceLock<String>,
    pub host: Host,
    pub theme: &'a Theme,
    pub now: i64,
    /// The cells that a line may take.
    pub columns: Option<usize>,
    pub colored: bool,
    /// The terminal's background is.
    pub is_light: bool,
    /// Whether SwiftBar says that its menu is light.
    pub appearance: Option<bool>,
}

impl Stage<'_> {
    /// The path that a click runs: the one that `burgee install` chose, since it survives upgrades.
    pub fn program(&self) -> &str {
        self.program.get_or_init(|| {
            let path = crate::tools::program::burgee(self.home).unwrap_or_default();
            without_controls(path.to_str().unwrap_or_default()).into()
        })
    }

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
        let color = self.theme.color(role).filter(|_| self.colored)?;
        Some(Color {
            only: self.appearance.map(|is_light| if is_light { color.light } else { color.dark }),
            ..color
        })
    }

    /// For text with no fill behind it. A filled stretch brings its own background, and reads on any.
    pub fn ink(&self, role: &str) -> Option<Color> {
        self.color(role).map(|color| {
            if self.is_light { Color { terminal: color.light_terminal, ..color } } else { color }
        })
    }

    /// Lays a template's output out for the host, or says why the host could not use it.
    pub fn finish(&self, output: &str) -> Result<String, String> {
        let filled = |line: &str| cells::fill(line, self.columns.unwrap_or(0));
        let fitted = |line: &str| {
            // Claude Code trims each line, but not behind an escape sequence.
            let guard = if line.starts_with(cells::FILL) { "\x1b[0m" } else { "" };
            format!("{guard}{}\n", self.cut(&filled(line), self.columns.unwrap_or(usize::MAX)))
        };
        let spread = (self.host != Host::StatusLine && output.contains(cells::FILL))
            .then(|| output.split('\n').map(filled).collect::<Vec<_>>().join("\n"));
        let output = spread.as_deref().unwrap_or(output);
        Ok(match self.host {
            Host::Plain | Host::Terminal => output.into(),
            Host::StatusLine => filled_lines(output).map(fitted).collect(),
            Host::Tmux => {
                let line = tmux_options::finish(&filled_lines(output).collect::<Vec<_>>().join(" "));
                // A mark that follows a window's name brings its own space.
                let spaced = output.starts_with(' ') && !line.is_empty();
                if spaced { format!(" {line}") } else { line }
            }
            Host::SwiftBar => swiftbar::finish(&link::as_parameters(output))?,
            Host::Html => html::finish(output),
            Host::Conky => conky::finish(output),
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
