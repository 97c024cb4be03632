//! Redacts text that keeps its line breaks and indentation. A secret can span lines, as a private key does.

use super::text;

const MARK: &str = "[redacted]";

/// Removes all that [`text::sanitize`] would. Control characters are left for the caller.
pub fn redact(raw: &str) -> String {
    let flat = text::flatten(raw);
    let clean = text::redact(&flat);
    if clean == flat { raw.into() } else { laid_out(raw, &flat, &clean).unwrap_or(clean) }
}

/// `clean` with the white space of `raw`; `None` if flattening changed more than that.
fn laid_out(raw: &str, flat: &str, clean: &str) -> Option<String> {
    // Where each byte of `flat` is in `raw`.
    let mut offsets = Vec::with_capacity(flat.len() + 1);
    let mut rest = raw.trim_ascii_start();
    for word in flat.split(' ') {
        let start = raw.len() - rest.len();
        rest = rest.strip_prefix(word)?.trim_ascii_start();
        offsets.extend(start..=start + word.len());
    }
    let kept: Vec<_> = clean.split(MARK).collect();
    let mut parts = Vec::new();
    let mut at = 0;
    for (index, part) in kept.iter().enumerate() {
        let is_last = index + 1 == kept.len();
        let start =
            at + if is_last { flat[at..].strip_suffix(part)?.len() } else { flat[at..].find(part)? };
        at = start + part.len();
        let (from, to) = (offsets[start], offsets[at]);
        parts.push(&raw[if index == 0 && start == 0 { 0 } else { from }..to]);
    }
    Some(parts.join(MARK) + &raw[offsets[flat.len()]..])
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn keeps_the_layout_around_a_secret() {
        assert_eq!(redact("\ta\n  TOKEN=abc123\n\nb\n"), "\ta\n  TOKEN=[redacted]\n\nb\n");
        assert_eq!(redact("login --token\n\thunter2\nb"), "login --token\n\t[redacted]\nb");
        let key = "a\n-----BEGIN PRIVATE KEY-----\nMIIE\n-----END PRIVATE KEY-----\n  b";
        assert_eq!(redact(key), "a\n[redacted]\n  b");
        assert_eq!(redact("a\nghp_abcdefgh\x1b[0mijklmnop"), "a [redacted]");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn shows_the_same_words_as_one_line_would(
            raw in r#"(TOKEN=|--token|é|a1| |\n|\t|"|\x07|\[redacted\]|ghp_abcdefghijklmnop){0,12}"#,
        ) {
            prop_assert_eq!(text::flatten(&redact(&raw)), text::redact(&text::flatten(&raw)));
        }
    }
}
