//! Conky's text, in which `${exec …}` runs a shell. A template only marks text, since what is safe differs
//! inside a variable and outside.

use super::cells::filled_lines;
use super::swiftbar::TEXT;

/// Conky expands `$template0` and `${template0}` before it reads `$$` as a dollar. This comes between.
const NOTHING: &str = "${offset 0}";

pub fn finish(output: &str) -> String {
    let mut text = String::new();
    // How many of a variable's braces are open, and whether a `$` has just begun one.
    let (mut depth, mut begun) = (0, false);
    for line in filled_lines(output) {
        for (index, piece) in line.split(TEXT).enumerate() {
            if index % 2 == 0 {
                text += piece;
                for c in piece.chars() {
                    depth += usize::from(c == '{' && (begun || depth > 0));
                    depth -= usize::from(c == '}' && depth > 0);
                    begun = c == '$' && !begun;
                }
            } else if depth > 0 {
                text.extend(piece.chars().map(in_argument));
            } else {
                // As in `${{cost_usd}}`, the template means a dollar.
                text.extend(std::mem::take(&mut begun).then_some(["$", NOTHING]).into_iter().flatten());
                push_text(piece, &mut text);
            }
        }
        text.push('\n');
        begun = false;
    }
    text
}

fn push_text(text: &str, out: &mut String) {
    for (at, c) in text.char_indices() {
        // What follows the text may finish the word.
        let may_expand = || {
            let rest = &text[at + 1..];
            let mut word = rest.strip_prefix('{').unwrap_or(rest).chars().zip("template".chars());
            word.all(|(found, wanted)| found.eq_ignore_ascii_case(&wanted))
        };
        match c {
            '$' => out.extend(["$$", if may_expand() { NOTHING } else { "" }]),
            '#' => out.push_str("\\#"),
            _ => out.push(c),
        }
    }
}

/// An argument has no escapes, and may reach a shell or be parsed again, so text stays one inert word.
fn in_argument(c: char) -> char {
    match c {
        ' ' => '\u{a0}',
        _ if !c.is_ascii() || c.is_ascii_alphanumeric() || "._-/:,@%+".contains(c) => c,
        _ => '_',
    }
}
