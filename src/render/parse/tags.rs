//! Splits a template into text and tags.

use super::Parsed;
use super::expr::{Head, Mistake, Reader};
use crate::render::syntax::At;

pub const ONLY_DECORATOR: &str = "the only decorator is {{#*inline \"name\"}}";
const UNCLOSED: &str = "this {{ has no }} to close it";
const UNREADABLE: &str = "this tag cannot be read; look for a missing quote, bracket or name";

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Comment,
    Print {
        raw: bool,
    },
    Partial,
    Open,
    OpenInverted,
    OpenPartial,
    OpenInline,
    Else,
    /// `{{else if …}}`
    ElseOpen,
    Close,
}

/// What follows `{{`, the longer signs first.
const SIGNS: [(&str, Kind); 8] = [
    ("#>", Kind::OpenPartial),
    ("#*", Kind::OpenInline),
    ("#", Kind::Open),
    (">", Kind::Partial),
    ("/", Kind::Close),
    ("^", Kind::OpenInverted),
    ("{", Kind::Print { raw: true }),
    ("&", Kind::Print { raw: true }),
];

/// On which sides a tag has a `~`.
#[derive(Clone, Copy, Default)]
pub struct Strip {
    pub before: bool,
    pub after: bool,
}

pub struct Tag {
    pub at: At,
    pub kind: Kind,
    pub strip: Strip,
    pub head: Head,
}

pub enum Token<'s> {
    Text(&'s str),
    Tag(Tag),
}

enum Mode {
    Usual,
    /// After the backslash of `\{{`.
    Escaped,
    /// After `{{{{raw}}}}`.
    Raw,
}

pub struct Scanner<'s> {
    rest: &'s str,
    at: At,
    mode: Mode,
}

impl<'s> Scanner<'s> {
    pub fn new(source: &'s str) -> Self {
        Self { rest: source, at: At(1, 1), mode: Mode::Usual }
    }

    pub fn next(&mut self) -> Parsed<Option<Token<'s>>> {
        let rest = self.rest;
        let next_tag = |from: usize| rest[from..].find("{{").map(|found| from + found);
        let text = match std::mem::replace(&mut self.mode, Mode::Usual) {
            _ if rest.is_empty() => return Ok(None),
            Mode::Raw => self.take(raw_length(rest)),
            Mode::Escaped => self.take(next_tag(2).map_or(rest.len(), |tag| tag - backslashes(&rest[..tag]))),
            Mode::Usual => match next_tag(0) {
                None => self.take(rest.len()),
                Some(0) => return self.tag().map(|tag| Some(Token::Tag(tag))),
                Some(tag) => {
                    let text = self.take(tag);
                    if backslashes(text) == 1 {
                        self.mode = Mode::Escaped;
                    }
                    text.strip_suffix('\\').unwrap_or(text)
                }
            },
        };
        if text.is_empty() { self.next() } else { Ok(Some(Token::Text(text))) }
    }

    fn take(&mut self, length: usize) -> &'s str {
        let (taken, rest) = self.rest.split_at(length);
        for c in taken.chars() {
            self.at = if c == '\n' { At(self.at.0 + 1, 1) } else { At(self.at.0, self.at.1 + 1) };
        }
        self.rest = rest;
        taken
    }

    fn tag(&mut self) -> Parsed<Tag> {
        let (at, inside) = (self.at, &self.rest[2..]);
        let mut reader = Reader::new(inside);
        let (kind, strip, head) = self.read(&mut reader).map_err(|mistake| {
            let is_closed = inside.split("{{").next().is_some_and(|tag| tag.contains("}}"));
            let message = match mistake {
                Mistake::TooDeep => super::too_deep(),
                _ if inside.trim_start_matches('~').starts_with('*') => ONLY_DECORATOR.into(),
                _ if is_closed && !inside.trim_start_matches('~').starts_with('!') => UNREADABLE.into(),
                _ => UNCLOSED.into(),
            };
            (at, message)
        })?;
        self.take(self.rest.len() - reader.rest.len());
        Ok(Tag { at, kind, strip, head })
    }

    fn read(&mut self, reader: &mut Reader) -> Result<(Kind, Strip, Head), Mistake> {
        if reader.eat("{{") {
            let kind = if reader.eat("/") { Kind::Close } else { Kind::Open };
            let head = reader.head()?;
            reader.expect("}}}}")?;
            self.mode = if kind == Kind::Open { Mode::Raw } else { Mode::Usual };
            return Ok((kind, Strip::default(), head));
        }
        let before = reader.eat("~");
        if reader.rest.starts_with('!') {
            let is_end =
                |text: &str| !text.starts_with("!--") || text.ends_with("--") || text.ends_with("--~");
            let rest = reader.rest;
            let mut ends = rest.match_indices('}').map(|(end, _)| rest.split_at(end));
            let (text, end) =
                ends.find(|(text, end)| end.starts_with("}}") && is_end(text)).ok_or(Mistake::Unreadable)?;
            reader.rest = &end[2..];
            return Ok((Kind::Comment, Strip { before, after: text.ends_with('~') }, Head::default()));
        }
        let (sign, kind) = match SIGNS.into_iter().find(|sign| reader.eat(sign.0)) {
            Some(found) => found,
            None if reader.eat_word("else") => ("", Kind::ElseOpen),
            None => ("", Kind::Print { raw: false }),
        };
        let (kind, head) = match kind {
            Kind::OpenInverted | Kind::ElseOpen if reader.is_at_end() => (Kind::Else, Head::default()),
            kind => (kind, reader.head()?),
        };
        if sign == "{" {
            reader.expect("}")?;
        }
        let after = reader.eat("~");
        reader.expect("}}")?;
        Ok((kind, Strip { before, after }, head))
    }
}

/// How many end `text`, up to two: one escapes a tag, and two are a backslash.
fn backslashes(text: &str) -> usize {
    text.bytes().rev().take(2).take_while(|byte| *byte == b'\\').count()
}

/// Up to the tag that closes a raw block, which may hold other raw blocks.
fn raw_length(text: &str) -> usize {
    let mut open = 1;
    let closes = |(start, _): &(usize, &str)| {
        open += if text[start + 4..].starts_with('/') { -1 } else { 1 };
        open == 0
    };
    text.match_indices("{{{{").find(closes).map_or(text.len(), |(start, _)| start)
}
