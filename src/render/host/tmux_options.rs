//! `#{@option}` in a tmux template. Only one that the template spells out in full is left for tmux to expand.

use crate::tools::tmux::escape::{Piece, pieces};

/// Stands for the `#` of such an option. Text never holds control characters, so it cannot be forged.
const OWN: char = '\x03';

pub fn mark(syntax: &str, out: &mut String) {
    for piece in pieces(syntax) {
        match piece {
            Piece::Plain(text) => out.push_str(text),
            Piece::Option(option) => out.extend([OWN].into_iter().chain(option.chars().skip(1))),
        }
    }
}

/// Gives the marked ones their `#` back, and escapes any that came about from a template and text side by side.
pub fn finish(line: &str) -> String {
    let mut finished = String::with_capacity(line.len());
    for (index, part) in line.split(OWN).enumerate() {
        if index > 0 {
            let hashes = finished.len() - finished.trim_end_matches('#').len();
            finished.push_str(if hashes % 2 == 1 { "##" } else { "#" });
        }
        for piece in pieces(part) {
            match piece {
                Piece::Plain(text) => finished.push_str(text),
                Piece::Option(option) => finished.extend(["#", option]),
            }
        }
    }
    finished
}
