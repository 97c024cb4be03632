//! The programs that show an output. Each has one rule for escaping text and one for laying out lines.

pub mod tmux_options;

use std::borrow::Cow;

use super::swiftbar;
use crate::config::outputs::Host;
use crate::tools::tmux::escape;

impl Host {
    /// For what the template itself says, which is the host's syntax.
    pub(super) fn pass(self, syntax: &str, out: &mut String) {
        match self {
            Self::Tmux => tmux_options::mark(syntax, out),
            _ => out.push_str(syntax),
        }
    }

    pub fn escape(self, text: &str, out: &mut String) {
        let text = without_controls(text);
        match self {
            Self::Plain | Self::Terminal | Self::StatusLine => out.push_str(&text),
            Self::Tmux => out.push_str(&escape::drawn(&text)),
            Self::SwiftBar | Self::Html | Self::Conky => swiftbar::mark_text(&text, out),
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
