//! Secrets that are told by the words around them: `--token abc`, `mysql -pabc`, `echo abc | sudo -S`.
//!
//! Words are split without regard to quotes, since a command is often inside another's quotes, or in a sentence.

use std::ops::Range;

use super::names::{self, Holds, is_name_byte};
use super::rules::{INPUT_FLAGS, PASSWORD_SETTINGS, PROGRAMS, Program, SWITCHES, Takes, WRAPPED};
use super::value::{Looks, SAMPLE, Value, gap};
use super::{Pairs, contains, ends_with, is_one_of, run, tail};

const MAX_RULES: usize = 8;

static STARTS: Pairs = {
    let (mut starts, mut rows) =
        (Pairs::NONE.with_starts(WRAPPED).with_starts(&["echo", "printf"]), PROGRAMS);
    while let [program, rest @ ..] = rows {
        (starts, rows) = (starts.with_starts(program.names), rest);
    }
    starts
};

/// A rule of a program that the current command names.
struct Active {
    program: &'static Program,
    /// The arguments seen since the rule began to hold; `None` until then.
    arguments: Option<usize>,
}

#[derive(Default)]
struct Command {
    rules: Vec<Active>,
    /// A quote opened since the program was named, inside which nothing ends the command.
    quote: Option<u8>,
    /// Where the arguments of `echo` or `printf` begin.
    printing: Option<usize>,
    /// What the command before it printed into it.
    piped: Option<Range<usize>>,
    reads_secret: bool,
    /// It has the word `set`, as in `aws configure set NAME VALUE`.
    sets: bool,
}

pub fn find(text: &[u8], secrets: &mut Vec<Range<usize>>) {
    let (mut command, mut at, mut taken) = (Command::default(), 0, 0);
    while at < text.len() {
        let length = run(&text[at..], |b| !matches!(b, b' ' | b'\t' | b'\n' | b';' | b'|'));
        let word = &text[at..at + length];
        if word == b"&&" {
            command.end(text, at);
        } else if length > 0 {
            command.note_quotes(word);
            if at >= taken
                && let Some(secret) = command.read(text, at..at + length)
            {
                taken = secret.end;
                secrets.push(secret);
            }
        }
        at += length;
        if command.reads_secret {
            secrets.extend(command.piped.take());
        }
        match text.get(at) {
            Some(b'\n') if matches!(text[..at], [.., b'\\' | b'|'] | [.., b' ', b'^' | b'`']) => {}
            Some(b'\n' | b';' | b'|') => command.end(text, at),
            _ => {}
        }
        at += 1;
    }
}

impl Command {
    fn end(&mut self, text: &[u8], at: usize) {
        if self.quote.is_none() {
            let piped =
                self.printing.filter(|_| text[at] == b'|').and_then(|start| printed(&text[..at], start));
            *self = Self { piped, ..Self::default() };
        }
    }

    fn note_quotes(&mut self, word: &[u8]) {
        if self.rules.is_empty() && self.printing.is_none() {
            return;
        }
        for (at, byte) in word.iter().enumerate() {
            let opens = at == 0 || !word[at - 1].is_ascii_alphanumeric() || word[0] == b'-';
            match self.quote {
                Some(quote) if quote == *byte => self.quote = None,
                None if opens && b"\"'".contains(byte) => self.quote = Some(*byte),
                _ => {}
            }
        }
    }

    /// Takes in one word, and gives the secret that is in it or follows it.
    fn read(&mut self, text: &[u8], place: Range<usize>) -> Option<Range<usize>> {
        let word = &text[place.clone()];
        let mut found = None;
        for rule in &mut self.rules {
            found = found.or_else(|| rule.read(text, place.clone()));
            self.reads_secret |= rule.arguments.is_some() && matches!(rule.program.takes, Takes::Input);
        }
        if found.is_some() {
            return found;
        }
        // PowerShell pipes a string with no `echo`.
        if word[0] == b'"' || word[0] == b'\'' {
            let value = Value::at(text, place.start);
            let rest = text.get(value.start + value.sample().len() + 1..).unwrap_or_default();
            if contains(super::head(rest, 26), "| convertto-securestring") {
                return value.if_at_least(Looks::Path);
            }
        }
        if let Some(secret) = listed_flag(text, place.clone()) {
            return Some(secret);
        }
        if word == b"<<<" && self.reads_secret {
            return next(text, place.end).if_at_least(Looks::Words);
        }
        if word[0] == b'-' {
            self.reads_secret |= is_one_of(word, INPUT_FLAGS);
            return flag(text, place);
        }
        self.note_program(word, place.end);
        self.sets |= is_one_of(word, &["set", "setenv", "setx"]) || matches!(word, b"config" | b"ENV");
        if is_one_of(word, &["setx"]) {
            let name = next(text, place.end);
            let end = name.start + name.sample().len() + usize::from(name.quote.is_some());
            let value = next(text, end.min(text.len()));
            return value.if_at_least(names::holds(name.sample())?.least());
        }
        spaced(text, place, self.sets)
    }

    fn note_program(&mut self, word: &[u8], end: usize) {
        let name = tail(word, is_name_byte);
        let path = &word[..word.len() - name.len()];
        let name = if ends_with(name, ".exe") { &name[..name.len() - 4] } else { name };
        let start = [0, 1].map(|at| name.get(at).map_or(0, u8::to_ascii_lowercase));
        if !STARTS.may_start(&start) || path.ends_with(b"/") && !path.ends_with(b"bin/") && path != b"./" {
            return;
        }
        let is_in = |names: &[&str]| is_one_of(name, names);
        if is_in(&["echo", "printf"]) {
            (self.printing, self.quote) = (Some(end), None);
        } else if is_in(WRAPPED) {
            self.rules.clear();
            self.quote = None;
        }
        for program in PROGRAMS.iter().filter(|program| is_in(program.names)) {
            self.rules.retain(|rule| !std::ptr::eq(rule.program, program));
            self.rules.drain(..self.rules.len().saturating_sub(MAX_RULES));
            self.rules.push(Active { program, arguments: program.after.is_empty().then_some(0) });
            self.reads_secret |= program.after.is_empty() && matches!(program.takes, Takes::Input);
        }
    }
}

impl Active {
    fn read(&mut self, text: &[u8], place: Range<usize>) -> Option<Range<usize>> {
        let word = &text[place.clone()];
        let Some(arguments) = &mut self.arguments else {
            self.arguments = self.program.after.iter().any(|after| after.as_bytes() == word).then_some(0);
            return None;
        };
        // Windows' `net` has flags, shares and drives among its arguments.
        let is_place = self.program.names == ["net"] && matches!(word, [b'/' | b'\\', ..] | [_, b':']);
        let is_argument = word[0] != b'-' && !matches!(word, b"\\" | b"^" | b"`") && !is_place;
        *arguments += usize::from(is_argument);
        let value_of = |flags: &[&str]| flags.iter().find_map(|flag| flag_value(text, place.clone(), flag));
        let value = match self.program.takes {
            Takes::Flag(flags) => value_of(flags)?,
            Takes::Prefixed(flag) if word.len() > flag.len() && word.starts_with(flag.as_bytes()) => {
                Value::at(text, place.start + flag.len())
            }
            Takes::Login(flags, separator) => return login(&value_of(flags)?, separator, Looks::Path),
            Takes::Argument(nth) if is_argument && *arguments == nth => {
                // A sentence can have the same words: `the vault login page`.
                let least = if self.program.after == ["login"] { Looks::Odd } else { Looks::Words };
                return Value::at(text, place.start).if_at_least(least);
            }
            Takes::Pair(separator) if is_argument => Value::at(text, place.start).after(separator)?,
            _ => return None,
        };
        // In `docker run --name mongo -p 27017:27017` the program is only a name.
        let sample = value.sample();
        let is_ports = sample.contains(&b':') && sample.iter().all(|b| b"0123456789.:".contains(b));
        value.if_at_least(Looks::Path).filter(|_| !is_ports && !is_flag(&value))
    }
}

fn next(text: &[u8], end: usize) -> Value<'_> {
    Value::at(text, end + gap(&text[end..]))
}

fn is_flag(value: &Value) -> bool {
    value.quote.is_none() && matches!(value.sample(), [b'-', b'-', ..] | [b'-', _])
}

/// The value of `-u x`, `-ux`, `-su x`, `--user x` or `--user=x`.
fn flag_value<'a>(text: &'a [u8], place: Range<usize>, flag: &str) -> Option<Value<'a>> {
    let (word, flag) = (&text[place.clone()], flag.as_bytes());
    let is_cluster = |letters: &[u8]| letters.len() <= 4 && letters.iter().all(u8::is_ascii_alphabetic);
    match (word.strip_prefix(flag), word) {
        (Some([]), _) => Some(next(text, place.end)),
        (Some([b'=', ..]), _) => Some(Value::at(text, place.start + flag.len() + 1)),
        // OpenSSL's long flags have one dash.
        (Some(_), b"-kfile") => None,
        (Some(_), [b'-', ..]) if flag.len() == 2 => Some(Value::at(text, place.start + 2)),
        (None, [b'-', letters @ .., last]) if flag == [b'-', *last] && is_cluster(letters) => {
            Some(next(text, place.end))
        }
        _ => None,
    }
}

/// The password of `name:password`, and the name too if that is a key.
fn login(pair: &Value, separator: u8, least: Looks) -> Option<Range<usize>> {
    let password = pair.after(separator)?;
    let name = &pair.sample()[..run(pair.sample(), |b| b != separator)];
    if name.len() >= 20 && super::value::looks(name, None) == Looks::Random {
        return pair.if_at_least(Looks::Random);
    }
    password.if_at_least(least)
}

/// `--token abc`, and the `-u name:password` of programs that the table lacks.
fn flag(text: &[u8], place: Range<usize>) -> Option<Range<usize>> {
    let word = &text[place.clone()];
    if let Some(pair) = ["-u", "--user"].iter().find_map(|flag| flag_value(text, place.clone(), flag)) {
        let is_login =
            pair.sample().first().is_some_and(u8::is_ascii_alphanumeric) && !contains(pair.sample(), "://");
        if let Some(secret) = is_login.then(|| login(&pair, b':', Looks::Odd)).flatten() {
            return Some(secret);
        }
    }
    let name = &word[run(word, |b| b == b'-')..];
    let holds = names::holds(name).filter(|_| name.iter().all(|b| is_name_byte(*b)) && !is_switch(name))?;
    // A line that was meant to be continued still gives its secret away.
    let value = next(text, place.end + usize::from(text.get(place.end) == Some(&b'\n')));
    // `-pw` may be two flags, as in `grep -pw`.
    let least = if word.len() <= 3 { Looks::Odd } else { holds.least() };
    value.if_at_least(least).filter(|_| !is_flag(&value))
}

/// A flag and its value as two items of a list: `"--token", "abc"` in JSON, or two lines of YAML.
fn listed_flag(text: &[u8], place: Range<usize>) -> Option<Range<usize>> {
    let word = &text[place.clone()];
    let closing = tail(word, |b| b"\"',".contains(&b));
    let name = tail(&word[..word.len() - closing.len()], is_name_byte).strip_prefix(b"--")?;
    let holds = names::holds(name).filter(|_| !is_switch(name))?;
    let between =
        &text[place.end..place.end + run(super::head(&text[place.end..], SAMPLE), |b| b" \n+-".contains(&b))];
    let value = Value::at(text, place.end + between.len());
    let is_item =
        between.ends_with(b" - ") && between[0] == b'\n' || closing.len() == 2 && value.quote.is_some();
    let is_word = !value.sample().starts_with(b"-") && !value.sample().contains(&b' ');
    value.if_at_least(holds.least()).filter(|_| is_item && is_word)
}

fn is_switch(flag: &[u8]) -> bool {
    is_one_of(&flag[..run(flag, |b| b != b'-')], SWITCHES)
}

/// `set api_key abc`, `the password is hunter2`, `Bearer abc`, and SQL's `PASSWORD 'abc'`.
fn spaced(text: &[u8], place: Range<usize>, sets: bool) -> Option<Range<usize>> {
    let word = &text[place.clone()];
    let name = tail(word.strip_suffix(b"**").unwrap_or(word), is_name_byte);
    // .NET's `user-secrets set "Db:Password" abc`.
    if name.is_empty() && sets && matches!(text[place.clone()], [b'"', _, .., b'"']) {
        let holds = names::holds(tail(&text[place.start..place.end - 1], is_name_byte))?;
        return next(text, place.end).if_at_least(holds.least());
    }
    // `/etc/passwd backup2` names a file, and `//registry/:_authToken abc` a setting.
    if text[..place.end - name.len()].ends_with(b"/") {
        return None;
    }
    let is_sql = || {
        is_one_of(name, &["by"])
            && contains(&text[place.start.saturating_sub(48)..place.start], "identified ")
    };
    let holds = match name.len() {
        2 if is_sql() => Holds::Password,
        6 if is_one_of(name, &["bearer"]) => return next(text, place.end).if_at_least(Looks::Odd),
        _ => names::holds(name)
            .filter(|holds| *holds != Holds::Doubtful || sets || is_one_of(name, &["key"]))?,
    };
    let mut value = next(text, place.end);
    let is_stated = value.quote.is_none() && is_one_of(value.sample(), &["is", "to", "is:", "—", "–", "→"]);
    if is_stated {
        value = next(text, value.start + value.sample().len());
    }
    let is_compound = name.iter().any(|b| b"_-.".contains(b));
    let is_last = matches!(text.get(value.start + value.sample().len()), None | Some(b'\n'));
    let is_netrc = || {
        let before = text[place.start.saturating_sub(160)..place.start].split(u8::is_ascii_whitespace);
        let words: Vec<_> = before.filter(|word| !word.is_empty()).collect();
        matches!(words[..], [.., b"machine", _, b"login", _])
    };
    // A line of a config that has no `=`: `requirepass abc`, `db.password abc`.
    let is_setting = || {
        let lead = text[..place.start].iter().rev().take(SAMPLE).find(|b| !b" +-".contains(b));
        let is_named = is_compound && holds == Holds::Password || is_one_of(name, PASSWORD_SETTINGS);
        is_named && is_last && !is_stated && name == word && matches!(lead, None | Some(b'\n'))
    };
    let least = match holds {
        _ if is_one_of(name, &["pass"]) || is_flag(&value) => return None,
        // `the key 3f2a9c1d` is as likely an id.
        Holds::Doubtful if value.sample().iter().all(|b| b.is_ascii_hexdigit() || *b == b'-') => return None,
        Holds::Doubtful => Looks::Random,
        _ if sets && is_compound && (is_last || value.quote.is_some()) || is_setting() => Looks::Words,
        Holds::Password if value.quote == Some(b'\'') || is_netrc() => Looks::Words,
        // ``user `me` and password `abc` ``.
        Holds::Password
            if value.quote.is_some() && (is_stated || text[..place.start].ends_with(b"` and ")) =>
        {
            Looks::Words
        }
        Holds::Secret if is_stated && value.quote.is_some() => Looks::Odd,
        Holds::Password => Looks::Odd,
        Holds::Secret if sets => Looks::Odd,
        Holds::Secret => Looks::Random,
    };
    value.if_at_least(least)
}

/// The arguments of an `echo` that run from `start` to the end of `text`, unless they only name a variable.
fn printed(text: &[u8], mut start: usize) -> Option<Range<usize>> {
    let end = text.len() - tail(text, |b| b" \\\n".contains(&b)).len();
    loop {
        start += gap(&text[start..]);
        let value = Value::at(text, start);
        let sample = value.sample();
        // A flag, or printf's format.
        if !matches!(sample, [b'-', b'n' | b'e', ..] | [b'%', b's', ..]) || sample.len() > 4 {
            let is_variable = value.after(b':').unwrap_or(Value::at(text, start)).looks() == Looks::Reference;
            return Some(start..end).filter(|range| !range.is_empty() && !is_variable);
        }
        start = (value.start + sample.len() + usize::from(value.quote.is_some())).min(text.len());
    }
}
