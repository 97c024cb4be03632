//! Small searches in bytes, which every scanner uses.

pub(super) const MARK: &str = "[redacted]";

pub(super) fn run(bytes: &[u8], belongs: impl Fn(u8) -> bool) -> usize {
    bytes.iter().position(|b| !belongs(*b)).unwrap_or(bytes.len())
}

/// The end of `bytes` that is made of such bytes.
pub(super) fn tail(bytes: &[u8], belongs: impl Fn(u8) -> bool) -> &[u8] {
    &bytes[bytes.iter().rposition(|b| !belongs(*b)).map_or(0, |at| at + 1)..]
}

pub(super) fn head(bytes: &[u8], max: usize) -> &[u8] {
    &bytes[..bytes.len().min(max)]
}

pub(super) fn ends_with(text: &[u8], ending: &str) -> bool {
    text.len() >= ending.len() && text[text.len() - ending.len()..].eq_ignore_ascii_case(ending.as_bytes())
}

pub(super) fn is_one_of(word: &[u8], list: &[&str]) -> bool {
    list.iter().any(|listed| word.eq_ignore_ascii_case(listed.as_bytes()))
}

pub(super) fn contains(text: &[u8], part: &str) -> bool {
    text.windows(part.len()).any(|window| window.eq_ignore_ascii_case(part.as_bytes()))
}

/// The pairs of bytes that a table's words begin or end with, which spares nearly every word a search of it.
pub(super) struct Pairs([u128; 128]);

impl Pairs {
    pub(super) const NONE: Self = Self([0; 128]);

    pub(super) const fn with_starts(mut self, mut words: &[&str]) -> Self {
        while let [word, rest @ ..] = words {
            self.0[word.as_bytes()[0] as usize] |= 1 << word.as_bytes()[1];
            words = rest;
        }
        self
    }

    pub(super) const fn with_ends(mut self, mut words: &[&str]) -> Self {
        while let [word, rest @ ..] = words {
            self.0[word.as_bytes()[word.len() - 2] as usize] |= 1 << word.as_bytes()[word.len() - 1];
            words = rest;
        }
        self
    }

    pub(super) fn has(&self, first: u8, second: u8) -> bool {
        (first | second) < 128 && self.0[usize::from(first)] >> second & 1 == 1
    }

    pub(super) fn may_start(&self, text: &[u8]) -> bool {
        matches!(*text, [first, second, ..] if self.has(first, second))
    }
}
