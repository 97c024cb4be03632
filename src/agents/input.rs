//! Turns a tool's input into lines. What cannot be shown as it is becomes a flaw: a part would invite a yes
//! to the unseen rest.

use serde_json::Value;
use similar::{Algorithm, ChangeTag};
use unicode_width::UnicodeWidthChar;

use crate::session::{Flaw, Input, text};

/// As JSON, so that the event fits in the spool.
const MAX_BYTES: usize = 80 << 10;
/// A diff takes quadratic time at worst. Past this, all the old lines are shown and then all the new.
const MAX_DIFF_LINES: usize = 600;
const TAB: char = '⇥';
const TRAILING_SPACE: char = '␣';

/// The fields, if any, that hold a change to a file.
#[derive(Clone, Copy)]
pub enum Change {
    None,
    /// The old text and the new.
    Edit(&'static str, &'static str),
    /// A file's whole new text.
    Write(&'static str),
    /// Lines that start with `+` and `-` already.
    Patch(&'static str),
}

/// The tool's name, then `field: value` for every field, then the change.
pub fn describe(tool: &str, fields: &Value, change: Change) -> Option<Input> {
    let fields = fields.as_object()?;
    let mut out = Writer::default();
    out.push("", &quoted_if_odd(tool));
    let names = match change {
        Change::None => vec![],
        Change::Edit(old, new) => vec![old, new],
        Change::Write(name) | Change::Patch(name) => vec![name],
    };
    let texts: Option<Vec<_>> = names.iter().map(|name| fields.get(*name)?.as_str()).collect();
    for (name, value) in fields.iter().filter(|(name, _)| texts.is_none() || !names.contains(&name.as_str()))
    {
        out.field(name, value);
    }
    let texts: Vec<_> = texts.into_iter().flatten().map(|text| out.redacted(text)).collect();
    match (change, &texts[..]) {
        (Change::Edit(..), [old, new]) => out.diff(old, new),
        (Change::Write(name), [text]) if text.is_empty() => out.push("", &format!("{name}: (empty)")),
        (Change::Write(_), [text]) => text.split_terminator('\n').for_each(|line| out.push("+ ", line)),
        (Change::Patch(_), [text]) => text.split_terminator('\n').for_each(|line| out.patch_line(line)),
        _ => {}
    }
    Some(out.input)
}

/// A name must not pass for a line of a value, or for a field and its value.
fn quoted_if_odd(name: &str) -> String {
    let is_plain = name.starts_with(|c: char| c.is_alphanumeric() || c == '_') && !name.contains(": ");
    if is_plain { name.into() } else { format!("\"{name}\"") }
}

#[derive(Default)]
struct Writer {
    input: Input,
    bytes: usize,
}

impl Writer {
    fn redacted(&mut self, raw: &str) -> String {
        // What follows a gap has lost the lines that could show it to be a secret.
        if let Some((start, _)) = text::ends(raw).filter(|_| raw.contains(text::GAP)) {
            self.input.note(Flaw::TooLong);
            return text::redact(start) + "…";
        }
        let clean = text::redact(raw);
        if clean != raw {
            self.input.note(Flaw::Redacted);
        }
        clean
    }

    fn field(&mut self, name: &str, value: &Value) {
        let value = value.as_str().map_or_else(|| value.to_string(), Into::into);
        let label = format!("{}: ", quoted_if_odd(name));
        // The name can be what shows the value to be a secret.
        let whole = self.redacted(&format!("{label}{value}"));
        match whole.strip_prefix(&label) {
            Some("") => self.push("", label.trim_end()),
            Some(value) if value.contains('\n') || value.starts_with(' ') => {
                self.push("", label.trim_end());
                value.split('\n').for_each(|line| self.push("> ", line));
            }
            _ => self.push("", &whole),
        }
    }

    fn diff(&mut self, old: &str, new: &str) {
        // A final line break that both have is no change. One that only one has shows as an empty line.
        let (old, new) = old.strip_suffix('\n').zip(new.strip_suffix('\n')).unwrap_or((old, new));
        let [old, new] =
            [old, new].map(|text| text.split('\n').filter(|_| !text.is_empty()).collect::<Vec<_>>());
        if old.len() + new.len() > MAX_DIFF_LINES || old.is_empty() || new.is_empty() {
            old.iter().for_each(|line| self.push("- ", line));
            return new.iter().for_each(|line| self.push("+ ", line));
        }
        let steps = similar::capture_diff_slices(Algorithm::Myers, &old, &new);
        for change in steps.iter().flat_map(|step| step.iter_changes(&old, &new)) {
            let gutter = match change.tag() {
                ChangeTag::Delete => "- ",
                ChangeTag::Insert => "+ ",
                ChangeTag::Equal => "  ",
            };
            self.push(gutter, change.value());
        }
    }

    fn patch_line(&mut self, line: &str) {
        match line.split_at_checked(1) {
            Some((sign @ ("+" | "-" | " "), rest)) => self.push(&format!("{sign} "), rest),
            _ => self.push("> ", line),
        }
    }

    fn push(&mut self, gutter: &str, raw: &str) {
        if self.bytes > MAX_BYTES {
            return;
        }
        let (line, has_hidden) = drawn(raw);
        if has_hidden {
            self.input.note(Flaw::HiddenCharacters);
        }
        self.bytes += line.len() + line.matches(['"', '\\']).count() + r#""+ ","#.len();
        if self.bytes > MAX_BYTES {
            self.input.note(Flaw::TooLong);
            return self.input.lines.push("…".into());
        }
        self.input.lines.push(format!("{gutter}{line}").trim_end().into());
    }
}

/// The line with tabs marked and hidden characters spelled out, and whether it has any of those.
fn drawn(raw: &str) -> (String, bool) {
    let body = raw.trim_end_matches(' ');
    let mut line = String::with_capacity(raw.len());
    // After a backslash, a space at the end changes what a shell runs.
    let mut has_hidden = body.len() < raw.len();
    for c in body.chars() {
        match c {
            '\t' => line.extend([TAB, ' ', ' ', ' ']),
            c if is_visible(c) => line.push(c),
            c => {
                has_hidden = true;
                line.push_str(&format!("<U+{:04X}>", u32::from(c)));
            }
        }
    }
    line.extend(std::iter::repeat_n(TRAILING_SPACE, raw.len() - body.len()));
    (line, has_hidden)
}

/// Whether a line that was drawn elsewhere hides nothing.
pub fn is_drawn(line: &str) -> bool {
    !line.ends_with(' ') && line.chars().all(|c| c == TAB || is_visible(c))
}

/// Whether a character is drawn as itself, in its place, and cannot be taken for a tab.
fn is_visible(c: char) -> bool {
    if c.is_ascii() {
        return !c.is_ascii_control();
    }
    let blank = matches!(
        c,
        TAB | '\u{115f}' | '\u{2800}' | '\u{3164}' | '\u{ffa0}' | '\u{fffc}' | '\u{fffd}' | '\u{1d159}'
    );
    // Right-to-left letters reorder the punctuation and digits around them.
    let reorders = matches!(c, '\u{590}'..='\u{8ff}' | '\u{fb1d}'..='\u{fdff}' | '\u{fe70}'..='\u{feff}')
        || matches!(c, '\u{10800}'..='\u{10fff}' | '\u{1e800}'..='\u{1efff}');
    // Rust escapes controls, format characters, odd spaces, combining marks, and private or unassigned ones.
    c.escape_debug().len() == 1 && c.width() > Some(0) && !blank && !reorders
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn shown(fields: Value, change: Change) -> (String, Option<Flaw>) {
        let input = describe("T", &fields, change).unwrap();
        (input.lines[1..].join("\n"), input.flaw)
    }

    fn whole(text: &str) -> (String, Option<Flaw>) {
        (text.into(), None)
    }

    #[test]
    fn shows_every_field_and_every_line() {
        let fields = json!({"path": "/a  b/é日本🙂", "text": "if x:\n\ty\n", "in": {"a": [1]}, "+ x": ""});
        let expected = "path: /a  b/é日本🙂\ntext:\n> if x:\n> ⇥   y\n>\nin: {\"a\":[1]}\n\"+ x\":";
        assert_eq!(shown(fields, Change::None), whole(expected));
        assert_eq!(describe("T", &Value::Null, Change::None), None);
    }

    #[test]
    fn shows_a_change_as_a_diff() {
        let edit =
            |old: Value, new: &str| shown(json!({"a": old, "b": new, "all": true}), Change::Edit("a", "b"));
        assert_eq!(edit("x\ny\nz\n".into(), "x\n- y\nz\n"), whole("all: true\n  x\n- y\n+ - y\n  z"));
        assert_eq!(edit("x\n".into(), "x"), whole("all: true\n  x\n-"));
        assert_eq!(edit("x".into(), ""), whole("all: true\n- x"));
        assert_eq!(edit(1.into(), "x"), whole("a: 1\nb: x\nall: true"));
        assert_eq!(shown(json!({"a": "x\n\ny\n"}), Change::Write("a")), whole("+ x\n+\n+ y"));
        assert_eq!(shown(json!({"a": ""}), Change::Write("a")), whole("a: (empty)"));
        assert_eq!(shown(json!({"a": "@@\n x\n-y\n+z"}), Change::Patch("a")), whole("> @@\n  x\n- y\n+ z"));
    }

    #[test]
    fn a_secret_or_too_much_is_a_flaw() {
        for fields in [
            json!({"command": "login --token\nhunter2"}),
            json!({"password": "hunter2"}),
            json!({"user": {"api_key": "hunter2"}}),
            json!({"a": "x\nPASSWORD=hunter2\n"}),
        ] {
            let (text, flaw) = shown(fields, Change::Write("a"));
            assert!(flaw == Some(Flaw::Redacted) && !text.contains("hunter2"), "{text}");
        }
        let input = describe("T", &json!({"a": "\"\n".repeat(15_000)}), Change::Write("a")).unwrap();
        assert_eq!(input.flaw, Some(Flaw::TooLong));
        assert!(serde_json::to_string(&input.lines).unwrap().len() < MAX_BYTES + 16);
    }

    #[test]
    fn a_hidden_character_anywhere_is_a_flaw_and_is_spelled_out() {
        let hidden = "\r\0\x1b\x7f\u{85}\u{a0}\u{ad}\u{301}\u{5d0}\u{200b}\u{200d}\u{202e}\u{2028}\u{2066}\u{2800}\
                      \u{3000}\u{3164}\u{e000}\u{fe0f}\u{feff}\u{e0041}⇥";
        for (c, text) in hidden.chars().map(|c| (c, format!("a{c}b"))) {
            for (tool, fields) in [
                ("T", json!({"x": text})),
                ("T", json!({"a": text})),
                ("T", json!({&text: 1})),
                (&text, json!({})),
            ] {
                let input = describe(tool, &fields, Change::Write("a")).unwrap();
                assert_eq!(input.flaw, Some(Flaw::HiddenCharacters), "{text:?}");
                assert!(!input.lines.concat().contains(c) && input.lines.concat().contains("a<U+"));
            }
        }
        let spaced = shown(json!({"x": "echo \\ \nrm x"}), Change::None);
        assert_eq!(spaced, ("x:\n> echo \\␣\n> rm x".into(), Some(Flaw::HiddenCharacters)));
    }
}
