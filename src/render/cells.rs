//! Text measured as a terminal draws it: in cells, with escape sequences taking none.

use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

/// Stands for the spaces that push what follows to the right edge. It takes one cell until then.
pub const FILL: char = '\x1d';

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
                kept.truncate(kept.trim_end_matches(' ').trim_end_matches(ellipsis).len());
            }
            kept.push_str(if room.is_some() { character } else { ellipsis });
        }
        kept.push_str(sequence);
    }
    kept
}

/// Puts an ellipsis in place of the cells from `from` up to `to`, keeping every escape sequence.
pub fn elide(line: &str, from: usize, to: usize, ellipsis: &str) -> String {
    let (mut kept, mut at, mut ellipsis) = (String::new(), 0, Some(ellipsis));
    for (text, sequence) in stretches(line) {
        for character in text.graphemes(true) {
            let shown = if (from..to).contains(&at) { ellipsis.take() } else { Some(character) };
            kept += shown.unwrap_or_default();
            at += character.width();
        }
        kept += sequence;
    }
    kept
}

/// As `cut`, but where that would leave it like one of `others`, the cut moves to the part that they share.
pub fn cut_apart<'a>(
    name: &str,
    others: impl Iterator<Item = &'a str>,
    max: usize,
    ellipsis: &str,
) -> String {
    let (plain, whole, gap) = (without_escapes(name), width(name), ellipsis.width());
    let shared = |other: String| -> usize {
        let pairs = plain.graphemes(true).zip(other.graphemes(true));
        pairs.take_while(|(ours, theirs)| ours == theirs).map(|(ours, _)| ours.width()).sum()
    };
    let others = others.take_while(|_| whole > max).map(without_escapes).filter(|other| *other != plain);
    let Some(alike) = others.map(shared).max().filter(|alike| alike + gap >= max && max > 3 * gap) else {
        return cut(name, max, ellipsis);
    };
    // The first word stays, if it is short, and as much from before the difference as there is room for.
    let first_word = plain.split_inclusive(['/', '@', ':', '-']).next().map(width);
    let head = first_word.filter(|word| *word <= max / 3).unwrap_or(0);
    let room = max - head - gap;
    cut(&elide(name, head, (whole - room).min(alike.saturating_sub(room / 2)), ellipsis), max, ellipsis)
}

/// Shares the cells that a line lacks to `columns` among its fills.
pub fn fill(line: &str, columns: usize) -> String {
    let line = line.trim_end_matches(FILL);
    let mut parts = line.split(FILL);
    let (mut filled, count) = (String::from(parts.next().unwrap_or_default()), parts.clone().count());
    let spare = if count > 0 { columns.saturating_sub(width(&line.replace(FILL, " "))) } else { 0 };
    for (index, part) in parts.enumerate() {
        filled.extend([&" ".repeat(1 + (spare + index) / count), part]);
    }
    filled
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
    fn names_are_cut_where_they_are_alike() {
        let cut = |names: [&str; 2]| names.map(|name| cut_apart(name, names.into_iter(), 16, "…"));
        assert_eq!(
            cut(["shop/…refactor-part1", "shop/…refactor-part2"]),
            ["shop/…ctor-part1", "shop/…ctor-part2"]
        );
        assert_eq!(
            cut(["jsmith/PROJ-0001234-checkout", "jsmith/PROJ-0001235-checkout"])[1],
            "…-0001235-check…"
        );
        assert_eq!(cut(["one-very-long-branch", "another-long-branch"])[0], "one-very-long-b…");
        assert_eq!(super::cut("git commi… x", 11, "…"), "git commi…");
    }

    #[test]
    fn wraps_at_spaces_where_it_can() {
        assert_eq!(wrap("a bb 日本語です c", 4), ["a bb", "日本", "語で", "す c"]);
    }
}
