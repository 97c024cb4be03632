use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::rules::{Body, KEYS};
use super::{MARK, redact};

const RANDOM: &str = "Zq8vT3xKp9LmW2";

fn cases(corpus: &str) -> impl Iterator<Item = String> {
    let lines = corpus.lines().filter(|line| !line.is_empty() && !line.starts_with("# "));
    lines.map(|line| line.replace('§', RANDOM).replace('¤', "0a1b2c3d4e5f6789").replace('⏎', "\n"))
}

/// Each case's text, and what should be left of it.
#[track_caller]
fn check(cases: impl Iterator<Item = (String, String)>) {
    let wrong = cases.flat_map(|(raw, clean)| {
        // A label is made from text that has been through already.
        [redact(&raw), redact(&clean)].into_iter().find(|got| *got != clean).map(|got| format!("{got:?}"))
    });
    let wrong: Vec<_> = wrong.collect();
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

#[test]
fn strips_each_everyday_secret_and_nothing_around_it() {
    check(cases(include_str!("secrets.txt")).map(|case| {
        let parts = case.split(['«', '»']).enumerate();
        (
            case.replace(['«', '»'], ""),
            parts.map(|(at, part)| if at % 2 == 0 { part } else { MARK }).collect(),
        )
    }));
}

#[test]
fn keeps_the_bytes_around_a_secret() {
    assert_eq!(redact("\ta\r\n  token:\tabc \r\n\r\nb\n"), "\ta\r\n  token:\t[redacted] \r\n\r\nb\n");
    assert_eq!(redact("a\nghp_abcdefgh\x1b[0mijklmnop\x07"), "a\n[redacted]\x07");
}

#[test]
fn leaves_ordinary_text_alone() {
    check(cases(include_str!("ordinary.txt")).map(|case| (case.clone(), case)));
}

#[test]
fn every_prefix_in_the_table_is_found() {
    let prefixes = KEYS.iter().flat_map(|(body, prefixes)| prefixes.iter().map(move |prefix| (body, prefix)));
    check(prefixes.map(|(body, prefix)| {
        let (rest, kept) = match *body {
            Body::Mixed(length) | Body::Unbroken(length) => (RANDOM.repeat(8)[..length].into(), ""),
            Body::Capitals(length) | Body::Hex(length) => ("A7".repeat(length / 2), ""),
            Body::Webhook => (RANDOM.into(), *prefix),
        };
        (format!("see {prefix}{rest}, then"), format!("see {kept}{MARK}, then"))
    }));
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    /// Cuts inside a character, and ranges that run backwards, would panic.
    #[test]
    fn any_mix_of_fragments_is_safe(parts in prop::collection::vec(prop::sample::select(&[
        " ", " ", "\n", "\\", "\"", "'", "\\\"", "$'", "=", ":", "|", ";", "&", "?", "@", "://", "<", ">", "-", "%s", "é",
        "日本", "token", "password", "--token", "-u", "-p", "echo", "sudo -S", "mysql", "curl", "Cookie", "ghp_", "8Q~", "@tcp(", "** ",
        "(", ",", "  ", "│", "name", "value", "setx", "stringData:", "-----BEGIN PRIVATE KEY", "\r", "\x1b[0m",
        "Authorization: Basic", "is", "<<<", RANDOM, "ééééééééééééééééééééééééééééééééééééééééééééééééé",
    ][..]), 0..14)) {
        let text = parts.concat();
        let clean = redact(&text);
        prop_assert!(clean.split(MARK).all(|kept| text.contains(kept)), "{clean:?}");
    }
}
