//! What the user said to a session, which no state shows: a prompt, or what they allowed or denied.

use serde::{Deserialize, Serialize};

use super::{Call, Millis, is_default};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Note {
    /// When it was typed, or asked.
    pub at: Millis,
    pub kind: NoteKind,
    pub text: String,
    /// Until it is decided.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) call: Option<Call>,
}

/// A note, with its session's `ref`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Noted {
    pub r#ref: String,
    #[serde(flatten)]
    pub note: Note,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum NoteKind {
    Prompt,
    /// No source has said how the dialog was answered.
    Asked,
    Allowed,
    Denied,
}

impl Note {
    pub(super) fn without_call(&self) -> Self {
        Self { call: None, ..self.clone() }
    }

    pub(super) fn decide(&mut self, allowed: bool) {
        (self.kind, self.call) = (if allowed { NoteKind::Allowed } else { NoteKind::Denied }, None);
    }
}
