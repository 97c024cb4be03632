//! Links in each host's own words.

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};

use super::host::pango;
use crate::config::outputs::Host;

const MAX_URL_BYTES: usize = 2000;
/// Other schemes can start a program.
const SCHEMES: [&str; 3] = ["https://", "http://", "mailto:"];
/// What is syntax to some host.
const UNSAFE: &AsciiSet =
    &CONTROLS.add(b'"').add(b'\'').add(b'<').add(b'>').add(b'\\').add(b'`').add(b'|').add(b'~');

/// Around a URL on a SwiftBar line. Text never holds control characters, so it cannot be forged.
const HREF: char = '\x03';

/// A URL that is safe to open, in characters that no host reads as syntax.
pub struct Url(pub String);

impl Url {
    pub fn parse(text: &str) -> Option<Self> {
        let has_scheme = |scheme: &&str| {
            text.len() > scheme.len()
                && text.as_bytes()[..scheme.len()].eq_ignore_ascii_case(scheme.as_bytes())
        };
        // One that was cut or redacted would lead somewhere else.
        let is_whole = !text.ends_with('…') && !text.contains("[redacted]");
        let is_one_word = !text.contains(|c: char| c.is_control() || c.is_whitespace());
        (SCHEMES.iter().any(has_scheme) && is_whole && is_one_word && text.len() <= MAX_URL_BYTES)
            .then(|| Self(utf8_percent_encode(text, UNSAFE).to_string()))
    }

    /// `text`, linked if the host has links.
    pub fn apply(&self, text: &str, host: Host, colored: bool) -> String {
        let url = &self.0;
        match host {
            _ if text.is_empty() => String::new(),
            Host::Terminal if !colored => text.into(),
            Host::Terminal | Host::StatusLine => format!("\x1b]8;;{url}\x07{text}\x1b]8;;\x07"),
            Host::SwiftBar => format!("{text}{HREF}{url}{HREF}"),
            Host::Waybar | Host::Html => format!("<a href='{}'>{text}</a>", pango(url)),
            Host::Tmux | Host::Conky | Host::Plain | Host::Json => text.into(),
        }
    }
}

/// Makes the first link on each line of a menu its `href=`. It goes first, so that the template's own wins.
pub fn as_parameters(menu: &str) -> std::borrow::Cow<'_, str> {
    let line = |line: &str| {
        let mut rest: String = line.split(HREF).step_by(2).collect();
        if let Some(url) = line.split(HREF).nth(1) {
            match first_pipe(&rest) {
                Some(pipe) => rest.insert_str(pipe + 1, &format!(" href={url} ")),
                None => rest += &format!(" | href={url}"),
            }
        }
        rest + "\n"
    };
    if menu.contains(HREF) { menu.lines().map(line).collect::<String>().into() } else { menu.into() }
}

/// Text and colours lie between a pair of control characters, and a pipe there is not syntax.
fn first_pipe(line: &str) -> Option<usize> {
    let mut is_marked = false;
    line.find(|c: char| {
        is_marked ^= c.is_control() && !c.is_whitespace() && c != '\x1b';
        c == '|' && !is_marked
    })
}
