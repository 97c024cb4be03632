//! Strips secrets from text, by the tables in [`rules`].
//!
//! A scanner rather than regexes, which take ten times as long over a large prompt while the agent waits for its
//! hook. It is linear: a candidate is judged on its first few bytes, and one that is taken is stepped over.

mod commands;
mod layout;
mod names;
mod rules;
mod shapes;
mod tables;
#[cfg(test)]
mod tests;
mod value;

use std::ops::Range;

const MARK: &str = "[redacted]";

/// Everything but the secrets stays as it is, control characters included.
pub fn redact(raw: &str) -> String {
    let (text, offsets) = normalized(raw);
    let mut secrets = Vec::new();
    shapes::find(&text, &mut secrets);
    commands::find(&text, &mut secrets);
    let lines = layout::lines(&text);
    layout::find(&text, &lines, &mut secrets);
    tables::find(&text, &lines, &mut secrets);
    secrets.retain(|secret| !secret.is_empty());
    secrets.sort_unstable_by_key(|secret| secret.start);
    let mut clean = String::with_capacity(raw.len());
    let mut copied = None;
    for Range { start, end } in secrets {
        let start = raw.floor_char_boundary(offsets[start]);
        if copied.is_none_or(|copied| start > copied) {
            clean.push_str(&raw[copied.unwrap_or(0)..start]);
            clean.push_str(MARK);
        }
        copied = copied.max(Some(raw.ceil_char_boundary(offsets[end - 1] + 1)));
    }
    clean + &raw[copied.unwrap_or(0)..]
}

/// The text as a person sees it, and where each of its bytes is in `raw`. Lines and their indentation stay. A wide
/// gap within a line, as between columns, becomes two spaces.
fn normalized(raw: &str) -> (Vec<u8>, Vec<usize>) {
    let (mut text, mut offsets) = (Vec::with_capacity(raw.len()), Vec::with_capacity(raw.len()));
    let (mut spaces, mut is_indent) = (0, true);
    for (at, c) in super::text::visible(raw) {
        match c {
            '\n' => (spaces, is_indent) = (0, true),
            '\t' | ' ' | '\u{a0}' => {
                spaces += if c == '\t' { 2 } else { 1 };
                continue;
            }
            _ => {
                // A diff's sign is part of the indentation.
                let width = if is_indent { spaces } else { spaces.min(2) };
                text.resize(text.len() + width, b' ');
                offsets.resize(text.len(), at.saturating_sub(1));
                (spaces, is_indent) = (0, is_indent && matches!(c, '+' | '-' | '>'));
            }
        }
        text.extend_from_slice(c.encode_utf8(&mut [0; 4]).as_bytes());
        offsets.extend(at..at + c.len_utf8());
    }
    (text, offsets)
}

fn run(bytes: &[u8], belongs: impl Fn(u8) -> bool) -> usize {
    bytes.iter().position(|b| !belongs(*b)).unwrap_or(bytes.len())
}

/// The end of `bytes` that is made of such bytes.
fn tail(bytes: &[u8], belongs: impl Fn(u8) -> bool) -> &[u8] {
    &bytes[bytes.iter().rposition(|b| !belongs(*b)).map_or(0, |at| at + 1)..]
}

fn head(bytes: &[u8], max: usize) -> &[u8] {
    &bytes[..bytes.len().min(max)]
}

fn ends_with(text: &[u8], ending: &str) -> bool {
    text.len() >= ending.len() && text[text.len() - ending.len()..].eq_ignore_ascii_case(ending.as_bytes())
}

fn is_one_of(word: &[u8], list: &[&str]) -> bool {
    list.iter().any(|listed| word.eq_ignore_ascii_case(listed.as_bytes()))
}

fn contains(text: &[u8], part: &str) -> bool {
    text.windows(part.len()).any(|window| window.eq_ignore_ascii_case(part.as_bytes()))
}

/// The pairs of bytes that a table's words begin or end with, which spares nearly every word a search of it.
struct Pairs([u128; 128]);

impl Pairs {
    const NONE: Self = Self([0; 128]);

    const fn with_starts(mut self, mut words: &[&str]) -> Self {
        while let [word, rest @ ..] = words {
            self.0[word.as_bytes()[0] as usize] |= 1 << word.as_bytes()[1];
            words = rest;
        }
        self
    }

    const fn with_ends(mut self, mut words: &[&str]) -> Self {
        while let [word, rest @ ..] = words {
            self.0[word.as_bytes()[word.len() - 2] as usize] |= 1 << word.as_bytes()[word.len() - 1];
            words = rest;
        }
        self
    }

    fn has(&self, first: u8, second: u8) -> bool {
        (first | second) < 128 && self.0[usize::from(first)] >> second & 1 == 1
    }

    fn may_start(&self, text: &[u8]) -> bool {
        matches!(*text, [first, second, ..] if self.has(first, second))
    }
}
