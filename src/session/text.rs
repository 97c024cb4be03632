//! The one way for outside text to become text that is shown or kept: redact, flatten, then cut.

use unicode_segmentation::UnicodeSegmentation;

pub use super::redact::redact;
use super::visible::visible;

/// Of longer text, only the start and the end are read.
pub const MAX_INPUT_BYTES: usize = 32 * 1024;
/// Far more than is shown of either end, so that a secret there is still seen with what gives it away.
pub const START_BYTES: usize = 6 * 1024;
pub const END_BYTES: usize = 12 * 1024;
/// Stands for the middle of a text that was too long to read.
pub const GAP: &str = "\0…\0";

/// Lengths, in characters as a person counts them.
pub const NAME: usize = 80;
pub const LINE: usize = 120;
pub const DETAIL: usize = 400;

/// One line with no secrets, at most `max` characters long; `None` if nothing is left.
pub fn sanitize(raw: &str, max: usize) -> Option<String> {
    let line = match ends(raw) {
        Some((start, _)) => {
            Some(flatten(&redact(&without_links(start)))).filter(|line| !line.is_empty())? + "…"
        }
        None => flatten(&redact(&without_links(raw))),
    };
    Some(cut(line, max)).filter(|text| !text.is_empty())
}

/// The start and end of a text that is too long, in whole words: half a secret would not be recognised.
pub fn ends(raw: &str) -> Option<(&str, &str)> {
    let (start, end) = raw.split_once(GAP).or((raw.len() > MAX_INPUT_BYTES).then_some((raw, raw)))?;
    let start = &start[..start.floor_char_boundary(START_BYTES)];
    let end = &end[end.ceil_char_boundary(end.len().saturating_sub(END_BYTES))..];
    let in_word = |c: char| c.is_ascii_graphic();
    Some((start.trim_end_matches(in_word), end.trim_start_matches(in_word)))
}

/// Drops colour sequences and direction overrides, and turns each run of controls or spaces into one space.
pub fn flatten(raw: &str) -> String {
    let mut line = String::with_capacity(raw.len());
    for (_, c) in visible(raw) {
        if !matches!(c, ' ' | '\t' | '\n') {
            line.push(c);
        } else if !line.is_empty() && !line.ends_with(' ') {
            line.push(' ');
        }
    }
    line.truncate(line.trim_end().len());
    line
}

/// Takes out the sequences that make a terminal's links and titles. One that is cut short ends with its line.
fn without_links(raw: &str) -> String {
    let mut parts = raw.split("\x1b]");
    let first = parts.next();
    let rests = parts.map(|part| {
        let rest = part.trim_start_matches(|c: char| !c.is_control());
        rest.strip_prefix("\x1b\\").or(rest.strip_prefix('\x07')).unwrap_or(rest)
    });
    first.into_iter().chain(rests).collect()
}

/// For text that has been sanitized already.
pub fn cut(mut text: String, max: usize) -> String {
    if text.len() <= max {
        return text;
    }
    // One character can carry any number of combining marks, so bytes are limited too.
    let max_bytes = max * 16;
    let mut ends = text.grapheme_indices(true).map(|(start, grapheme)| start + grapheme.len());
    let kept = ends.by_ref().take(max.saturating_sub(1)).take_while(|end| *end <= max_bytes).last();
    if text.len() > max_bytes || ends.nth(1).is_some() {
        text.truncate(text[..kept.unwrap_or(0)].trim_end().len());
        text.push('…');
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn flattens_controls_and_colours() {
        assert_eq!(flatten(" a\r\n\tb\x1b[31mRED\x1b[0m\u{202e}c\u{9b}d\u{2028}"), "a bREDc d");
    }

    #[test]
    fn escape_sequences_leave_only_their_text() {
        let raw = "\x1b]8;;https://a.example\x1b\\T-1\x1b]8;;\x07 pr\x1b(B\x1b[mod\x1b]0;cut\nshort";
        assert_eq!(sanitize(raw, 40).unwrap(), "T-1 prod short");
    }

    #[test]
    fn cuts_whole_characters_and_counts_the_ellipsis() {
        assert_eq!(sanitize("日本語です", 5).unwrap(), "日本語です");
        assert_eq!(sanitize("日本語ですね", 5).unwrap(), "日本語で…");
        assert_eq!(sanitize("ab👨‍👩‍👧cd", 4).unwrap(), "ab👨‍👩‍👧…");
        assert!(sanitize(&format!("a{}", "\u{301}".repeat(5000)), 10).unwrap().len() < 200);
    }

    #[test]
    fn redacts_before_cutting() {
        assert_eq!(sanitize("use ghp_abcdefghijklmnopqrstuvwxyz now", 15).unwrap(), "use [redacted]…");
        assert_eq!(sanitize(&"a ".repeat(MAX_INPUT_BYTES), 6).unwrap(), "a a a…");
        assert_eq!(sanitize(&format!("use ghp_abc{GAP}def now"), 15).unwrap(), "use…");
        assert_eq!(sanitize(" \n ", 15), None);
    }
}
