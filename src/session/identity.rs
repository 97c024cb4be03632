use std::fmt;

use serde::{Deserialize, Serialize};

/// An id that is safe in a file name, a menu action and after `--resume`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct SessionId(String);

impl SessionId {
    pub const RULE: &str = "use up to 128 letters, digits, '.', '_' or '-', starting with a letter or digit";

    pub fn parse(raw: &str) -> Option<Self> {
        let plain = raw.bytes().all(|b| b.is_ascii_alphanumeric() || b"._-".contains(&b));
        let starts_well = raw.starts_with(|c: char| c.is_ascii_alphanumeric());
        (plain && starts_well && raw.len() <= 128).then(|| Self(raw.into()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for SessionId {
    type Error = &'static str;

    fn try_from(raw: String) -> Result<Self, Self::Error> {
        Self::parse(&raw).ok_or(Self::RULE)
    }
}

impl fmt::Display for SessionId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A session's identity: never its folder or pane.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Key {
    pub agent: String,
    pub id: SessionId,
}

impl Key {
    pub fn parse(agent: &str, id: &str) -> Option<Self> {
        Some(Self { agent: agent.into(), id: SessionId::parse(id)? })
    }

    /// The reverse of `to_string`.
    pub fn from_ref(text: &str) -> Option<Self> {
        text.rsplit_once('/').and_then(|(agent, id)| Self::parse(agent, id))
    }
}

/// `agent/id`, for use as a key in stored maps.
impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}/{}", self.agent, self.id)
    }
}
