//! Strips secrets from text, by the tables in [`rules`].
//!
//! A scanner rather than regexes, which take ten times as long over a large prompt while the agent waits for its
//! hook. It is linear: a candidate is judged on its first few bytes, and one that is taken is stepped over.

mod bytes;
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

use bytes::{MARK, Pairs, contains, ends_with, head, is_one_of, run, tail};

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
    for (at, c) in super::visible::visible(raw) {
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
