//! Changing one key of config.toml, leaving its comments and layout as they are.

use std::fmt::Display;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use toml_edit::{ArrayOfTables, DocumentMut, Item, Table, TableLike};

use super::last_good::{self, LastGood};
use super::machines::Machine;
use super::schema::{self, Shape, same_name};
use super::{Config, lenient, load, position};
use crate::system::lock::Lock;
use crate::system::{Home, atomic};

/// A dotted key as the schema spells it.
fn resolve<'a>(key: &str, root: Shape<'a>) -> Result<(Vec<String>, Shape<'a>)> {
    key.trim().split('.').try_fold((Vec::new(), root), |(mut path, shape), typed| {
        if shape.types() == ["array"] {
            bail!("{} is a list; change it with `burgee config edit`", path.join("."));
        }
        let free_key = || shape.item().filter(|_| !shape.allows("array")).map(|item| (typed, item));
        let (name, field) = shape
            .field(typed)
            .or_else(free_key)
            .with_context(|| lenient::unknown_key(&path, typed, shape))?;
        path.push(name.into());
        Ok((path, field))
    })
}

/// The value in force; `None` for a key that is not set and has no default.
pub fn get(config: &Config, key: &str) -> Result<Option<toml::Value>> {
    let (path, _) = resolve(key, Shape(&schema::of::<Config>()))?;
    Ok(path.iter().try_fold(&toml::Value::try_from(config)?, |value, step| value.get(step)).cloned())
}

/// `value` is read as the kind that the key takes, so `true`, `80` and `["a", "b"]` need no more quoting than text.
pub fn set(home: &Home, key: &str, value: impl Display) -> Result<()> {
    let schema = schema::of::<Config>();
    let ((path, shape), text) = (resolve(key, Shape(&schema))?, value.to_string());
    let as_toml = text.trim().parse().ok();
    let candidates = match as_toml {
        Some(toml::Value::String(quoted)) => vec![lenient::coerce(&quoted, shape)],
        Some(list @ toml::Value::Array(_)) if shape.allows("array") => vec![list],
        other => [lenient::coerce(&text, shape)].into_iter().chain(other).collect(),
    };
    let Some(value) = candidates.iter().find(|value| lenient::objection(&path, value).is_none()) else {
        bail!("{}", lenient::objection(&path, &candidates[candidates.len() - 1]).unwrap_or_default());
    };
    let mut value: toml_edit::Value = value.to_string().parse()?;
    rewrite(home, &path, |table, key| match table.get_mut(key).and_then(Item::as_value_mut) {
        Some(old) => {
            *value.decor_mut() = old.decor().clone();
            *old = value.clone();
        }
        None => _ = table.insert(key, value.clone().into()),
    })
}

pub fn unset(home: &Home, key: &str) -> Result<()> {
    // A mistyped key is just what somebody may want gone.
    let typed: Vec<_> = key.trim().split('.').map(String::from).collect();
    let mut removed = false;
    rewrite(home, &typed, |table, key| removed |= table.remove(key).is_some())?;
    if removed { Ok(()) } else { resolve(key, Shape(&schema::of::<Config>())).map(drop) }
}

/// Adds an entry to `[[machines]]`, in place of any with its name.
pub fn set_machine(home: &Home, machine: &Machine) -> Result<()> {
    let entry = toml::to_string(machine)?.parse::<DocumentMut>()?.into_table();
    edit_machines(home, &machine.name, Some(entry.into_iter().collect())).map(drop)
}

/// Returns whether there was such an entry.
pub fn remove_machine(home: &Home, name: &str) -> Result<bool> {
    edit_machines(home, name, None)
}

fn edit_machines(home: &Home, name: &str, entry: Option<Table>) -> Result<bool> {
    let mut outcome = Ok(false);
    rewrite(home, &["machines".into()], |table, key| {
        let listed = match table.get(key).cloned() {
            None => Ok(ArrayOfTables::new()),
            Some(item) if item.as_array().is_some_and(|list| list.is_empty()) => Ok(ArrayOfTables::new()),
            Some(item) => item.into_array_of_tables(),
        };
        let Ok(mut listed) = listed else {
            outcome =
                Err(anyhow!("config.toml: {key} is not a list of tables; mend it with `burgee config edit`"));
            return;
        };
        let is_named = |entry: &Table| {
            let given = entry.iter().find(|(key, _)| same_name("name", key)).and_then(|(_, it)| it.as_str());
            given.is_some_and(|given| given.eq_ignore_ascii_case(name))
        };
        let before = listed.len();
        listed.retain(|entry| !is_named(entry));
        outcome = Ok(listed.len() < before);
        listed.extend(entry.clone());
        _ = if listed.is_empty() { table.remove(key) } else { table.insert(key, listed.into()) };
    })?;
    outcome
}

/// Puts the last good text back in a file that is missing, empty or cut short.
pub fn restore(home: &Home) -> Result<()> {
    let lost =
        LastGood::find(home).filter(|last| load::source(home).is_ok_and(|text| last.is_lost_in(&text)));
    lost.map_or(Ok(()), |last| write(&writable_file(home)?, last.text()))
}

/// Puts the file in force at once, unless it has a mistake: the user has finished with it.
pub fn accept(home: &Home) -> Result<()> {
    let _held = Lock::acquire(&last_good::lock_path(home))?;
    let source = load::source(home)?;
    if lenient::read(&source).1.is_empty() {
        LastGood::settled(source).keep(home);
    }
    Ok(())
}

/// Calls `change` with the table that holds the key at `path`, and the key as the file spells it.
fn rewrite(home: &Home, path: &[String], mut change: impl FnMut(&mut dyn TableLike, &str)) -> Result<()> {
    let _held = Lock::acquire(&last_good::lock_path(home))?;
    let (on_disk, last) = (load::source(home)?, LastGood::find(home));
    let source =
        last.as_ref().filter(|last| last.is_lost_in(&on_disk)).map_or(on_disk.as_str(), LastGood::text);
    let has_mistakes = |text: &str| !lenient::read(text).1.is_empty();
    // While a mistake elsewhere keeps the last good settings in force, the change is made to those too.
    let amended = last.as_ref().filter(|_| has_mistakes(source));
    let amended = amended.and_then(|last| changed(last.text(), path, &mut change).ok());
    let text = changed(source, path, &mut change)?;
    let target = (text != on_disk).then(|| writable_file(home)).transpose()?;
    // First, so that whoever finds the file changed finds it settled too.
    if let Some(good) = [text.clone()].into_iter().chain(amended).find(|text| !has_mistakes(text)) {
        LastGood::settled(good).keep(home);
    }
    target.map_or(Ok(()), |target| write(&target, &text))
}

fn changed(
    source: &str,
    path: &[String],
    mut change: impl FnMut(&mut dyn TableLike, &str),
) -> Result<String> {
    let mended = lenient::mend(source);
    let mut document: DocumentMut = mended.parse().map_err(|error: toml_edit::TomlError| {
        let line = position(&mended, error.span().map_or(0, |span| span.start)).0;
        anyhow!(
            "config.toml:{line}: {}; nothing was changed, so mend it with `burgee config edit`",
            error.message()
        )
    })?;
    let spelled = |table: &dyn TableLike, name: &str| {
        table.iter().map(|(key, _)| key).find(|key| same_name(name, key)).unwrap_or(name).to_owned()
    };
    // In a file of nothing but comments they count as trailing, and would end up below the first key.
    let heading = if document.is_empty() { std::mem::take(&mut document).to_string() } else { String::new() };
    let (name, parents) = path.split_last().context("no key was given")?;
    let mut table: &mut dyn TableLike = document.as_table_mut();
    for parent in parents {
        let mut empty = Table::new();
        empty.set_implicit(true);
        let key = spelled(table, parent);
        let entry = table.entry(&key).or_insert(empty.into()).as_table_like_mut();
        table = entry.with_context(|| {
            format!("config.toml: {key} is not a table; mend it with `burgee config edit`")
        })?;
    }
    let key = spelled(table, name);
    change(table, &key);

    let gap = if heading.is_empty() || heading.ends_with('\n') { "" } else { "\n" };
    let text = format!("{heading}{gap}{document}").replace("\r\n", "\n");
    Ok(match () {
        () if text == mended => source.into(),
        () if source.contains("\r\n") => text.replace('\n', "\r\n"),
        () => text,
    })
}

fn writable_file(home: &Home) -> Result<PathBuf> {
    // Dotfiles are often links into a repository.
    let target = fs::canonicalize(home.config_file()).unwrap_or_else(|_| home.config_file());
    if target.metadata().is_ok_and(|file| file.permissions().readonly()) {
        bail!("{} is read-only; nothing was changed", target.display());
    }
    Ok(target)
}

fn write(target: &Path, text: &str) -> Result<()> {
    let permissions = target.metadata().map(|file| file.permissions()).ok();
    atomic::replace_durably(target, text.as_bytes())?;
    Ok(permissions.map_or(Ok(()), |permissions| fs::set_permissions(target, permissions))?)
}
