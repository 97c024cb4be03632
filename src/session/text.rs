//! The one way for outside text to become text that is shown or kept: flatten, redact, then cut.

use unicode_segmentation::UnicodeSegmentation;

pub use super::redact::redact;

/// Longer text is dropped whole: cutting it first could leave half a secret unrecognised.
pub const MAX_INPUT_BYTES: usize = 32 * 1024;

/// Lengths, in characters as a person counts them.
pub const NAME: usize = 80;
pub const LINE: usize = 120;
pub const DETAIL: usize = 400;

/// One line with no secrets, at most `max` characters long; `None` if nothing is left.
pub fn sanitize(raw: &str, max: usize) -> Option<String> {
    if raw.len() > MAX_INPUT_BYTES {
        return None;
    }
    // Line breaks stay until the secrets are out, since they say where a command ends.
    Some(cut(redact(&squeeze(raw, '\n')).replace('\n', " "), max)).filter(|text| !text.is_empty())
}

/// Drops colour sequences and direction overrides, and turns each run of controls or spaces into one space.
pub fn flatten(raw: &str) -> String {
    squeeze(raw, ' ')
}

/// A run that holds a line break becomes `line_break`.
fn squeeze(raw: &str, line_break: char) -> String {
    let mut line = String::with_capacity(raw.len());
    let mut chars = raw.chars().peekable();
    while let Some(c) = chars.next() {
        match c {
            '\x1b' if chars.next_if_eq(&'[').is_some() => {
                while chars.next_if(|c| (' '..='?').contains(c)).is_some() {}
                chars.next_if(|c| ('@'..='~').contains(c));
            }
            '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}' => {}
            c if c.is_control() || matches!(c, ' ' | '\u{2028}' | '\u{2029}') => {
                if !line.is_empty() && !line.ends_with([' ', '\n']) {
                    line.push(' ');
                }
                if c == '\n' && line.ends_with(' ') {
                    line.pop();
                    line.push(line_break);
                }
            }
            c => line.push(c),
        }
    }
    line.truncate(line.trim_end().len());
    line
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
    fn cuts_whole_characters_and_counts_the_ellipsis() {
        assert_eq!(sanitize("日本語です", 5).unwrap(), "日本語です");
        assert_eq!(sanitize("日本語ですね", 5).unwrap(), "日本語で…");
        assert_eq!(sanitize("ab👨‍👩‍👧cd", 4).unwrap(), "ab👨‍👩‍👧…");
        assert!(sanitize(&format!("a{}", "\u{301}".repeat(5000)), 10).unwrap().len() < 200);
    }

    #[test]
    fn redacts_before_cutting_and_drops_what_is_too_long() {
        assert_eq!(sanitize("use ghp_abcdefghijklmnopqrstuvwxyz now", 15).unwrap(), "use [redacted]…");
        assert_eq!(sanitize(&"a ".repeat(MAX_INPUT_BYTES), 15), None);
        assert_eq!(sanitize(" \n ", 15), None);
    }
}
