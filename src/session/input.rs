//! What a dialog asks to approve, as lines that a person can check.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Input {
    /// The tool's name, then its fields. Only a value's own lines start with `>`, `+`, `-` or a space.
    pub lines: Vec<String>,
    /// Set when the lines are not all that would run.
    pub flaw: Option<Flaw>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Flaw {
    Redacted,
    TooLong,
    HiddenCharacters,
}

impl Input {
    /// Keeps the gravest.
    pub fn note(&mut self, flaw: Flaw) {
        self.flaw = self.flaw.max(Some(flaw));
    }
}

impl Flaw {
    pub fn in_words(self) -> &'static str {
        match self {
            Self::Redacted => "part of its input looks like a secret, and is not shown",
            Self::TooLong => "its input is too long to show whole",
            Self::HiddenCharacters => "its input has hidden characters",
        }
    }
}
