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
    // `Token::new` is a path, and `TOKEN= make` sets nothing, though Windows' `sc` takes `password= abc`.
    if operator.starts_with(b"::")
        || operator == b"=" && padding.is_empty() && text[start..].starts_with(b" ") && name != b"password"
    {
        return None;
    }
    let spaces = spaces + if operator == b":" { preamble(&text[start + spaces..]) } else { 0 };
    let spaces = spaces + wrapper(&text[start + spaces..]);
    let value = match Value::at(text, start + spaces) {
        _ if ends_with(lead, "set \"") && padding.is_empty() => Value::within(text, start, b'"'),
        // A connection string.
        value if lead.ends_with(b";") => value.until(b';'),
        value => value,
    };
    // Windows' `/pass:abc`.
    if lead.ends_with(b" /") && spaces == 0 {
        return value.if_at_least(holds.least());
    }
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

/// The length of what stands before a value: a type, as in `str = "abc"`, or YAML's tag or anchor.
fn preamble(rest: &[u8]) -> usize {
    let length = run(head(rest, MAX_NAME), |b| is_name_byte(b) || b"!&?[]<>".contains(&b));
    match rest.split_at(length) {
        (_, [b' ', b'=', b' ', b'"' | b'\'', ..]) => length + 3,
        (b"&mut" | b"&dyn" | b"&str", _) => 0,
        ([b'!', b'!', ..] | [b'&', ..], [b' ', next, ..]) if *next != b'#' => length + 1,
        _ => 0,
    }
}

/// The length of a call that only wraps a string.
fn wrapper(rest: &[u8]) -> usize {
    let wraps =
        |call: &&&str| rest.strip_prefix(call.as_bytes()).is_some_and(|it| matches!(it, [b'"' | b'\'', ..]));
    WRAPPERS.iter().find(wraps).map_or(0, |call| call.len())
}

fn is_argument(name: &[u8], value: &Value) -> bool {
    let word = value.sample();
    word.strip_suffix(b")").unwrap_or(word) == name
}

/// `make the tests pass: start with auth` has the form of `password: hunter2`.
fn in_a_sentence(text: &[u8], name: &[u8], holds: Holds, lead: &[u8], value: &Value) -> Option<Range<usize>> {
    let starts_line = tail(lead, |b| b != b'\n').iter().all(|b| b" -+>#*".contains(b));
    let after = &text[value.start + value.sample().len()..];
    let after = after.strip_prefix(b"`").unwrap_or(after);
    let ends_line = matches!(after[gap(after)..], [] | [b'\n' | b'#', ..]);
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
        // Pairs follow one another after `; `. Those after the first of `Set-Cookie` are only its attributes.
        let goes_on = |at: usize| at > 0 && rest[at - 1] == b';';
        let ends = |at: &usize| match rest[*at] {
            b';' => ends_with(name, "set-cookie"),
            b' ' => !goes_on(*at),
            b'"' => *at == 0 || rest[at - 1] != b'=' && rest.get(at + 1) != Some(&b';'),
            byte => b"'`\n".contains(&byte),
        };
        return Some(value.start..value.start + (0..rest.len()).find(ends).unwrap_or(rest.len()));
    }
    let scheme = head(rest, run(head(rest, SAMPLE), is_name_byte));
    let is_scheme = ends_with(name, "authorization") && is_one_of(scheme, SCHEMES);
    let spaces = Some(gap(&rest[scheme.len()..])).filter(|spaces| is_scheme && *spaces > 0)?;
    Value::at(text, value.start + scheme.len() + spaces).if_at_least(Looks::Words)
}

/// The text of the element whose opening tag ends at `at`: `<password>abc</password>`, or a table's cell.
pub fn element(text: &[u8], at: usize) -> Option<Range<usize>> {
    let before = &text[at.saturating_sub(MAX_NAME)..at];
    let forms = [("\"", "name=\""), ("</td><td", ""), ("</th><td", ""), ("", "<")];
    let (before, opener) =
        forms.iter().find_map(|(end, opener)| Some((before.strip_suffix(end.as_bytes())?, *opener)))?;
    let name = tail(before, is_name_byte);
    let holds = holds(name).filter(|_| ends_with(&before[..before.len() - name.len()], opener))?;
    Value::at(text, at + 1).until(b'<').if_at_least(holds.least())
}

/// The second argument of `define("DB_PASSWORD", "abc")`, whose bracket is at `at`.
pub fn argument(text: &[u8], at: usize) -> Option<Range<usize>> {
    let first = Value::at(text, at + 1 + gap(&text[at + 1..]));
    let name = first.quote.map(|_| first.sample()).filter(|name| name.iter().all(|b| is_name_byte(*b)))?;
    // `("user", "password")` and `("password", "email")` only list names.
    let least = holds(name)?.least();
    let least =
        if name.iter().any(u8::is_ascii_uppercase) || least > Looks::Odd { least } else { Looks::Odd };
    let comma = first.start + name.len() + 1;
    let rest = text.get(comma..)?.strip_prefix(b",")?;
    let value = Value::at(text, comma + 1 + gap(rest));
    value.if_at_least(least).filter(|_| value.quote.is_some() && !is_variable_name(value.sample()))
}

/// `DEPLOY_KEY`, which names a secret and is none.
pub fn is_variable_name(word: &[u8]) -> bool {
    word.contains(&b'_') && word.iter().all(|b| b.is_ascii_uppercase() || b.is_ascii_digit() || *b == b'_')
}

/// The value of a record whose name is in another field: `name: TOKEN` then `value: abc`, or `/v Token /d abc`.
/// `label` is the word that may be the first field's.
pub fn record(text: &[u8], label: Range<usize>) -> Option<Range<usize>> {
    let is_label = |word: &[u8]| NAME_FIELDS.iter().any(|field| ends_with(word, field)) || word == b"v";
    let skip = |at: usize, bytes: &[u8]| at + run(head(&text[at..], MAX_NAME), |b| bytes.contains(&b));
    if is_one_of(&text[label.clone()], &["value"]) {
        return named_afterwards(text, label);
    }
    // PowerShell's `Set-Item Env:TOKEN -Value abc`.
    if !is_label(&text[label.clone()]) && !ends_with(&text[..text.len().min(label.end + 1)], " env:") {
        return None;
    }
    let start = skip(label.end, b" \"'\\:=>");
    let mut at = start + run(head(&text[start..], MAX_NAME), |b| is_name_byte(b) || b"/:".contains(&b));
    let holds = holds(tail(&text[start..at], is_name_byte))?;
    let limit = text.len().min(at + 3 * MAX_NAME);
    while at < limit && text[at] != b'}' && !text[at..].starts_with(b"\n\n") {
        let word = &text[at..at + run(&text[at..limit], |b| b.is_ascii_alphanumeric())];
        let (before, end) = (text[at - 1], at + word.len());
        let operator = skip(end, b" \"'\\");
        let is_flag = matches!(text[..at], [.., b' ' | b'-', b'-'] | [.., b' ', b'/']);
        let is_field = before != b'/' && text.get(operator).is_some_and(|b| b":=>".contains(b));
        let is_value = is_one_of(word, VALUE_FIELDS) || before == b'<' && word == b"string";
        let opens_item = |at: usize| text[..at].ends_with(b"- ");
        if is_value && opens_item(at) && !opens_item(label.start) {
            break;
        } else if is_value && is_field {
            let value = Value::at(text, skip(operator + 1, b" >"));
            return value.until(if before == b'<' { b'<' } else { b'}' }).if_at_least(holds.least());
        } else if is_flag && (is_value || before == b'/' && word == b"d") {
            return Value::at(text, skip(end, b" ")).if_at_least(holds.least());
        } else if is_field && is_label(word) {
            break;
        }
        at = end.max(at + 1);
    }
    None
}

/// A record that opens with its value: `- value: abc` then `name: TOKEN`.
fn named_afterwards(text: &[u8], field: Range<usize>) -> Option<Range<usize>> {
    let skip = |at: usize, bytes: &[u8]| at + run(head(&text[at..], MAX_NAME), |b| bytes.contains(&b));
    let before = &text[field.start.saturating_sub(MAX_NAME)..field.start];
    let opens = before.ends_with(b" - ") || tail(before, |b| b" \"\n+-{".contains(&b)).contains(&b'{');
    let value = Value::at(text, skip(skip(field.end, b"\""), b": "));
    let label = skip(value.start + opens.then(|| value.sample())?.len(), b" \"',\n+");
    let label = label..label + run(head(&text[label..], MAX_NAME), is_name_byte);
    let name = head(&text[skip(label.end, b" \"':")..], MAX_NAME);
    let holds = holds(&name[..run(name, is_name_byte)]).filter(|_| is_one_of(&text[label], NAME_FIELDS))?;
    value.if_at_least(holds.least())
}
