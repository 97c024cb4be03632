//! A tool's input as lines that a person can check, or nothing: a part would invite a yes to the unseen rest.

use serde_json::Value;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::session::text;

const MOST_LINES: usize = 20;
const MOST_CELLS: usize = 160;
/// Starts each line of a longer value, so that none can pass for another field or lose its indent.
const GUTTER: &str = "> ";

/// The tool's name, then `field: value` for every field.
pub fn lines(tool: &str, input: &Value) -> Option<Vec<String>> {
    let mut lines = vec![tool.to_owned()];
    for (field, value) in input.as_object()? {
        let value = value.as_str().map_or_else(|| value.to_string(), Into::into);
        let joined = text::flatten(&format!("{field}: {value}"));
        if text::redact(&joined) != joined || value.split('\n').any(|line| line.ends_with(' ')) {
            return None;
        }
        if value.contains('\n') || value.starts_with(' ') {
            lines.push(format!("{field}:"));
            lines.extend(value.split('\n').map(|line| format!("{GUTTER}{line}")));
        } else {
            lines.push(format!("{field}: {value}"));
        }
    }
    let fits = |line: &String| line.width() <= MOST_CELLS && line.chars().all(is_visible);
    let whole =
        lines.len() <= MOST_LINES && lines.iter().all(|line| fits(line) && text::redact(line) == *line);
    whole.then(|| lines.iter().map(|line| line.trim_end().into()).collect())
}

/// Whether a character is drawn as itself, in its place.
fn is_visible(c: char) -> bool {
    let blank = matches!(
        c,
        '\u{115f}' | '\u{2800}' | '\u{3164}' | '\u{ffa0}' | '\u{fffc}' | '\u{fffd}' | '\u{1d159}'
    );
    // Right-to-left letters reorder the punctuation and digits around them.
    let reorders = matches!(c, '\u{590}'..='\u{8ff}' | '\u{fb1d}'..='\u{fdff}' | '\u{fe70}'..='\u{feff}')
        || matches!(c, '\u{10800}'..='\u{10fff}' | '\u{1e800}'..='\u{1efff}');
    // Rust escapes controls, format characters, odd spaces, combining marks, and private or unassigned ones.
    let printable = c.escape_debug().len() == 1 && c.width() > Some(0);
    c.is_ascii_graphic() || (printable && !blank && !reorders)
}
