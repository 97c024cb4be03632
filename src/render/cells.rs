//! Text measured as a terminal draws it: in cells, with escape sequences taking none.

use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

/// Splits a line into stretches of text, each with the escape sequence that follows it.
pub(super) fn stretches(mut line: &str) -> impl Iterator<Item = (&str, &str)> {
    std::iter::from_fn(move || {
        let (text, rest) = line.split_at(line.find('\x1b').unwrap_or(line.len()));
        let length = match rest.as_bytes().get(1) {
            Some(b'[') => rest[2..].find(|c| ('@'..='~').contains(&c)).map(|end| end + 3),
            Some(b']') => rest[2..]
                .find(['\x07', '\x1b'])
                .map(|end| end + if rest[2 + end..].starts_with("\x1b\\") { 4 } else { 3 }),
            _ => Some(rest.len().min(1)),
        };
        let (sequence, rest) = rest.split_at(length.unwrap_or(rest.len()));
        (!std::mem::replace(&mut line, rest).is_empty()).then_some((text, sequence))
    })
}

pub fn width(line: &str) -> usize {
    let cells = |text: &str| if text.is_ascii() { text.len() } else { text.width() };
    stretches(line).map(|(text, _)| cells(text)).sum()
}

pub fn without_escapes(line: &str) -> String {
    stretches(line).map(|(text, _)| text).collect()
}

/// At most `max` cells, the ellipsis included. Characters stay whole, and every escape sequence is kept, so
/// that colours and links still end.
pub fn cut(line: &str, max: usize, ellipsis: &str) -> String {
    if width(line) <= max {
        return line.into();
    }
    let ellipsis = if ellipsis.width() < max { ellipsis } else { "" };
    let (mut kept, mut room) = (String::new(), Some(max - ellipsis.width()));
    for (text, sequence) in stretches(line) {
        for character in text.graphemes(true) {
            let Some(before) = room else { break };
            room = before.checked_sub(character.width());
            if room.is_none() {
                kept.truncate(kept.trim_end_matches(' ').len());
            }
            kept.push_str(if room.is_some() { character } else { ellipsis });
        }
        kept.push_str(sequence);
    }
    kept
}

/// Breaks at spaces, and within a word that is wider than a line.
pub fn wrap(text: &str, max: usize) -> Vec<String> {
    let mut lines = Vec::<String>::new();
    let mut used = 0;
    for word in text.split(' ').filter(|word| !word.is_empty()) {
        let mut fits = lines.last().is_some() && used + 1 + word.width() <= max;
        for character in fits.then_some(" ").into_iter().chain(word.graphemes(true)) {
            match lines.last_mut().filter(|_| fits && used + character.width() <= max) {
                Some(line) => line.push_str(character),
                None => {
                    lines.push(character.into());
                    (fits, used) = (true, 0);
                }
            }
            used += character.width();
        }
    }
    lines
}

/// The lines that hold something, without their indentation.
pub fn filled_lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().map(str::trim_ascii).filter(|line| !line.is_empty())
}

pub fn padding(text: &str, cells: usize) -> String {
    " ".repeat(cells.saturating_sub(width(text)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn measures_wide_characters_and_skips_escapes() {
        assert_eq!(width("\x1b[1;31m日本\x1b[0m👨‍👩‍👧e\u{301}"), 7);
        assert_eq!(width("\x1b]8;;https://example.com\x1b\\link\x1b]8;;\x07"), 4);
        assert_eq!(width("a\x1b"), 1);
        assert_eq!(width("a\x1b[3日"), 1);
    }

    #[test]
    fn cuts_between_characters_and_keeps_escapes() {
        assert_eq!(cut("\x1b[31m日本語です\x1b[0m", 6, "…"), "\x1b[31m日本…\x1b[0m");
        assert_eq!(cut("ab cd", 4, "…"), "ab…");
        assert_eq!(cut("abcdef", 2, "..."), "ab");
        assert_eq!(cut("abc", 3, "…"), "abc");
    }

    #[test]
    fn wraps_at_spaces_where_it_can() {
        assert_eq!(wrap("a bb 日本語です c", 4), ["a bb", "日本", "語で", "す c"]);
    }
}
