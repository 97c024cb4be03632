//! Colour in each host's own words.

use std::fmt::Write;

use super::swiftbar;
use super::theme::{Color, Ink, hex};
use crate::config::outputs::Host;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Style {
    pub color: Option<Color>,
    pub fill: Option<Color>,
    pub bold: bool,
}

impl Style {
    /// `text` in this style, followed by a return to `outer`.
    pub fn apply(self, text: &str, outer: Self, host: Host) -> String {
        if self == outer || text.is_empty() {
            return text.into();
        }
        match host {
            Host::Terminal | Host::StatusLine => format!("{}{text}\x1b[0m{}", self.ansi(), outer.ansi()),
            Host::Tmux => format!("{}{text}#[default]{}", self.tmux(), outer.tmux()),
            Host::Waybar => format!("<span{}>{text}</span>", self.pango()),
            Host::SwiftBar => swiftbar::tinted(text, self.fill.or(self.color)),
            Host::Html => format!("<span style=\"{}\">{text}</span>", self.css()),
            Host::Conky => format!("{}{text}{}", self.conky(), outer.conky()),
            Host::Plain | Host::Json => text.into(),
        }
    }

    pub fn ansi(self) -> String {
        let ink = |ink: Ink| match ink {
            Ink::Index(index) => {
                let color = anstyle::Ansi256Color(index);
                color.into_ansi().map_or(color.into(), anstyle::Color::from)
            }
            Ink::Exact([red, green, blue]) => (red, green, blue).into(),
        };
        let [color, fill] = [self.color, self.fill].map(|color| color.map(|color| ink(color.terminal)));
        let style = anstyle::Style::new().fg_color(color).bg_color(fill);
        if self.bold { style.bold() } else { style }.render().to_string()
    }

    fn tmux(self) -> String {
        let colors = [("fg", self.color), ("bg", self.fill)];
        let set =
            colors.into_iter().filter_map(|(key, color)| Some(format!("{key}={}", name(color?, Host::Tmux))));
        let parts: Vec<_> = set.chain(self.bold.then(|| "bold".into())).collect();
        if parts.is_empty() { String::new() } else { format!("#[{}]", parts.join(",")) }
    }

    fn css(self) -> String {
        let mut rules = String::from(if self.bold { "font-weight:bold;" } else { "" });
        for (key, color) in [("color", self.color), ("background", self.fill)] {
            _ = color.map(|color| write!(rules, "{key}:{};", name(color, Host::Html)));
        }
        rules
    }

    /// Conky has no backgrounds.
    fn conky(self) -> String {
        self.fill.or(self.color).map_or("${color}".into(), |color| format!("${{color {}}}", hex(color.dark)))
    }

    fn pango(self) -> String {
        let mut attributes = String::from(if self.bold { " weight='bold'" } else { "" });
        for (key, color) in [("foreground", self.color), ("background", self.fill)] {
            _ = color.map(|color| write!(attributes, " {key}='{}'", hex(color.dark)));
        }
        attributes
    }
}

/// A colour as the host names it.
pub fn name(color: Color, host: Host) -> String {
    match (host, color.terminal) {
        (Host::SwiftBar, _) => swiftbar::shades(color),
        (Host::Tmux, Ink::Index(index)) => format!("colour{index}"),
        (Host::Tmux, Ink::Exact(rgb)) => hex(rgb),
        (Host::Html, _) => format!("light-dark({},{})", hex(color.light), hex(color.dark)),
        _ => hex(color.dark),
    }
}
