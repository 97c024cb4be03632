//! Where a value ends, and how much it looks like a secret.

use std::ops::Range;

use super::rules::{FILE_ENDINGS, NOT_SECRETS, REFERENCES};
use super::{contains, ends_with, head, is_one_of, run, tail};

/// A value is judged on this many bytes.
pub const SAMPLE: usize = 96;
/// How far past its first line a quoted value can run.
const MAX_QUOTED: usize = 4096;

/// From least to most like a secret.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Looks {
    /// A variable, a constant, a placeholder or code.
    Reference,
    Path,
    Words,
    /// Like a password that a person made up: `hunter2`.
    Odd,
    Random,
}

/// A quoted string or bare word, without its quotes.
pub struct Value<'a> {
    text: &'a [u8],
    pub start: usize,
    pub quote: Option<u8>,
    /// Ends a bare word, as a space does.
    stop: u8,
}

impl<'a> Value<'a> {
    pub fn at(text: &'a [u8], start: usize) -> Self {
        let (skip, quote) = match text[start..] {
            [b'"', b'"', b'"', ..] => (3, Some(b'"')),
            [quote @ (b'"' | b'\'' | b'`'), ..] => (1, Some(quote)),
            [b'\\', quote @ b'"', ..] | [b'$', quote @ b'\'', ..] => (2, Some(quote)),
            _ => (0, None),
        };
        Self { text, start: start + skip, quote, stop: b' ' }
    }

    /// The rest of a string that was opened before `start`.
    pub fn within(text: &'a [u8], start: usize, quote: u8) -> Self {
        Self { text, start, quote: Some(quote), stop: b' ' }
    }

    pub fn until(self, stop: u8) -> Self {
        Self { stop, ..self }
    }

    /// What follows the first `separator`.
    pub fn after(&self, separator: u8) -> Option<Self> {
        let start = self.start + self.sample().iter().position(|b| *b == separator)? + 1;
        Some(if self.quote.is_some() { Self { start, ..*self } } else { Self::at(self.text, start) })
    }

    pub fn sample(&self) -> &'a [u8] {
        &self.text[self.start..self.end(self.start + SAMPLE)]
    }

    pub fn looks(&self) -> Looks {
        looks(self.sample(), self.quote)
    }

    /// Its whole extent, if it looks at least so much like a secret.
    pub fn if_at_least(&self, least: Looks) -> Option<Range<usize>> {
        (self.looks() >= least).then(|| self.start..self.end(usize::MAX)).filter(|range| !range.is_empty())
    }

    fn end(&self, limit: usize) -> usize {
        let (text, start) = (self.text, self.start);
        let limit = limit.min(text.len());
        let escaped = |at: usize| text[at - 1] == b'\\';
        if let Some(quote) = self.quote {
            // In a string inside a string, the closing quote is escaped as the opening one was.
            let nested = text[..start].ends_with(b"\\\"");
            let closes = |at: &usize| text[*at] == quote && (nested || quote == b'\'' || !escaped(*at));
            let line_end = (start..limit).find(|at| text[*at] == b'\n' || closes(at)).unwrap_or(limit);
            // Only a quote that ends a line of the same paragraph closes one from an earlier line.
            let mut paragraph = (line_end..limit.min(line_end + MAX_QUOTED))
                .take_while(|at| !text[*at..].starts_with(b"\n\n"));
            let ends_value = |at: &usize| {
                *at == line_end || quote != b'`' && text.get(at + 1).is_none_or(|b| b"\n,;".contains(b))
            };
            let closing = paragraph.find(closes).filter(ends_value);
            return closing.map_or(line_end, |at| at - usize::from(nested && escaped(at)));
        }
        let ends_sentence =
            |at: usize| text[at] == b'.' && text.get(at + 1).is_none_or(|b| b" \n".contains(b));
        let ends = |at: &usize| match text[*at] {
            // A backslash before a line break carries the word on.
            b' ' | b'\n' => *at == start || !escaped(*at),
            // It may be the last word inside somebody else's quotes.
            b'"' | b'\'' | b'`' => {
                text.get(at + 1).is_none_or(|next| b" \n,;)]}|".contains(next) || ends_sentence(at + 1))
            }
            byte => byte == self.stop,
        };
        let end = (start..limit).find(ends).unwrap_or(limit);
        let word = &text[start..end];
        // A sentence's punctuation, and the end of Markdown's bold.
        let word = &word[..word.len() - tail(word, |b| b",;.\\".contains(&b)).len()];
        start + word.strip_suffix(b"**").unwrap_or(word).len()
    }
}

/// How far it is to the next word, over spaces and continued lines.
pub fn gap(text: &[u8]) -> usize {
    let mut length = 0;
    while length < SAMPLE {
        match text[length..] {
            // cmd and PowerShell.
            [b' ', b'^' | b'`', b'\n', ..] => length += 3,
            [b' ', ..] => length += 1,
            [b'\\', b' ' | b'\n', ..] => length += 2,
            _ => break,
        }
    }
    length
}

pub fn looks(value: &[u8], quote: Option<u8>) -> Looks {
    let pieces = || value.split(|b| !is_letter(*b) && !b.is_ascii_digit());
    let has_symbol = || value.iter().any(|b| b"!@#$%^&*".contains(b));
    let is_made_up = |piece: &[u8]| {
        piece.len() >= 6 && piece.iter().any(u8::is_ascii_digit) && piece.iter().any(|b| is_letter(*b))
    };
    if is_reference(value, quote) {
        Looks::Reference
    } else if FILE_ENDINGS.iter().any(|ending| ends_with(value, ending)) {
        Looks::Path
    } else if pieces().any(is_random) {
        Looks::Random
    } else if matches!(value, [b'/', ..] | [b'.' | b'~', b'/', ..] | [b'.', b'.', b'/', ..]) {
        Looks::Path
    } else if value.contains(&b'/') || value[..value.len() - 1].contains(&b'.') && !has_symbol() {
        Looks::Words
    } else if pieces().any(is_made_up) || has_symbol() && value.iter().any(u8::is_ascii_digit) {
        Looks::Odd
    } else {
        Looks::Words
    }
}

fn is_letter(b: u8) -> bool {
    b.is_ascii_alphabetic() || !b.is_ascii()
}

fn is_reference(value: &[u8], quote: Option<u8>) -> bool {
    let is_name = |name: &[u8]| {
        let one_case = !name.iter().any(u8::is_ascii_lowercase) || !name.iter().any(u8::is_ascii_uppercase);
        one_case && name.iter().all(|b| b.is_ascii_alphanumeric() || b"_-/.:$".contains(b))
    };
    let name = run(value, |b| b.is_ascii_alphabetic() || b"_.:".contains(&b));
    let is_code = quote.is_none()
        && name > 2
        && matches!(value[name..], [b'(' | b'[' | b'<', ..] if value[name..].iter().filter(|b| b.is_ascii_digit()).count() < 2);
    match value {
        [b'$', b'(', ..] | [b'{', b'{', ..] | [b'<', .., b'>'] => true,
        // `${NAME:-default}` may hold one.
        [b'$', b'{', ..] => !contains(value, ":-"),
        [b'%', name @ .., b'%'] if is_name(name) => true,
        [b'$', b'e' | b'E', b'n', b'v', b':', ..] => true,
        [b'$', name @ ..] => quote != Some(b'\'') && is_name(name),
        [b'0'..=b'9'] | [b'0'..=b'9', b'0'..=b'9'] => true,
        _ => {
            is_code
                || !value.iter().any(|b| is_letter(*b) || b.is_ascii_digit())
                || value.starts_with(super::MARK.as_bytes())
                || is_one_of(&value[..run(value, |b| !b")}".contains(&b))], NOT_SECRETS)
                || REFERENCES.iter().any(|start| head(value, start.len()) == start.as_bytes())
        }
    }
}

/// Random text changes between digits, capitals and small letters far more often than a name does.
fn is_random(piece: &[u8]) -> bool {
    if piece.len() < 8 || !piece.is_ascii() {
        return false;
    }
    let count = |is: fn(u8, u8) -> bool| piece.windows(2).filter(|pair| is(pair[0], pair[1])).count();
    let turns = count(|a, b| a.is_ascii_digit() != b.is_ascii_digit());
    let humps = count(|a, b| a.is_ascii_lowercase() && b.is_ascii_uppercase());
    let is_camel_case =
        turns == 0 && humps > 0 && count(|a, b| a.is_ascii_uppercase() && b.is_ascii_uppercase()) == 0;
    turns >= 3 || (turns + humps) * 3 >= piece.len() || piece.len() >= 20 && !is_camel_case
}

/// Whether it reads as a name, such as `learn-pipeline-v2`.
pub fn is_words(body: &[u8]) -> bool {
    body.split(|b| !b.is_ascii_alphanumeric()).all(|piece| {
        let letters = run(piece, |b| b.is_ascii_alphabetic());
        let digits = &piece[letters..];
        piece.len() < 16
            && digits.len() <= 3 + usize::from(letters == 0)
            && digits.iter().all(u8::is_ascii_digit)
            && !is_random(piece)
    })
}
