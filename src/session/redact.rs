//! Strips secrets from one line. A scanner rather than regexes: a hook has no time to compile them.

use std::ops::Range;

const MARK: &str = "[redacted]";

/// Key prefixes, each with the fewest key characters that must follow.
const KEY_PREFIXES: &[(&str, usize)] = &[
    ("sk-ant-", 8),
    ("sk-", 16),
    ("sk_live_", 16),
    ("ghp_", 16),
    ("gho_", 16),
    ("ghu_", 16),
    ("ghs_", 16),
    ("ghr_", 16),
    ("github_pat_", 20),
    ("glpat-", 16),
    ("xoxb-", 10),
    ("xoxa-", 10),
    ("xoxp-", 10),
    ("xoxr-", 10),
    ("xoxs-", 10),
    ("AIza", 30),
];

/// A name that ends in one of these holds a secret.
const SECRET_NAMES: &[&str] = &[
    "pass",
    "password",
    "passwd",
    "secret",
    "token",
    "apikey",
    "api_key",
    "api-key",
    "secret_key",
    "access_key",
    "private_key",
];

pub fn redact(line: &str) -> String {
    let bytes = line.as_bytes();
    let mut clean = String::with_capacity(line.len());
    let (mut copied, mut at) = (0, 0);
    while at < bytes.len() {
        match secret_at(bytes, at) {
            Some(secret) => {
                clean.push_str(&line[copied..secret.start]);
                clean.push_str(MARK);
                (copied, at) = (secret.end, secret.end);
            }
            None => at += 1,
        }
    }
    clean + &line[copied..]
}

/// Every range begins and ends beside an ASCII byte, so it is on character boundaries.
fn secret_at(line: &[u8], at: usize) -> Option<Range<usize>> {
    let (before, rest) = line.split_at(at);
    let found = match rest[0] {
        b':' if rest.starts_with(b"://") => url_credentials(rest),
        b'=' | b':' => named_value(before, rest),
        b' ' => {
            flag_value(before, rest).or_else(|| authorization(before, rest)).or_else(|| login(before, rest))
        }
        b'-' => private_key(rest),
        _ => {
            let previous = before.last().copied().unwrap_or(b' ');
            // `\n` and `%20` end in a letter or digit, yet separate words.
            let escaped = matches!(before, [.., b'\\', _] | [.., b'%', _, _]);
            let key = (!previous.is_ascii_alphanumeric() || escaped).then(|| key_length(rest)).flatten();
            let hex = || if previous.is_ascii_hexdigit() { 0 } else { run(rest, |b| b.is_ascii_hexdigit()) };
            key.or_else(|| Some(hex()).filter(|length| *length >= 40)).map(|length| 0..length)
        }
    }?;
    (!found.is_empty()).then_some(at + found.start..at + found.end)
}

fn run(bytes: &[u8], belongs: impl Fn(u8) -> bool) -> usize {
    bytes.iter().take_while(|b| belongs(**b)).count()
}

fn is_key_byte(b: u8) -> bool {
    b.is_ascii_alphanumeric() || b == b'_' || b == b'-'
}

fn ends_with(text: &[u8], ending: &str) -> bool {
    text.len() >= ending.len() && text[text.len() - ending.len()..].eq_ignore_ascii_case(ending.as_bytes())
}

fn key_length(rest: &[u8]) -> Option<usize> {
    if rest.starts_with(b"AKIA") || rest.starts_with(b"ASIA") {
        return (run(rest, |b| b.is_ascii_uppercase() || b.is_ascii_digit()) == 20).then_some(20);
    }
    if rest.starts_with(b"eyJ") {
        let length = run(rest, |b| is_key_byte(b) || b == b'.');
        return (length >= 60 || rest[..length].iter().filter(|b| **b == b'.').count() >= 2)
            .then_some(length);
    }
    let (prefix, fewest) = KEY_PREFIXES.iter().find(|(prefix, _)| rest.starts_with(prefix.as_bytes()))?;
    Some(run(rest, is_key_byte)).filter(|length| *length >= prefix.len() + fewest)
}

/// `TOKEN=abc`, `password: abc`, `"api_key": "a b"`.
fn named_value(before: &[u8], rest: &[u8]) -> Option<Range<usize>> {
    let padding = before.iter().rev().take(3).take_while(|b| b" \"'\\".contains(b)).count();
    let name = &before[..before.len() - padding];
    let named = SECRET_NAMES.iter().any(|ending| ends_with(name, ending));
    // `Token::new` is a path, not an assignment.
    (named && !rest.starts_with(b"::")).then(|| value(rest, 1 + run(&rest[1..], |b| b" =>".contains(&b))))
}

/// `--token abc`.
fn flag_value(before: &[u8], rest: &[u8]) -> Option<Range<usize>> {
    let word = before.rsplit(|b| !is_key_byte(*b)).next()?;
    let is_flag = word.starts_with(b"--") && SECRET_NAMES.iter().any(|ending| ends_with(word, ending));
    (is_flag && !rest.starts_with(b" --")).then(|| value(rest, 1))
}

/// curl's `-u name:password`.
fn login(before: &[u8], rest: &[u8]) -> Option<Range<usize>> {
    if !before.ends_with(b" -u") && !before.ends_with(b" --user") {
        return None;
    }
    let pair = value(rest, 1);
    let start = pair.start + rest[pair.clone()].iter().position(|b| *b == b':')? + 1;
    // Docker's `-u 1000:1000` and `-u $(id -u):$(id -g)`, `date -u +%H:%M` and a URL hold none.
    let is_name = rest[pair.start].is_ascii_alphabetic();
    (is_name && !rest[start..].starts_with(b"//")).then_some(start..pair.end)
}

fn authorization(before: &[u8], rest: &[u8]) -> Option<Range<usize>> {
    let schemes = [("bearer", 12), ("authorization: basic", 4), ("authorization: token", 4)];
    let (_, fewest) = schemes.iter().find(|(scheme, _)| ends_with(before, scheme))?;
    let length = run(&rest[1..], |b| is_key_byte(b) || b".~+/=".contains(&b));
    (length >= *fewest).then_some(1..1 + length)
}

/// The quoted string or bare word at `start`, without its quotes.
fn value(rest: &[u8], start: usize) -> Range<usize> {
    let (start, quote) = match rest[start..] {
        [quote @ (b'"' | b'\''), ..] => (start + 1, Some(quote)),
        [b'\\', quote @ b'"', ..] => (start + 2, Some(quote)),
        _ => (start, None),
    };
    let ends = |index: &usize| match quote {
        Some(quote) => rest[*index] == quote && rest[index - 1] != b'\\',
        None => rest[*index] == b' ',
    };
    let end = (start..rest.len()).find(ends).unwrap_or(rest.len());
    // A bare word may be the last one inside somebody else's quotes.
    let closing = rest[start..end].iter().rev().take_while(|b| quote.is_none() && b"\"'".contains(b)).count();
    start..end - closing
}

fn url_credentials(rest: &[u8]) -> Option<Range<usize>> {
    let authority = &rest[3..3 + run(&rest[3..], |b| b != b' ' && b != b'/')];
    let end = authority.iter().rposition(|b| *b == b'@')?;
    authority[..end].contains(&b':').then_some(3..3 + end)
}

/// From the header to the footer, or to the end of the text if the footer is missing.
fn private_key(rest: &[u8]) -> Option<Range<usize>> {
    let find = memchr::memmem::find;
    let header = &rest.strip_prefix(b"-----BEGIN ")?[..(rest.len() - 11).min(40)];
    find(header, b"PRIVATE KEY")?;
    let footer_end =
        find(rest, b"-----END").and_then(|at| Some(at + 8 + find(&rest[at + 8..], b"-----")? + 5));
    Some(0..footer_end.unwrap_or(rest.len()))
}

#[cfg(test)]
mod tests {
    use super::redact;

    #[test]
    fn strips_each_kind_of_secret() {
        let hex = "0123456789abcdef".repeat(3);
        for (raw, clean) in [
            ("key sk-ant-abcd1234 end", "key [redacted] end"),
            ("(sk-abcdefghijklmnop)", "([redacted])"),
            ("a\\nghp_abcdefghijklmnop", "a\\n[redacted]"),
            ("github_pat_abcdefghij_123456789", "[redacted]"),
            ("xoxb-123456-7890", "[redacted]"),
            ("id AKIAABCDEFGHIJKLMNOP.", "id [redacted]."),
            ("AIzaabcdefghijklmnopqrstuvwxyz0123", "[redacted]"),
            ("eyJhbGc.eyJzdWI.c2ln x", "[redacted] x"),
            ("-H 'authorization: BEARER abc.def-ghi_jkl'", "-H 'authorization: BEARER [redacted]'"),
            ("Authorization: Basic dXNlcjpwdw==", "Authorization: Basic [redacted]"),
            ("DB_PASSWORD=hünter2 make", "DB_PASSWORD=[redacted] make"),
            ("-H 'X-Api-Key: abc' url", "-H 'X-Api-Key: [redacted]' url"),
            (r#"{"token": "a \" b", "n": 1}"#, r#"{"token": "[redacted]", "n": 1}"#),
            ("secret = 'two words'", "secret = '[redacted]'"),
            ("login --token abc --user me", "login --token [redacted] --user me"),
            ("login --password=\"a b\"", "login --password=\"[redacted]\""),
            ("curl -u me:hunter2 url", "curl -u me:[redacted] url"),
            ("curl --user 'me:a b' url", "curl --user 'me:[redacted]' url"),
            ("git clone https://me:p@ss@host/x", "git clone https://[redacted]@host/x"),
            ("-----BEGIN RSA PRIVATE KEY----- MIIE abc -----END RSA PRIVATE KEY----- ok", "[redacted] ok"),
            ("-----BEGIN PRIVATE KEY----- MIIE abc", "[redacted]"),
            (&format!("sum x{hex} ok"), "sum x[redacted] ok"),
        ] {
            assert_eq!(redact(raw), clean);
        }
    }

    #[test]
    fn leaves_ordinary_text_alone() {
        for text in [
            "task-management-system-overview",
            "refresh the token before it expires",
            "docker run -u 1000:1000 x; date -u +%H:%M; git push -u https://host/x; sort -u ",
            "Token::new() and max_tokens=5",
            "ssh://git@host/repo and http://host:80/a@b",
            "AKIAABCDEFGHIJKLMNOPQ is too long",
            "commit 0123456789abcdef, the bearer of news, token:",
        ] {
            assert_eq!(redact(text), text);
        }
    }
}
