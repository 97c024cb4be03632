//! Secrets that are told by their own shape, or by the name just before them, wherever they stand.

use std::ops::Range;

use super::rules::{Body, DIGEST_HINTS, KEYS};
use super::value::{Looks, SAMPLE, is_words, looks};
use super::{Pairs, contains, head, names, run, tail};

/// The length of a commit id. Anything longer is more likely a key.
const COMMIT_ID: usize = 40;

static STARTS: Pairs = {
    let (mut starts, mut rows) = (Pairs::NONE, KEYS);
    while let [(_, prefixes), rest @ ..] = rows {
        (starts, rows) = (starts.with_starts(prefixes), rest);
    }
    starts
};

pub fn find(text: &[u8], secrets: &mut Vec<Range<usize>>) {
    let mut at = 0;
    while at < text.len() {
        let rest = &text[at..];
        let shifted = |found: Range<usize>| at + found.start..at + found.end;
        let word = run(rest, |b| b.is_ascii_alphanumeric());
        let found = match rest {
            _ if word > 0 => {
                // Not stepped over: the fields between may hold another.
                secrets.extend(names::record(text, at..at + word));
                key(rest).map(shifted).or_else(|| long_hex(text, at..at + word))
            }
            [b'(', ..] => names::argument(text, at),
            [b':', b'/', b'/', ..] => url_credentials(rest).map(shifted),
            [b':', b'A', b'A', ..] if text[..at].last().is_some_and(u8::is_ascii_digit) => {
                // A Telegram bot's token.
                body(&rest[1..], Body::Mixed(34)).map(|length| shifted(1..1 + length))
            }
            [b'=' | b':', ..] => names::assigned(text, at),
            [b'@', b't', b'c', b'p', b'(', ..] => dsn_password(&text[..at]),
            [b'>', ..] => names::element(text, at),
            [b'-', b'-', ..] => private_key(rest).map(shifted),
            [b'~', ..] if matches!(text[..at], [.., b'0'..=b'9', b'Q']) => {
                // An Azure client secret.
                let start = at - tail(&text[at.saturating_sub(5)..at], is_key_byte).len();
                body(&rest[1..], Body::Mixed(30)).map(|length| start..at + 1 + length)
            }
            _ => None,
        };
        at = match (&found, rest) {
            // A secret may lie wholly before the byte that gave it away.
            (Some(secret), _) => secret.end.max(at + 1),
            // `\n` and `%20` end in a letter or digit, yet separate words.
            (_, [b'\\', b'n' | b'r' | b't', ..]) => at + 2,
            (_, [b'%', b'0'..=b'3', b'0'..=b'9' | b'A'..=b'F', ..]) => at + 3,
            _ => at + word.max(1),
        };
        secrets.extend(found);
    }
}

fn is_key_byte(b: u8) -> bool {
    b.is_ascii_alphanumeric() || b"_-.+/=~".contains(&b)
}

fn key(rest: &[u8]) -> Option<Range<usize>> {
    if !STARTS.may_start(rest) {
        return None;
    }
    let prefixes =
        KEYS.iter().flat_map(|(kind, prefixes)| prefixes.iter().map(move |prefix| (*kind, prefix)));
    prefixes.filter(|(_, prefix)| prefix.as_bytes()[0] == rest[0]).find_map(|(kind, prefix)| {
        let length = body(rest.strip_prefix(prefix.as_bytes())?, kind)?;
        Some(if matches!(kind, Body::Webhook) { prefix.len() } else { 0 }..prefix.len() + length)
    })
}

/// The length of what follows a prefix, if that is a key.
fn body(rest: &[u8], kind: Body) -> Option<usize> {
    let sample = head(rest, 2 * SAMPLE);
    let unbroken = &sample[..run(sample, |b| b.is_ascii_alphanumeric())];
    let is_key = match kind {
        Body::Mixed(fewest) => {
            let sample = &sample[..run(sample, is_key_byte)];
            sample.len() >= fewest && !is_words(sample)
        }
        Body::Unbroken(fewest) => unbroken.len() >= fewest,
        Body::Capitals(length) => unbroken.len() == length && !unbroken.iter().any(u8::is_ascii_lowercase),
        Body::Hex(length) => unbroken.len() == length && unbroken.iter().all(u8::is_ascii_hexdigit),
        Body::Webhook => {
            let is_part = |b| is_key_byte(b) || b":@".contains(&b);
            return (!is_words(&sample[..run(sample, is_part)])).then(|| run(rest, is_part));
        }
    };
    let key = &rest[..if is_key { run(rest, is_key_byte) } else { 0 }];
    is_key.then(|| key.len() - tail(key, |b| b == b'.').len())
}

fn long_hex(text: &[u8], word: Range<usize>) -> Option<Range<usize>> {
    if word.len() <= COMMIT_ID {
        return None;
    }
    let mut start = word.start;
    let digits = text[word].split(|b| !b.is_ascii_hexdigit()).find_map(|digits| {
        start += digits.len() + 1;
        (digits.len() > COMMIT_ID).then(|| start - 1 - digits.len()..start - 1)
    })?;
    let around = [&text[digits.start.saturating_sub(40)..digits.start], head(&text[digits.end..], 60)];
    let is_digest = matches!(digits.len(), 56 | 64 | 96 | 128)
        && DIGEST_HINTS
            .iter()
            .any(|hint| contains(around[0], hint) || hint.starts_with("sha") && contains(around[1], hint));
    (!is_digest).then_some(digits)
}

/// `://name:password@` and `://token@`. A password may hold `/` and `@`.
fn url_credentials(rest: &[u8]) -> Option<Range<usize>> {
    let rest = &rest[3..];
    let ends = |at: &usize| b" \n\"".contains(&rest[*at]) || rest[*at..].starts_with(b"://");
    let url = &rest[..(0..rest.len()).find(ends).unwrap_or(rest.len())];
    let first = url.iter().position(|b| *b == b'@')?;
    let host = &url[first..first + run(&url[first..], |b| !b"/?".contains(&b))];
    let end = first + host.iter().rposition(|b| *b == b'@')?;
    let name = &url[..run(&url[..end], |b| !b":/[".contains(&b))];
    let is_secret = match &url[name.len()..end] {
        [] => name.len() >= 20 && looks(head(name, SAMPLE), None) == Looks::Random,
        [b':', password @ ..] => {
            let before_path = &password[..run(password, |b| b != b'/')];
            let is_port = before_path.len() < password.len() && before_path.iter().all(u8::is_ascii_digit);
            let is_variable = matches!(password, [b'$', ..]) && looks(before_path, None) == Looks::Reference;
            !is_port && !is_variable && !host.starts_with(b"@sha256:")
        }
        _ => false,
    };
    is_secret.then_some(3..3 + end)
}

/// The end of `name:password`, which Go's database drivers put before `@tcp(host)`.
fn dsn_password(before: &[u8]) -> Option<Range<usize>> {
    let login = tail(&before[before.len().saturating_sub(SAMPLE)..], |b| !b" \n\"'=".contains(&b));
    let password = &login[login.iter().position(|b| *b == b':')? + 1..];
    (looks(password, None) > Looks::Reference).then(|| before.len() - password.len()..before.len())
}

/// From the header to the footer, or as far as the key goes if it is quoted in part.
fn private_key(rest: &[u8]) -> Option<Range<usize>> {
    let find = memchr::memmem::find;
    let kind = head(rest.strip_prefix(b"-----BEGIN ")?, 48);
    let named = find(kind, b"PRIVATE KEY")?;
    let start = b"-----BEGIN ".len() + named + find(&kind[named..], b"-----").map_or(11, |dashes| dashes + 5);
    let body = &rest[start..];
    let body = &body[..find(body, b"-----BEGIN").unwrap_or(body.len())];
    let is_key = |word: &[u8]| word.len() >= 16 || word.starts_with(b"MI") || word.starts_with(b"nMI");
    let words = || body.split(|b| !b.is_ascii_alphanumeric() && !b"+/=".contains(b));
    let footer = find(body, b"-----END").and_then(|at| Some(at + 8 + find(&body[at + 8..], b"-----")? + 5));
    // An encrypted key has a few fields first.
    let first = words().filter(|word| word.len() > 1).take(16).position(is_key);
    let (mut at, mut end, mut skipped) = (0, 0, 0);
    for word in words() {
        skipped += usize::from(word.len() > 1);
        if is_key(word) || end > 0 && looks(head(word, SAMPLE), None) == Looks::Random {
            end = at + word.len();
        } else if word.len() > 1 && skipped > first.unwrap_or(0) {
            break;
        }
        at += word.len() + 1;
    }
    // Between the two lines there may be only a sentence about them.
    let is_block = first.is_some() || !body.starts_with(b" ") && !body.starts_with(b"`");
    footer.filter(|_| is_block).or((end > 0).then_some(end)).map(|end| 0..start + end)
}
