//! Text as a terminal draws it.

/// Each character that is drawn, with its offset. Controls other than tabs and line breaks count as spaces.
pub(super) fn visible(raw: &str) -> impl Iterator<Item = (usize, char)> {
    let mut chars = raw.char_indices().peekable();
    std::iter::from_fn(move || {
        loop {
            match chars.next()? {
                (_, '\x1b') if chars.next_if(|(_, c)| *c == '[').is_some() => {
                    while chars.next_if(|(_, c)| (' '..='?').contains(c)).is_some() {}
                    chars.next_if(|(_, c)| ('@'..='~').contains(c));
                }
                // A saved cursor, or a choice of character set, as `tput sgr0` makes.
                (_, '\x1b') if chars.next_if(|(_, c)| matches!(c, '7' | '8' | '=' | '>')).is_some() => {}
                (_, '\x1b') if chars.next_if(|(_, c)| matches!(c, '(' | ')')).is_some() => {
                    chars.next_if(|(_, c)| c.is_ascii_alphanumeric());
                }
                (_, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}') => {}
                found @ (_, '\t' | '\n') => return Some(found),
                (at, c) if c.is_control() || matches!(c, '\u{2028}' | '\u{2029}') => return Some((at, ' ')),
                found => return Some(found),
            }
        }
    })
}
