//! A tool's input as lines that a person can check, or nothing: a part would invite a yes to the unseen rest.

use serde_json::Value;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::session::text;

const MAX_LINES: usize = 20;
const MAX_CELLS: usize = 160;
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
    let fits = |line: &String| line.width() <= MAX_CELLS && line.chars().all(is_visible);
    let whole =
        lines.len() <= MAX_LINES && lines.iter().all(|line| fits(line) && text::redact(line) == *line);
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

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn shows_every_field_and_every_line() {
        let input =
            json!({"file_path": "/a  b/é日本🙂", "new_string": "if x:\n    y\n", "replace_all": true});
        let expected = [
            "Edit",
            "file_path: /a  b/é日本🙂",
            "new_string:",
            "> if x:",
            ">     y",
            ">",
            "replace_all: true",
        ];
        assert_eq!(lines("Edit", &input).unwrap(), expected);
        assert_eq!(lines("mcp__db__drop", &json!({"in": {"a": [1]}})).unwrap()[1], r#"in: {"a":[1]}"#);
    }

    #[test]
    fn shows_nothing_of_what_would_be_cut_or_redacted() {
        let bash = |command: String| lines("Bash", &json!({"command": command}));
        assert!(bash("x".repeat(MAX_CELLS - 9)).is_some() && bash("x".repeat(MAX_CELLS - 8)).is_none());
        assert!(bash("x\n".repeat(MAX_LINES - 3)).is_some() && bash("x\n".repeat(MAX_LINES - 2)).is_none());
        assert_eq!(bash("日".repeat(MAX_CELLS / 2)), None);
        assert_eq!(bash("login --token\nhunter2".into()), None);
        assert_eq!(lines("Login", &json!({"password": "hunter2"})), None);
        assert_eq!(lines("Login", &json!({"user": {"api_key": "hunter2"}})), None);
        assert_eq!(lines("Bash", &Value::Null), None);
    }

    #[test]
    fn shows_nothing_with_a_hidden_character_anywhere() {
        let hidden = "\r\t\0\x1b\x7f\u{85}\u{a0}\u{ad}\u{301}\u{5d0}\u{200b}\u{200d}\u{202e}\u{2028}\u{2066}\u{2800}\
                      \u{3000}\u{3164}\u{e000}\u{fe0f}\u{feff}\u{e0041}";
        for text in hidden.chars().map(|c| format!("a{c}b")) {
            assert_eq!(lines("Bash", &json!({"command": text})), None, "{text:?}");
            assert_eq!(lines("Bash", &json!({&text: "ls"})), None, "{text:?}");
            assert_eq!(lines(&text, &json!({})), None, "{text:?}");
        }
        assert_eq!(lines("Bash", &json!({"command": "echo \\ \nrm x"})), None, "a space after a backslash");
    }
}
