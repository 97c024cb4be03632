//! Changing one key of config.toml, leaving its comments and layout as they are.

use std::fmt::Display;
use std::fs;

use anyhow::{Context, Result, anyhow, bail};
use toml_edit::{ArrayOfTables, DocumentMut, Item, Table, TableLike};

use super::machines::Machine;
use super::schema::{self, Shape, same_name};
use super::{Config, lenient, position};
use crate::store::lock::Lock;
use crate::store::{Home, atomic};

/// A dotted key as the schema spells it.
fn resolve<'a>(key: &str, root: Shape<'a>) -> Result<(Vec<String>, Shape<'a>)> {
    key.trim().split('.').try_fold((Vec::new(), root), |(mut path, shape), typed| {
        if shape.allows("array") {
            bail!("{} is a list; change it with `burgee config edit`", path.join("."));
        }
        let free_key = || shape.item().map(|item| (typed, item));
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
        other => [lenient::coerce(&text, shape)].into_iter().chain(other).collect(),
    };
    let Some(value) = candidates.iter().find(|value| lenient::objection(&path, value).is_none()) else {
        bail!("{}", lenient::objection(&path, &candidates[candidates.len() - 1]).unwrap_or_default());
    };
    let mut value: toml_edit::Value = value.to_string().parse()?;
    rewrite(home, &path, |table, key| match table.get_mut(key).and_then(Item::as_value_mut) {
        Some(old) => {
            *value.decor_mut() = old.decor().clone();
            *old = value;
        }
        None => _ = table.insert(key, value.into()),
    })
}

pub fn unset(home: &Home, key: &str) -> Result<()> {
    // A mistyped key is just what somebody may want gone.
    let typed: Vec<_> = key.trim().split('.').map(String::from).collect();
    let mut removed = false;
    rewrite(home, &typed, |table, key| removed = table.remove(key).is_some())?;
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
        listed.extend(entry);
        _ = if listed.is_empty() { table.remove(key) } else { table.insert(key, listed.into()) };
    })?;
    outcome
}

/// Calls `change` with the table that holds the key at `path`, and the key as the file spells it.
fn rewrite(home: &Home, path: &[String], change: impl FnOnce(&mut dyn TableLike, &str)) -> Result<()> {
    let _held = Lock::acquire(&home.state.join("config.lock"))?;
    let source = super::source(home)?;
    let mended = lenient::mend(&source);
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
    let mut text = format!("{heading}{gap}{document}").replace("\r\n", "\n");
    if text == mended {
        return Ok(());
    }
    if source.contains("\r\n") {
        text = text.replace('\n', "\r\n");
    }
    // Dotfiles are often links into a repository.
    let target = fs::canonicalize(home.config_file()).unwrap_or_else(|_| home.config_file());
    let permissions = target.metadata().map(|file| file.permissions()).ok();
    if permissions.as_ref().is_some_and(fs::Permissions::readonly) {
        bail!("{} is read-only; nothing was changed", target.display());
    }
    atomic::replace_durably(&target, text.as_bytes())?;
    Ok(permissions.map_or(Ok(()), |permissions| fs::set_permissions(&target, permissions))?)
}
