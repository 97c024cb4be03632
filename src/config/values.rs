use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::alerts::Interval;

pub const MAX_VALUES: usize = 32;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Value {
    /// What templates call it, as `values.NAME`, and the name of its segment.
    pub name: Name,
    /// A line for `/bin/sh`, or a program and its arguments as a list. What it prints is the value.
    pub command: CommandLine,
    /// How often to run it while there are sessions.
    #[serde(default = "half_a_minute")]
    pub every: Interval,
    /// `"session"` runs it for each session, in its directory, with its JSON on standard input.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub per: Option<Per>,
}

fn half_a_minute() -> Interval {
    Interval::seconds(30)
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct Name(pub String);

impl TryFrom<String> for Name {
    type Error = &'static str;

    fn try_from(typed: String) -> Result<Self, Self::Error> {
        let name = typed.trim();
        let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
        let is_usable = is_plain && name.len() <= 40 && name.starts_with(|c: char| c.is_ascii_alphabetic());
        is_usable
            .then(|| Self(name.into()))
            .ok_or("a name is up to 40 letters, digits, '_' or '-', starting with a letter")
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "give a shell line in quotes, or a program and its arguments in [ ]")]
pub enum CommandLine {
    Shell(String),
    Words(Vec<String>),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Per {
    Session,
}

/// Drops the entries that cannot be used, and says why.
pub(super) fn check(values: &mut Vec<Value>) -> Vec<String> {
    let mut mistakes = Vec::new();
    let mut names = std::collections::BTreeSet::new();
    values.retain(|Value { name: Name(name), every, .. }| {
        let mistake = match () {
            () if every.millis().is_none() => "has `every` off; give a time, or remove the entry".into(),
            () if !names.insert(name.to_lowercase()) => "is given twice; keep one".into(),
            () if names.len() > MAX_VALUES => format!("is past the limit of {MAX_VALUES}; remove one"),
            () => return true,
        };
        mistakes.push(format!("config.toml: the value '{name}' {mistake}"));
        false
    });
    mistakes
}
