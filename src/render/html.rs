//! HTML. Text needs one escape in an element, and others in an attribute, a URL, a style and a script, so a
//! template only marks it, and it is escaped once what comes before it is known.

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use super::cells::filled_lines;
use super::host::pango;
use super::link::Url;
use super::swiftbar::TEXT;

const URL_ATTRIBUTES: [&str; 9] =
    ["href", "xlink:href", "src", "srcset", "srcdoc", "action", "formaction", "data", "poster"];

pub fn finish(output: &str) -> String {
    let mut page = Page::default();
    for line in filled_lines(output) {
        for (index, piece) in line.split(TEXT).enumerate() {
            if index % 2 == 0 { page.push(piece) } else { page.push_text(piece) }
        }
        page.push("\n");
    }
    page.html
}

#[derive(Clone, Copy, Default)]
enum Place {
    #[default]
    Content,
    Comment,
    ElementName,
    /// Between attributes, or in the name of one.
    Tag,
    /// With its quote, if it has one.
    Value(Option<char>),
}

/// The HTML so far, and where a browser would be after reading it.
#[derive(Default)]
struct Page {
    html: String,
    place: Place,
    /// Of the last tag; empty after a closing one.
    element: String,
    attribute: String,
    value_is_empty: bool,
}

impl Page {
    fn push(&mut self, html: &str) {
        for c in html.chars() {
            self.place = self.place_after(c.to_ascii_lowercase());
            self.html.push(c);
        }
    }

    fn place_after(&mut self, c: char) -> Place {
        let is_space = c.is_ascii_whitespace();
        let is_code = matches!(self.element.as_str(), "style" | "script");
        match self.place {
            Place::Content if self.html.ends_with('<') && c == '/' => self.element.clear(),
            Place::Content if is_code => {}
            Place::Content if self.html.ends_with("<!-") && c == '-' => return Place::Comment,
            Place::Content if self.html.ends_with('<') && c.is_ascii_alphabetic() => {
                self.element = c.into();
                return Place::ElementName;
            }
            Place::Comment if self.html.ends_with("--") && c == '>' => return Place::Content,
            Place::Content | Place::Comment => {}
            Place::ElementName | Place::Tag | Place::Value(None) if c == '>' => return Place::Content,
            Place::ElementName if is_space => return Place::Tag,
            Place::ElementName => self.element.push(c),
            Place::Tag if c == '=' => {
                self.value_is_empty = true;
                return Place::Value(None);
            }
            Place::Tag if is_space => {}
            Place::Tag if self.html.ends_with([' ', '\t', '\n', '"', '\'', '/']) => self.attribute = c.into(),
            Place::Tag => self.attribute.push(c),
            Place::Value(Some(quote)) if c == quote => return Place::Tag,
            Place::Value(None) if is_space && !self.value_is_empty => return Place::Tag,
            Place::Value(None) if self.value_is_empty && matches!(c, '"' | '\'') => {
                return Place::Value(Some(c));
            }
            Place::Value(_) => self.value_is_empty &= is_space,
        }
        self.place
    }

    fn push_text(&mut self, text: &str) {
        let escaped = match (self.place, self.element.as_str()) {
            (Place::Content, "style") => css(text),
            (Place::Content, "script") => script(text),
            // The template's own `<`, as in `<{{label}}>`, would make a tag of it.
            (Place::Content, _) if self.html.ends_with('<') => {
                self.html.pop();
                format!("&lt;{}", pango(text))
            }
            (Place::Content | Place::Comment, _) => pango(text),
            (Place::ElementName | Place::Tag, _) => text.replace(|c: char| !c.is_ascii_alphanumeric(), "-"),
            (Place::Value(Some(_)), _) => pango(&self.in_attribute(text)),
            (Place::Value(None), _) => escape(&self.in_attribute(text), "", |code| format!("&#{code};")),
        };
        self.push(&escaped);
    }

    fn in_attribute(&self, text: &str) -> String {
        match self.attribute.as_str() {
            "style" => css(text),
            event if event.starts_with("on") => script(text),
            other if !URL_ATTRIBUTES.contains(&other) => text.into(),
            _ if self.value_is_empty => Url::parse(text).map_or("#".into(), |url| url.0),
            _ => utf8_percent_encode(text, NON_ALPHANUMERIC).to_string(),
        }
    }
}

/// Colours and numbers pass as they are.
fn css(text: &str) -> String {
    escape(text, "#.%-_", |code| format!("\\{code:06x}"))
}

fn script(text: &str) -> String {
    escape(text, "", |code| format!("\\u{code:04x}"))
}

/// Spells out the ASCII characters other than letters, digits and `harmless`.
fn escape(text: &str, harmless: &str, spell: fn(u32) -> String) -> String {
    let is_plain = |c: char| !c.is_ascii() || c.is_ascii_alphanumeric() || harmless.contains(c);
    text.chars().map(|c| if is_plain(c) { c.into() } else { spell(c.into()) }).collect()
}
