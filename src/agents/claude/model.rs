use serde_json::Value;

use crate::agents::fields;
use crate::session::text;

/// `Opus 5.6` for `claude-opus-5-6`, so that every source agrees on the name. Any other id stays as it is.
pub fn name(id: &Value) -> Option<String> {
    id.as_str()
        .and_then(familiar)
        .or_else(|| fields::sanitized(id, text::NAME))
        .filter(|name| !name.starts_with('<'))
}

pub fn familiar(id: &str) -> Option<String> {
    let parts = id.strip_prefix("claude-")?.trim_end_matches("[1m]").split('-');
    let (numbers, words): (Vec<_>, Vec<_>) = parts.partition(|part| part.bytes().all(|b| b.is_ascii_digit()));
    let [family] = words[..] else { return None };
    // A longer number is a release date.
    let version: Vec<_> = numbers.into_iter().filter(|number| number.len() <= 2).collect();
    let (initial, rest) = family.split_at_checked(1)?;
    text::sanitize(&format!("{}{rest} {}", initial.to_uppercase(), version.join(".")), text::NAME)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_models_as_claude_code_does() {
        let named = |id: &str| name(&id.into());
        assert_eq!(named("claude-opus-5-6[1m]").unwrap(), "Opus 5.6");
        assert_eq!(named("claude-3-5-sonnet-20241022").unwrap(), "Sonnet 3.5");
        assert_eq!(named("kimi-k2").unwrap(), "kimi-k2");
        assert_eq!(named("<synthetic>"), None);
    }
}
