//! Reads a config as people type it. What can only mean one thing is taken; the rest is named, line by line.

use toml::{Table, Value};

use super::schema::{self, Shape, same_name};
use super::{Config, machines, suggest, values};

const MAX_BAD_LINES: usize = 20;
const MAX_WORD: usize = 20;

/// A key that cannot be used keeps its default and is named; the rest still count.
pub fn read(source: &str) -> (Config, Vec<String>) {
    let (mut config, mut mistakes) = match toml::from_str::<Config>(source) {
        Ok(config) => (config, Vec::new()),
        Err(_) => {
            let (table, mistakes) = given(source);
            (table.try_into().unwrap_or_default(), mistakes)
        }
    };
    mistakes.extend(values::check(&mut config.values));
    mistakes.extend(machines::check(&mut config.machines));
    (config, mistakes)
}

/// The usable keys that the text gives, spelled as the schema does, and its mistakes.
pub fn given(source: &str) -> (Table, Vec<String>) {
    let mut mistakes = Vec::new();
    let (source, table) = parse(source, &mut mistakes);
    let mut reader = Reader { source: &source, path: Vec::new(), mistakes };
    let table = reader.tidy(table.into(), Shape(&schema::of::<Config>()));
    let table = reader.usable(table).and_then(|table| table.try_into().ok());
    reader.mistakes.sort_by_key(|mistake| mistake.0);
    let lines = reader.mistakes.iter().map(|(line, message)| format!("config.toml:{line}: {message}"));
    (table.unwrap_or_default(), lines.collect())
}

/// Mends no-break spaces and bare words, and blanks the lines that still do not parse.
fn parse(source: &str, mistakes: &mut Vec<(usize, String)>) -> (String, Table) {
    let mut lines: Vec<_> = source.lines().map(String::from).collect();
    for _ in 0..MAX_BAD_LINES {
        let source = lines.join("\n");
        let error = match source.parse() {
            Ok(table) => return (source, table),
            Err(error) => error as toml::de::Error,
        };
        let index = position(&source, error.span().map_or(0, |span| span.start)).0 - 1;
        if let Some(mended) = mend_line(&lines[index]) {
            lines[index] = mended;
            continue;
        }
        // An unclosed list is noticed on a later line: the cause is where the file last made sense.
        let parses = |count: &usize| lines[..*count].join("\n").parse::<Table>().is_ok();
        let index = (index.saturating_sub(MAX_BAD_LINES)..=index).rev().find(parses).unwrap_or(index);
        let hint =
            if lines[index].contains(['“', '”', '‘', '’']) { "; use straight quotes" } else { "" };
        mistakes.push((index + 1, format!("{}{hint}", error.message())));
        // The keys under a broken heading would otherwise join the table before it.
        let is_heading = |line: &str| line.trim_start().starts_with('[');
        let belongs =
            |line: &&String| !is_heading(line) && (is_heading(&lines[index]) || !line.contains('='));
        let count = 1 + lines[index + 1..].iter().take_while(belongs).count();
        lines[index..index + count].fill(String::new());
    }
    mistakes.push((1, "too many lines are not TOML, so none of the file is used".into()));
    Default::default()
}

/// The file as strict TOML, line for line, as far as that takes no more than [`read`] passes over in silence.
pub fn mend(source: &str) -> String {
    let mut lines: Vec<_> = source.split('\n').map(|line| line.trim_end_matches('\r').to_owned()).collect();
    for _ in 0..MAX_BAD_LINES {
        let source = lines.join("\n");
        let Err(error) = source.parse::<Table>() else { break };
        let index = position(&source, error.span().map_or(0, |span| span.start)).0 - 1;
        let Some(mended) = mend_line(&lines[index]) else { break };
        lines[index] = mended;
    }
    lines.join("\n")
}

/// Whether the lines that can be read give a dotted key a value, however they spell it.
pub fn has_key(source: &str, key: &str) -> bool {
    let root = Value::Table(parse(source, &mut Vec::new()).1);
    let found = key.split('.').try_fold(&root, |value, name| {
        value.as_table()?.iter().find(|(typed, _)| same_name(name, typed)).map(|(_, value)| value)
    });
    found.is_some()
}

fn mend_line(line: &str) -> Option<String> {
    line.contains('\u{a0}').then(|| line.replace('\u{a0}', " ")).or_else(|| with_quotes(line))
}

/// `theme = gruvbox` and `private = True`.
fn with_quotes(line: &str) -> Option<String> {
    let (key, value) = line.split_once('=')?;
    let word = value.split(" #").next()?.trim();
    let bare = !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "._-/~+% ".contains(c));
    (bare && word.parse::<Value>().is_err())
        .then(|| format!("{key}={}", value.replacen(word, &format!("\"{word}\""), 1)))
}

/// Text as the kind of value that its key takes, where it plainly is one.
pub fn coerce(text: &str, shape: Shape) -> Value {
    let word = text.trim().to_lowercase();
    let truth = match word.as_str() {
        "true" | "yes" | "on" => Some(true),
        "false" | "no" | "off" => Some(false),
        _ => None,
    };
    let choice = shape.choices().into_iter().find(|choice| same_name(choice, &word)).map(Value::from);
    let takes_number = !shape.allows("string") && (shape.allows("integer") || shape.allows("number"));
    let number = || {
        word.trim_end_matches('%').parse().ok().filter(|value: &Value| value.is_integer() || value.is_float())
    };
    let truth = truth.filter(|_| shape.allows("boolean")).map(Value::from);
    choice.or(truth).or_else(|| number().filter(|_| takes_number)).unwrap_or_else(|| text.into())
}

/// Also looks in the other sections, since a key is easily put under the wrong heading.
pub fn unknown_key(parents: &[String], typed: &str, section: Shape) -> String {
    let root = schema::of::<Config>();
    let paths = Shape(&root).paths();
    let elsewhere =
        paths.iter().find(|(path, _)| path.rsplit('.').next().is_some_and(|name| same_name(name, typed)));
    let full = |name: &str| {
        parents
            .iter()
            .map(String::as_str)
            .filter(|step| !is_index(step))
            .chain([name])
            .collect::<Vec<_>>()
            .join(".")
    };
    match (suggest::closest(typed, section.names()), elsewhere.map(|found| found.0.rsplit_once('.'))) {
        (Some(meant), _) => format!("unknown key '{}'; did you mean '{}'?", full(typed), full(meant)),
        (None, Some(Some((heading, _)))) => {
            format!("unknown key '{}'; it belongs under [{}]", full(typed), heading.trim_end_matches("[]"))
        }
        (None, Some(None)) => {
            format!("unknown key '{}'; {typed} belongs above the first [heading]", full(typed))
        }
        (None, None) if section.names().is_empty() => {
            let holder = parents.join(".");
            let advice = if holder == "theme" {
                "; colours go in a file: `burgee template eject themes/default`"
            } else {
                ""
            };
            format!("unknown key '{}'; {holder} takes one value and has no keys{advice}", full(typed))
        }
        (None, None) => format!("unknown key '{}'; use {}", full(typed), section.names().join(", ")),
    }
}

fn is_index(step: &str) -> bool {
    step.parse::<usize>().is_ok()
}

/// Why `value` cannot stand at `path`, if it cannot.
pub fn objection(path: &[String], value: &Value) -> Option<String> {
    let nest = |value: Value, step: &String| match is_index(step) {
        true => Value::Array(vec![value]),
        false => Value::Table(Table::from_iter([(step.clone(), value)])),
    };
    let error = path.iter().rev().fold(value.clone(), nest).try_into::<Config>().err()?;
    let key: Vec<_> = path.iter().map(String::as_str).filter(|step| !is_index(step)).collect();
    Some(format!(
        "{}: {}",
        key.join("."),
        without_value(error.message(), value).replace("a sequence", "a list in [ ]")
    ))
}

/// An address or a command can be a secret, even under the wrong key. Only a mistyped word is worth repeating.
fn without_value(message: &str, value: &Value) -> String {
    let mistyped =
        message.strip_prefix("invalid type: string ").and_then(|rest| rest.rsplit_once(", expected "));
    if let Some((_, expected)) = mistyped {
        return format!("invalid type: string, expected {expected}");
    }
    match value {
        Value::String(text) if text.trim().len() > MAX_WORD || text.contains(['/', '@', '=']) => {
            message.replace(text.trim(), "…")
        }
        Value::Array(items) => {
            items.iter().fold(message.into(), |message, item| without_value(&message, item))
        }
        Value::Table(table) => {
            table.values().fold(message.into(), |message, item| without_value(&message, item))
        }
        _ => message.into(),
    }
}

/// The line of the key at `path`, or of as much of the path as is found.
pub fn line_of(source: &str, path: &[String]) -> usize {
    let Ok(document) = toml::de::DeTable::parse(source) else { return 1 };
    let (mut value, mut offset) = (&toml::de::DeValue::Table(document.into_inner()), 0);
    for step in path {
        let entry = || {
            value
                .as_table()?
                .iter()
                .find(|(key, _)| same_name(step, key.get_ref()))
                .map(|(key, value)| (key.span(), value))
        };
        let item = || value.as_array()?.get(step.parse::<usize>().ok()?).map(|item| (item.span(), item));
        let Some((span, found)) = entry().or_else(item) else { break };
        (value, offset) = (found.get_ref(), span.start);
    }
    position(source, offset).0
}

/// The line and column of a byte offset.
pub fn position(source: &str, offset: usize) -> (usize, usize) {
    let before = source.get(..offset).unwrap_or(source);
    (before.matches('\n').count() + 1, before.rsplit('\n').next().unwrap_or_default().chars().count() + 1)
}

struct Reader<'a> {
    source: &'a str,
    path: Vec<String>,
    mistakes: Vec<(usize, String)>,
}

impl Reader<'_> {
    fn at<T>(&mut self, step: impl ToString, then: impl FnOnce(&mut Self) -> T) -> T {
        self.path.push(step.to_string());
        let outcome = then(self);
        self.path.pop();
        outcome
    }

    fn note(&mut self, message: impl FnOnce() -> String) {
        if self.mistakes.len() < MAX_BAD_LINES {
            self.mistakes.push((line_of(self.source, &self.path), message()));
        }
    }

    /// Spells keys and values as the schema does, and leaves out unknown keys.
    fn tidy(&mut self, value: Value, shape: Shape) -> Value {
        match (value, shape.item()) {
            (Value::String(text), _) => coerce(&text, shape),
            // `[outputs]` for `[[outputs]]`.
            (Value::Table(table), Some(_)) if shape.allows("array") => self.tidy(vec![table].into(), shape),
            (Value::Array(items), Some(item)) => {
                let tidy = |(index, value)| self.at(index, |reader| reader.tidy(value, item));
                items.into_iter().enumerate().map(tidy).collect::<Vec<_>>().into()
            }
            (Value::Table(table), None) if !shape.fields().is_empty() => {
                let (mut tidied, parents) = (Table::new(), self.path.clone());
                for (key, value) in table {
                    self.at(&key, |reader| match shape.field(&key) {
                        None => reader.note(|| unknown_key(&parents, &key, shape)),
                        Some((name, _)) if tidied.contains_key(name) => {
                            reader.note(|| format!("{name} is given twice; keep one"))
                        }
                        Some((name, field)) => _ = tidied.insert(name.into(), reader.tidy(value, field)),
                    });
                }
                tidied.into()
            }
            (other, _) => other,
        }
    }

    /// As much of `value` as the config accepts.
    fn usable(&mut self, value: Value) -> Option<Value> {
        let Some(objected) = objection(&self.path, &value) else { return Some(value) };
        let divisible = !self.path.last().is_some_and(|step| is_index(step));
        let parts = match value {
            Value::Table(table) if divisible && objection(&self.path, &Table::new().into()).is_none() => {
                let part =
                    |(key, value)| Some((String::clone(&key), self.at(key, |reader| reader.usable(value))?));
                Some(table.into_iter().filter_map(part).collect::<Table>().into())
            }
            Value::Array(items)
                if items.iter().all(Value::is_table)
                    && objection(&self.path, &Value::Array(vec![])).is_none() =>
            {
                let part = |(index, value)| self.at(index, |reader| reader.usable(value));
                Some(items.into_iter().enumerate().filter_map(part).collect::<Vec<_>>().into())
            }
            _ => None,
        };
        let kept = parts.filter(|parts| objection(&self.path, parts).is_none());
        if kept.is_none() {
            self.note(|| objected);
        }
        kept
    }
}

#[cfg(test)]
mod tests {
    use super::has_key;

    #[test]
    fn a_key_is_set_however_it_was_typed() {
        for source in
            ["[usage]\napi = false", "theme = ascii\n[Usage]\nAPI\u{a0}= no", "x = [\nusage.api = Off"]
        {
            assert!(has_key(source, "usage.api") && !has_key(source, "answers.enabled"), "{source}");
        }
    }
}
