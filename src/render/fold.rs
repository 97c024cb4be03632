//! Folds a coloured line to a width, dropping nothing.

use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use super::cells;

/// Marks the rest of an indented line, so that it cannot pass for a line of its own.
const CONTINUED: &str = "  ┆ ";
const RESET: &str = "\x1b[0m";
const MIN_WIDTH: usize = 12;

/// Breaks after a space where there is one. Each part sets its own colour, so any can be shown first.
pub fn fold(line: &str, width: usize) -> Vec<String> {
    let width = width.max(MIN_WIDTH);
    if cells::width(line) <= width {
        return vec![line.into()];
    }
    let margin = if line.starts_with(' ') { CONTINUED } else { "" };
    let (mut parts, mut part, mut used, mut style) = (Vec::new(), String::new(), 0, String::new());
    for (text, sequence) in cells::stretches(line) {
        for word in text.split_inclusive(' ') {
            let needed = word.trim_end().width();
            let mut is_moved = used + needed > width && needed <= width / 2;
            for character in word.graphemes(true) {
                // In prose, a break stands for the space.
                let is_full = used + character.width() > width;
                if is_full && character == " " && margin.is_empty() {
                    continue;
                }
                if std::mem::take(&mut is_moved) || is_full {
                    part.push_str(if style.is_empty() { "" } else { RESET });
                    parts.push(std::mem::replace(&mut part, format!("{margin}{style}")));
                    used = margin.width();
                }
                part.push_str(character);
                used += character.width();
            }
        }
        part.push_str(sequence);
        if sequence == RESET { style.clear() } else { style.push_str(sequence) }
    }
    parts.push(part);
    parts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn folds_at_spaces_and_keeps_the_colour() {
        assert_eq!(fold("one two three four", 13), ["one two three", "four"]);
        assert_eq!(
            fold("  \x1b[32m+ 日本語日本語日本語 ab\x1b[0m", 12),
            ["  \x1b[32m+ 日本語日\x1b[0m", "  ┆ \x1b[32m本語日本\x1b[0m", "  ┆ \x1b[32m語 ab\x1b[0m"]
        );
    }
}
