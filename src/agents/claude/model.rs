//! Models' names, so that every source agrees on them.

use serde_json::Value;

use crate::session::{Facts, Signal, text};

/// What the id in a hook or a transcript says of the model.
pub fn signal(id: &Value) -> Option<Signal> {
    let id = id.as_str()?;
    match familiar(id) {
        Some(name) => Some(Signal::facts(Facts { model: Some(name), ..Facts::default() })),
        // An inference profile's ARN tells nothing, and holds the account's number.
        None if id.starts_with('<') || id.starts_with("arn:") => None,
        None => text::sanitize(id, text::NAME).map(Signal::ModelId),
    }
}

/// `Opus 5.6` for `claude-opus-5-6`, also inside what Bedrock, Vertex or a gateway puts around it.
pub fn familiar(id: &str) -> Option<String> {
    let (provider, model) = id.rsplit_once("claude-")?;
    if !provider.is_empty() && !provider.ends_with(['.', '/']) {
        return None;
    }
    let is_number = |part: &&str| part.bytes().all(|b| b.is_ascii_digit());
    let is_revision =
        |part: &&str| *part == "latest" || part.strip_prefix('v').as_ref().is_some_and(is_number);
    let parts = model.split(['[', '@', ':']).next()?.split(['-', '.']).filter(|part| !is_revision(part));
    let (numbers, words): (Vec<_>, Vec<_>) = parts.partition(is_number);
    let [family] = words[..] else { return None };
    // A longer number is a release date.
    let version: Vec<_> = numbers.into_iter().filter(|number| number.len() <= 2).collect();
    let (initial, rest) = family.split_at_checked(1).filter(|_| !version.is_empty())?;
    text::sanitize(&format!("{}{rest} {}", initial.to_uppercase(), version.join(".")), text::NAME)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_models_as_claude_code_does() {
        for (id, name) in [
            ("claude-opus-5-6[1m]", "Opus 5.6"),
            ("claude-3-5-sonnet-20241022", "Sonnet 3.5"),
            ("claude-3-5-haiku-latest", "Haiku 3.5"),
            ("us.anthropic.claude-sonnet-4-5-20250929-v1:0", "Sonnet 4.5"),
            ("global.anthropic.claude-opus-4-6-v1[1m]", "Opus 4.6"),
            (
                "arn:aws:bedrock:us-east-1:1:inference-profile/eu.anthropic.claude-haiku-4-5-20251001-v1:0",
                "Haiku 4.5",
            ),
            ("claude-3-5-sonnet-v2@20241022", "Sonnet 3.5"),
            ("publishers/anthropic/models/claude-opus-4@20250514", "Opus 4"),
            ("anthropic/claude-sonnet-4.5", "Sonnet 4.5"),
        ] {
            assert_eq!(familiar(id).as_deref(), Some(name), "{id}");
        }
        assert_eq!(["kimi-k2", "claude-prod", "not-claude-opus-4"].map(familiar), [None, None, None]);
        assert_eq!(signal(&"<synthetic>".into()), None);
    }
}
