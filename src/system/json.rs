//! Reads one JSON object from an agent in bounded memory, without waiting for the end of input.

use std::io::{self, BufRead};

use serde_json::Value;

use crate::session::text::{END_BYTES, MAX_INPUT_BYTES, START_BYTES};

/// `text::GAP`, which replaces the middle of a string longer than [`MAX_INPUT_BYTES`].
const GAP: &str = r"\u0000…\u0000";
/// A value past one of these limits becomes `null`.
const MAX_MEMBER_BYTES: usize = 256 << 10;
const MAX_DEPTH: usize = 64;
/// Past these, the whole object is refused.
const MAX_KEPT_BYTES: usize = 2 << 20;
const MAX_READ_BYTES: u64 = 256 << 20;

pub struct Payload {
    pub value: Value,
    /// Nothing was dropped or replaced.
    pub whole: bool,
}

/// `None` for anything but an object. Reads no further than its closing brace.
pub fn read_object(input: impl BufRead) -> Option<Payload> {
    let mut input = input.take(MAX_READ_BYTES);
    let mut filter = Filter::default();
    loop {
        let chunk = match input.fill_buf() {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
            Ok([]) | Err(_) => return None,
            Ok(chunk) => chunk,
        };
        let length = chunk.len();
        if filter.feed(chunk)? {
            let text = String::from_utf8_lossy(&filter.kept);
            let whole = !filter.dropped && text.len() == filter.kept.len();
            return serde_json::from_str(&text).ok().map(|value| Payload { value, whole });
        }
        input.consume(length);
    }
}

/// Copies JSON text, leaving out what is oversized.
#[derive(Default)]
struct Filter {
    kept: Vec<u8>,
    /// For each open object or array that is being kept, where it starts in `kept`.
    open: Vec<usize>,
    /// How many levels of a dropped object or array are still open.
    skipped_levels: usize,
    string: Option<OpenString>,
    dropped: bool,
}

struct OpenString {
    /// Where it starts in `kept`; `None` inside a value that is being dropped.
    start: Option<usize>,
    is_cut: bool,
    after_backslash: bool,
}

impl Filter {
    /// `Some(true)` once the object is complete; `None` if there will be none.
    fn feed(&mut self, mut chunk: &[u8]) -> Option<bool> {
        while let Some((&byte, rest)) = chunk.split_first() {
            if self.string.is_some() {
                chunk = self.feed_string(chunk);
            } else if self.open.is_empty() && byte != b'{' {
                let before_object = byte.is_ascii_whitespace() || "\u{feff}".as_bytes().contains(&byte);
                chunk = before_object.then_some(rest)?;
            } else {
                self.feed_structure(byte);
                chunk = rest;
                if self.open.is_empty() {
                    return Some(true);
                }
            }
            if self.kept.len() > MAX_KEPT_BYTES {
                return None;
            }
        }
        Some(false)
    }

    fn feed_structure(&mut self, byte: u8) {
        let keeping = self.skipped_levels == 0;
        match byte {
            b'"' => {
                let start = keeping.then_some(self.kept.len());
                self.string = Some(OpenString { start, is_cut: false, after_backslash: false });
            }
            b'{' | b'[' if keeping => self.open.push(self.kept.len()),
            b'{' | b'[' => self.skipped_levels += 1,
            b'}' | b']' if keeping => _ = self.open.pop(),
            b'}' | b']' => self.skipped_levels -= 1,
            _ => {}
        }
        if !keeping || byte.is_ascii_whitespace() {
            return;
        }
        self.kept.push(byte);
        let member = self.open.get(1).copied().filter(|_| self.string.is_none());
        if let Some(start) =
            member.filter(|start| self.kept.len() - start > MAX_MEMBER_BYTES || self.open.len() > MAX_DEPTH)
        {
            self.skipped_levels = self.open.len() - 1;
            self.open.truncate(1);
            self.drop_from(start);
        }
    }

    /// Takes as much of the open string as `chunk` holds, and returns the rest of `chunk`.
    fn feed_string<'a>(&mut self, chunk: &'a [u8]) -> &'a [u8] {
        let Some(mut string) = self.string.take() else { return chunk };
        // A quote ends the string unless an odd number of backslashes comes just before it.
        let escapes_next = |end: usize| {
            let backslashes = chunk[..end].iter().rev().take_while(|b| **b == b'\\').count();
            (backslashes % 2 == 1) != (backslashes == end && string.after_backslash)
        };
        let closing = memchr::memchr_iter(b'"', chunk).find(|at| !escapes_next(*at));
        let (taken, rest) = chunk.split_at(closing.map_or(chunk.len(), |at| at + 1));
        string.after_backslash = closing.is_none() && escapes_next(chunk.len());
        if let Some(start) = string.start {
            self.kept.extend_from_slice(taken);
            if self.kept.len() - start > MAX_INPUT_BYTES {
                string.is_cut = true;
                self.kept.drain(start + START_BYTES..self.kept.len() - END_BYTES);
            }
            if closing.is_some() {
                if string.is_cut {
                    self.mark_gap(start);
                }
                self.dropped |= mend_surrogates(&mut self.kept[start..]) || string.is_cut;
            }
        }
        self.string = closing.is_none().then_some(string);
        rest
    }

    /// Joins the two ends of the string that has just closed, splitting no escape or character.
    fn mark_gap(&mut self, start: usize) {
        const ESCAPE: usize = r"\u0000".len();
        let kept = &self.kept;
        let is_boundary = |at: &usize| match kept[*at] {
            b'\\' => kept[at - 1] != b'\\',
            byte => byte & 0xC0 != 0x80 && !kept[at + 1 - ESCAPE..*at].contains(&b'\\'),
        };
        let from = (start + ESCAPE..start + START_BYTES).rfind(is_boundary).unwrap_or(start + 1);
        let last = kept.len() - 1;
        let to = (last - END_BYTES + 2 * ESCAPE..last).find(is_boundary).unwrap_or(last);
        self.kept.splice(from..to, GAP.bytes());
    }

    fn drop_from(&mut self, start: usize) {
        self.kept.truncate(start);
        self.kept.extend_from_slice(b"null");
        self.dropped = true;
    }
}

/// JavaScript cuts strings in the middle of an emoji, and the half that is left would fail the whole parse.
fn mend_surrogates(string: &mut [u8]) -> bool {
    let unit = |string: &[u8], at: usize| {
        let digits = string.get(at..at + 6)?.strip_prefix(b"\\u")?;
        u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
    };
    let (mut at, mut mended) = (0, false);
    while let Some(offset) = string.get(at..).and_then(|rest| memchr::memchr(b'\\', rest)) {
        at += offset;
        match (unit(string, at), unit(string, at + 6)) {
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => at += 6,
            (Some(0xD800..=0xDFFF), _) => {
                string[at..at + 6].copy_from_slice(b"\\ufffd");
                mended = true;
            }
            _ => {}
        }
        at += 2;
    }
    mended
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// Reads in pieces of every small size, so that each state meets a chunk's edge.
    fn read(text: &str) -> Option<(Value, bool)> {
        let results = [1, 2, 3, 7, 65536].map(|size| {
            read_object(io::BufReader::with_capacity(size, text.as_bytes()))
                .map(|read| (read.value, read.whole))
        });
        assert!(results.iter().all(|result| *result == results[0]));
        results[0].clone()
    }

    #[test]
    fn reads_one_object_and_ignores_what_follows() {
        let value = json!({"a": "x \\\" } \\", "b": [1, {"c": null}], "d": "é😀"});
        assert_eq!(read(&format!("\u{feff}\r\n{value:#} junk")), Some((value, true)));
    }

    #[test]
    fn refuses_anything_else() {
        for text in ["", "[1]", "junk {}", "{\"a\":", "{\"a\" 1}"] {
            assert_eq!(read(text), None, "{text}");
        }
    }

    #[test]
    fn drops_only_what_is_oversized() {
        let wide = json!({"out": {"lines": vec!["a]}"; MAX_MEMBER_BYTES / 4]}, "id": 1});
        let deep = format!(r#"{{"out":{}{},"id":1}}"#, "[".repeat(5000), "]".repeat(5000));
        for text in [wide.to_string(), deep] {
            assert_eq!(read(&text), Some((json!({"out": null, "id": 1}), false)));
        }
    }

    #[test]
    fn a_long_string_keeps_its_two_ends() {
        for unit in ["\\\"x", "word ", "é日", r"\\", r"\ud83d\ude00", r"\n"] {
            let (value, whole) =
                read(&format!(r#"{{"a":"go {} end","id":1}}"#, unit.repeat(20_000))).unwrap();
            let (start, end) = value["a"].as_str().unwrap().split_once(crate::session::text::GAP).unwrap();
            assert!(!whole && value["id"] == 1 && start.len() + end.len() < MAX_INPUT_BYTES);
            assert!(unit == r"\\" || start.starts_with("go ") && end.ends_with(" end"), "{unit}");
        }
    }

    #[test]
    fn survives_half_an_emoji() {
        let read = read(r#"{"a":"\ud83d\ude00 \\ud83d \ud83d"}"#);
        assert_eq!(read, Some((json!({"a": "😀 \\ud83d \u{fffd}"}), false)));
    }
}
