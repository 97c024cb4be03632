//! Secrets that a name gives away: `TOKEN=abc`, `"api_key": "a b"`, `?key=abc`, `Authorization: Basic abc`.

use std::ops::Range;

use super::rules::*;
use super::value::{Looks, SAMPLE, Value, gap};
use super::{Pairs, ends_with, head, is_one_of, run, tail};

const MAX_NAME: usize = 80;

static ENDS: Pairs = Pairs::NONE
    .with_ends(PASSWORD_ENDINGS)
    .with_ends(SECRET_ENDINGS)
    .with_ends(SECRET_WORDS)
    .with_ends(DOUBTFUL_WORDS)
    .with_ends(QUALIFIERS);

#[derive(Clone, Copy, PartialEq)]
pub enum Holds {
    Password,
    Secret,
    Doubtful,
}

impl Holds {
    /// What a value must look like to be taken, when it is plainly this name's.
    pub fn least(self) -> Looks {
        match self {
            Self::Password => Looks::Path,
            Self::Secret => Looks::Words,
            Self::Doubtful => Looks::Random,
        }
    }
}

pub fn is_name_byte(b: u8) -> bool {
    b.is_ascii_alphanumeric() || matches!(b, b'_' | b'-' | b'.')
}

/// `api` and `Key` for `apiKey`; `X-Api` and `Key` for `X-Api-Key`.
fn split_last_word(name: &[u8]) -> (&[u8], &[u8]) {
    let word = tail(name, |b| b.is_ascii_alphanumeric());
    let hump = word.windows(2).rposition(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase());
    let (rest, word) = name.split_at(name.len() - word.len() + hump.map_or(0, |at| at + 1));
    (&rest[..rest.len() - tail(rest, |b| !b.is_ascii_alphanumeric()).len()], word)
}

pub fn holds(name: &[u8]) -> Option<Holds> {
    let [.., before, last] = *name else { return None };
    if !last.is_ascii_digit() && !ENDS.has(before.to_ascii_lowercase(), last.to_ascii_lowercase()) {
        return None;
    }
    let name = &name[..name.len() - tail(name, |b| b.is_ascii_digit() || b == b'_').len()];
    let name = match split_last_word(name) {
        (rest, word) if is_one_of(word, QUALIFIERS) => rest,
        _ => name,
    };
    let (rest, word) = split_last_word(name);
    let kind = split_last_word(rest).1;
    let ends_in = |endings: &[&str]| endings.iter().any(|ending| ends_with(word, ending));
    let is_variable = || !kind.is_empty() && !name.iter().any(u8::is_ascii_lowercase);
    if ends_in(PASSWORD_ENDINGS) {
        Some(Holds::Password)
    } else if is_one_of(kind, ORDINARY_KINDS) && is_one_of(word, &["key", "token", "pass"]) {
        Some(Holds::Doubtful)
    } else if ends_in(SECRET_ENDINGS)
        || is_one_of(word, SECRET_WORDS)
        || is_one_of(word, &["key"]) && (is_variable() || is_one_of(kind, SECRET_KEYS))
    {
        Some(Holds::Secret)
    } else {
        // `OPENAIKEY`, as against `MONKEY`, is told by its value.
        let is_doubtful = is_one_of(word, DOUBTFUL_WORDS) || ends_in(&["key", "pwd", "pass"]);
        is_doubtful.then_some(Holds::Doubtful)
    }
}

/// The secret that follows the `=` or `:` at `at`.
pub fn assigned(text: &[u8], at: usize) -> Option<Range<usize>> {
    let before = &text[at.saturating_sub(MAX_NAME)..at];
    let padding = tail(before, |b| b" \"'\\]?`*".contains(&b));
    let before = &before[..before.len() - padding.len()];
    let name = tail(before, is_name_byte);
    let lead = &before[..before.len() - name.len()];
    let in_query = text[at] == b'=' && matches!(lead, [.., b'?' | b'&']);
    let holds =
        holds(name).or_else(|| (in_query && is_one_of(name, QUERY_WORDS)).then_some(Holds::Doubtful))?;

    let operator = head(&text[at..], 1 + run(head(&text[at + 1..], 2), |b| b"=>:".contains(&b)));
    let start = at + operator.len();
    // Markdown's `**Password:** abc`.
    let start = start + if text[start..].starts_with(b"** ") { 2 } else { 0 };
    let spaces = gap(&text[start..]);
    // `Token::new` is a path, and `TOKEN= make` sets nothing.
    if operator.starts_with(b"::")
        || operator == b"=" && padding.is_empty() && text[start..].starts_with(b" ")
    {
        return None;
    }
    let value = Value::at(text, start + spaces);
    if in_query {
        let least = if holds == Holds::Doubtful { Looks::Odd } else { holds.least() };
        return value.until(b'&').if_at_least(least);
    }
    if let Some(secret) = header(text, name, &value) {
        return Some(secret);
    }
    let is_word = name.iter().all(u8::is_ascii_alphabetic) && split_last_word(name).0.is_empty();
    let is_field = padding.iter().any(|b| b"\"'".contains(b));
    if operator == b":" && is_word && !is_field {
        return in_a_sentence(text, name, holds, lead, &value);
    }
    // In `password=password` and `token == other`, the value is a variable.
    let is_variable = value.quote.is_none() && (operator.starts_with(b"==") || is_argument(name, &value));
    value.if_at_least(if is_variable { Looks::Random } else { holds.least() })
}

fn is_argument(name: &[u8], value: &Value) -> bool {
    let word = value.sample();
    word.strip_suffix(b")").unwrap_or(word) == name
}

/// `make the tests pass: start with auth` has the form of `password: hunter2`.
fn in_a_sentence(text: &[u8], name: &[u8], holds: Holds, lead: &[u8], value: &Value) -> Option<Range<usize>> {
    let starts_line = tail(lead, |b| b != b'\n').iter().all(|b| b" -+>".contains(b));
    let ends_line = matches!(text.get(value.start + value.sample().len()), None | Some(b'\n'));
    let is_quoted = value.quote.is_some_and(|quote| quote != b'`');
    value.if_at_least(match holds {
        Holds::Doubtful => Looks::Random,
        _ if is_one_of(name, &["pass"]) && !starts_line => Looks::Random,
        _ if is_quoted || starts_line && ends_line && name != b"PASS" => Looks::Words,
        Holds::Password if ends_line => Looks::Words,
        _ => Looks::Odd,
    })
}

/// `Authorization: Basic abc` and `Cookie: a=b; c=d`.
fn header(text: &[u8], name: &[u8], value: &Value) -> Option<Range<usize>> {
    let rest = &text[value.start..];
    if ends_with(name, "cookie") {
        value.after(b'=')?.if_at_least(Looks::Words)?;
        return Some(value.start..value.start + run(rest, |b| !b"\"'\n".contains(&b)));
    }
    let scheme = head(rest, run(head(rest, SAMPLE), is_name_byte));
    let is_scheme = ends_with(name, "authorization") && is_one_of(scheme, SCHEMES);
    let spaces = Some(gap(&rest[scheme.len()..])).filter(|spaces| is_scheme && *spaces > 0)?;
    Value::at(text, value.start + scheme.len() + spaces).if_at_least(Looks::Words)
}

/// The text of the element whose opening tag ends at `at`: `<password>abc</password>`.
pub fn element(text: &[u8], at: usize) -> Option<Range<usize>> {
    let before = &text[at.saturating_sub(MAX_NAME)..at];
    let name = tail(before, is_name_byte);
    let holds = holds(name).filter(|_| before[..before.len() - name.len()].ends_with(b"<"))?;
    Value::at(text, at + 1).until(b'<').if_at_least(holds.least())
}
