//! Strips secrets from text, by the tables in [`rules`].
//!
//! A scanner rather than regexes, which take ten times as long over a large prompt while the agent waits for its
//! hook. It is linear: a candidate is judged on its first few bytes, and one that is taken is stepped over.

mod commands;
mod names;
mod rules;
mod shapes;
#[cfg(test)]
mod tests;
mod value;

const MARK: &str = "[redacted]";

/// A line break ends a command, unless a backslash comes before it.
pub fn redact(text: &str) -> String {
    let mut secrets = Vec::new();
    shapes::find(text.as_bytes(), &mut secrets);
    commands::find(text.as_bytes(), &mut secrets);
    secrets.sort_unstable_by_key(|secret| secret.start);
    let mut clean = String::with_capacity(text.len());
    let mut copied = None;
    // Every range begins and ends beside an ASCII byte, so it is on character boundaries.
    for secret in secrets {
        if copied.is_none_or(|copied| secret.start > copied) {
            clean.push_str(&text[copied.unwrap_or(0)..secret.start]);
            clean.push_str(MARK);
        }
        copied = copied.max(Some(secret.end));
    }
    clean + &text[copied.unwrap_or(0)..]
}

fn run(bytes: &[u8], belongs: impl Fn(u8) -> bool) -> usize {
    bytes.iter().position(|b| !belongs(*b)).unwrap_or(bytes.len())
}

/// The end of `bytes` that is made of such bytes.
fn tail(bytes: &[u8], belongs: impl Fn(u8) -> bool) -> &[u8] {
    &bytes[bytes.iter().rposition(|b| !belongs(*b)).map_or(0, |at| at + 1)..]
}

fn head(bytes: &[u8], max: usize) -> &[u8] {
    &bytes[..bytes.len().min(max)]
}

fn ends_with(text: &[u8], ending: &str) -> bool {
    text.len() >= ending.len() && text[text.len() - ending.len()..].eq_ignore_ascii_case(ending.as_bytes())
}

fn is_one_of(word: &[u8], list: &[&str]) -> bool {
    list.iter().any(|listed| word.eq_ignore_ascii_case(listed.as_bytes()))
}

fn contains(text: &[u8], part: &str) -> bool {
    text.windows(part.len()).any(|window| window.eq_ignore_ascii_case(part.as_bytes()))
}

/// The pairs of bytes that a table's words begin or end with, which spares nearly every word a search of it.
struct Pairs([u128; 128]);

impl Pairs {
    const NONE: Self = Self([0; 128]);

    const fn with_starts(mut self, mut words: &[&str]) -> Self {
        while let [word, rest @ ..] = words {
            self.0[word.as_bytes()[0] as usize] |= 1 << word.as_bytes()[1];
            words = rest;
        }
        self
    }

    const fn with_ends(mut self, mut words: &[&str]) -> Self {
        while let [word, rest @ ..] = words {
            self.0[word.as_bytes()[word.len() - 2] as usize] |= 1 << word.as_bytes()[word.len() - 1];
            words = rest;
        }
        self
    }

    fn has(&self, first: u8, second: u8) -> bool {
        (first | second) < 128 && self.0[usize::from(first)] >> second & 1 == 1
    }

    fn may_start(&self, text: &[u8]) -> bool {
        matches!(*text, [first, second, ..] if self.has(first, second))
    }
}
