//! Secrets that a line's place gives away: under `password:`, or among the data of a Kubernetes Secret.

use std::ops::Range;

use super::names::{self, Holds, is_name_byte};
use super::rules::{LIST_FIELDS, NOT_SECRETS, SECRET_LISTS, VALUE_FIELDS};
use super::value::{Looks, Value};
use super::{contains, is_one_of, run, tail};

pub struct Line<'a> {
    /// A diff's sign, a quotation's mark and a list's dash count as indentation.
    pub indent: usize,
    /// Where `body` starts.
    pub start: usize,
    pub body: &'a [u8],
}

impl Line<'_> {
    fn end(&self) -> usize {
        self.start + self.body.len()
    }

    fn is_fence(&self) -> bool {
        self.body.starts_with(b"```")
    }

    /// The name before the first `:` or `=`, and what follows that. A heading is a name with nothing after it.
    fn field(&self) -> Option<(&[u8], &[u8])> {
        let Some(at) = self.body.iter().position(|b| b":=".contains(b)) else {
            return matches!(self.body, [b'*', b'*', ..] | [b'#', b'#', ..])
                .then(|| (unquoted(self.body), &[][..]));
        };
        Some((unquoted(&self.body[..at]), self.body[at + 1..].trim_ascii()))
    }
}

pub fn lines(text: &[u8]) -> Vec<Line<'_>> {
    let mut next = 0;
    let line = |line: &'_ [u8]| {
        let mut indent = run(line, |b| b" +->".contains(&b));
        // Beyond the first column, a sign that touches a word belongs to it.
        if indent > 1 && indent < line.len() {
            indent -= tail(&line[1..indent], |b| b != b' ').len();
        }
        let start = next + indent;
        next += line.len() + 1;
        Line { indent, start, body: &text[start..next - 1] }
    };
    text.split(|b| *b == b'\n').map(line).collect()
}

/// Without the quotes and Markdown around it.
pub fn unquoted(word: &[u8]) -> &[u8] {
    let is_mark = |b| b" \"'`*".contains(&b);
    let word = &word[run(word, is_mark)..];
    &word[..word.len() - tail(word, is_mark).len()]
}

/// Without a closing remark in brackets: `Password (temporary)`.
pub fn unremarked(words: &[u8]) -> &[u8] {
    let remark = words.trim_ascii_end().ends_with(b")").then(|| memchr::memmem::find(words, b" (")).flatten();
    &words[..remark.filter(|at| *at > 0).unwrap_or(words.len())]
}

pub fn find(text: &[u8], lines: &[Line], secrets: &mut Vec<Range<usize>>) {
    for document in lines.split(|line| line.indent == 3 && text[..line.end()].ends_with(b"\n---")) {
        let is_secret = document.iter().filter_map(Line::field).any(|(name, value)| {
            name == b"kind" && unquoted(value.strip_suffix(b",").unwrap_or(value)) == b"Secret"
        });
        let mut at = 0;
        while let Some(line) = document.get(at) {
            at += 1;
            let Some((name, value)) = line.field() else { continue };
            let below = &document[at..];
            if matches!(value, b"" | b"{") && (name == b"stringData" || is_secret && name == b"data") {
                let entries = under(line, below);
                data(text, entries, secrets);
                at += entries.len();
            } else if matches!(value, b"" | b"{" | b"[") && is_one_of(name, SECRET_LISTS) {
                let entries = under(line, below);
                let secret = |entry: &Line| {
                    // A plain word counts only as the value of a name of the user's own, directly in the list.
                    let field = entry.field();
                    let is_own = is_one_of(name, &["secrets", "api_keys", "apikeys"])
                        && field.is_some_and(|it| !is_one_of(it.0, LIST_FIELDS))
                        && entry.indent == entries[0].indent
                        && !text[..entry.start].ends_with(b"- ");
                    let least =
                        if is_own || is_one_of(name, &["passwords"]) { Looks::Words } else { Looks::Odd };
                    Value::at(text, field.map_or(entry.start, |it| entry.end() - it.1.len()))
                        .if_at_least(least)
                };
                secrets.extend(entries.iter().filter_map(secret));
            } else if let Some(secret) = value_of(text, line, below) {
                at += below.iter().take_while(|line| line.start < secret.end).count();
                secrets.push(secret);
            }
        }
    }
}

/// The lines that are indented under `line`.
fn under<'a>(line: &Line, below: &'a [Line<'a>]) -> &'a [Line<'a>] {
    let count = below.iter().take_while(|next| next.body.is_empty() || next.indent > line.indent).count();
    &below[..below[..count].iter().rposition(|line| !line.body.is_empty()).map_or(0, |last| last + 1)]
}

/// YAML's `|` and `>-`.
fn opens_block(value: &[u8]) -> bool {
    matches!(value, [b'|' | b'>'] | [b'|' | b'>', b'-' | b'+'])
}

fn block(lines: &[Line]) -> Option<Range<usize>> {
    Some(lines.first()?.start..lines.last()?.end())
}

/// Every value is a secret, whatever its name.
fn data(text: &[u8], mut entries: &[Line], secrets: &mut Vec<Range<usize>>) {
    while let [entry, below @ ..] = entries {
        entries = below;
        match entry.field() {
            Some((_, value)) if opens_block(value) => {
                let lines = under(entry, below);
                secrets.extend(block(lines));
                entries = &below[lines.len()..];
            }
            Some((_, value)) if !entry.body.starts_with(b"#") => {
                secrets.extend(Value::at(text, entry.end() - value.len()).if_at_least(Looks::Path));
            }
            _ => {}
        }
    }
}

/// A value that is more than the one word after its name.
fn value_of(text: &[u8], line: &Line, below: &[Line]) -> Option<Range<usize>> {
    let (label, value) = line.field()?;
    let stated = label.strip_suffix(b" is").unwrap_or(label);
    let subject = unremarked(&stated[..memchr::memmem::find(stated, b" for ").unwrap_or(stated.len())]);
    let name = tail(unquoted(subject), is_name_byte);
    let (holds, is_key) = (names::holds(name)?, name == label);
    // `Password for MySQL: abc`.
    if subject != stated && !unquoted(value).is_empty() {
        let word = &value[run(value, |b| b" *".contains(&b))..];
        let least = if holds == Holds::Password { Looks::Words } else { Looks::Random };
        return Value::at(text, line.end() - word.len()).if_at_least(least).filter(|_| !word.contains(&b' '));
    }
    if opens_block(value) {
        let lines = under(line, below);
        let first = Value::at(text, lines.first()?.start);
        return first.if_at_least(holds.least()).and(block(lines));
    }
    if unquoted(value).is_empty() && !value.contains(&b'"') && !value.contains(&b'\'') {
        let mut filled = below.iter().take(4).filter(|line| !line.body.is_empty()).peekable();
        let is_fenced = filled.next_if(|line| line.is_fence()).is_some();
        let next = filled.next()?;
        if let Some((_, value)) =
            next.field().filter(|it| next.indent > line.indent && is_one_of(it.0, VALUE_FIELDS))
        {
            return Value::at(text, next.end() - value.len()).if_at_least(holds.least());
        }
        let value = Value::at(text, next.start);
        let is_alone = value.quote.is_some()
            && next.field().is_none_or(|(_, rest)| rest.iter().all(|b| b"=\"'`,;".contains(b)))
            || !next.body.contains(&b' ') && !next.body.ends_with(b":") && !is_assignment(next.body);
        // `if not token:` is followed by code, and `these pass:` by a test's name.
        let is_plain = is_key && next.indent > line.indent
            || (is_fenced || value.quote == Some(b'`')) && holds == Holds::Password;
        let least = match holds {
            _ if is_one_of(name, &["pass"]) && !is_key => return None,
            Holds::Doubtful => Looks::Random,
            _ if is_plain => Looks::Words,
            _ => Looks::Odd,
        };
        return value.if_at_least(least).filter(|_| is_alone && !next.is_fence());
    }
    // A passphrase needs no quotes in YAML.
    let is_word = |word: &[u8]| word.iter().all(u8::is_ascii_alphanumeric) && !is_one_of(word, NOT_SECRETS);
    let is_phrase = is_key && holds == Holds::Password && line.indent > 0 && !contains(line.body, "=");
    (is_phrase && value.split(|b| *b == b' ').all(is_word) && value.contains(&b' '))
        .then(|| line.end() - value.len()..line.end())
}

/// `HOST=db`, as against base64's padding.
fn is_assignment(word: &[u8]) -> bool {
    word[..word.len() - tail(word, |b| b == b'=').len()].contains(&b'=')
        || names::is_variable_name(word.strip_suffix(b"=").unwrap_or(word))
}
