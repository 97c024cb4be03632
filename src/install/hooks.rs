//! The `hooks` table, which the agents lay out alike: event, then groups, then handlers.

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::binary::Invocation;
use super::json::{Object, or_insert};
use super::report::Report;
use super::{Machine, guard};
use crate::agents::setup::{InstalledHook, Setup};

/// An event, and the keys that its handler has besides the command.
pub type Wanted = (&'static str, Value);

/// Only the exact command counts: one that merely mentions burgee is the user's.
fn ours(handler: &Value, agent: &str) -> Option<Invocation> {
    Invocation::parse(handler["command"].as_str()?).filter(|command| command.arguments == ["hook", agent])
}

fn items(list: &Value) -> impl Iterator<Item = (usize, &Value)> {
    list.as_array().into_iter().flatten().enumerate()
}

pub fn find<'a>(settings: &'a Object, agent: &str) -> Vec<InstalledHook<'a>> {
    let mut found = Vec::new();
    for (event, groups) in settings.get("hooks").and_then(Value::as_object).into_iter().flatten() {
        for (outer, group) in items(groups) {
            found.extend(items(&group["hooks"]).filter_map(|(inner, handler)| {
                ours(handler, agent).map(|_| InstalledHook { event, group, place: (outer, inner), handler })
            }));
        }
    }
    found
}

/// Leaves one handler on each wanted event and none on any other. An existing one is updated where it stands,
/// and a new one goes last, because Codex ties its trust in a hook to the hook's position.
pub fn add(
    settings: &mut Object,
    machine: &Machine,
    agent: &str,
    setup: &Setup,
    wanted: &[Wanted],
) -> Result<()> {
    let (binary, home) = (&machine.binary, &machine.home);
    let old = find(settings, agent).first().and_then(|hook| ours(hook.handler, agent));
    let command = guard::command(&binary.words(home, old.as_ref()), &format!("hook {agent}"));
    let must_stay = |handler: &Value| {
        setup.asks_for_trust && ours(handler, agent).is_some_and(|old| binary.is_run_by(home, &old))
    };
    let mut placed = Vec::new();
    retain(settings, &Object::new(), agent, |event, is_filtered, handler| {
        let keys = wanted.iter().find(|(name, _)| *name == event && !is_filtered && !placed.contains(name));
        keys.inspect(|(name, keys)| {
            placed.push(*name);
            let working = handler["command"].as_str().filter(|_| must_stay(handler));
            *handler = self::handler(working.unwrap_or(&command), keys);
        })
        .is_some()
    });
    for (event, keys) in wanted.iter().filter(|(event, _)| !placed.contains(event)) {
        let table =
            or_insert(settings, "hooks", json!({})).as_object_mut().context("hooks is not an object")?;
        let groups = or_insert(table, event, json!([])).as_array_mut();
        let groups = groups.with_context(|| format!("hooks.{event} is not a list"))?;
        groups.push(json!({"hooks": [handler(&command, keys)]}));
    }
    Ok(())
}

pub fn remove(settings: &mut Object, original: &Object, agent: &str) {
    retain(settings, original, agent, |_, _, _| false);
}

fn handler(command: &str, keys: &Value) -> Value {
    let mut handler = json!({"type": "command", "command": command});
    keys.as_object().into_iter().flatten().for_each(|(key, value)| handler[key] = value.clone());
    handler
}

/// Drops the handlers of ours that `keep` refuses, and whatever that empties unless `original` had it empty.
fn retain(
    settings: &mut Object,
    original: &Object,
    agent: &str,
    mut keep: impl FnMut(&str, bool, &mut Value) -> bool,
) {
    let Some(table) = settings.get_mut("hooks").and_then(Value::as_object_mut) else { return };
    let original = original.get("hooks").unwrap_or(&Value::Null);
    let had_events = !table.is_empty();
    table.retain(|event, groups| {
        let emptied = empties(groups, |group| {
            let is_filtered = group["matcher"].as_str().is_some_and(|matcher| !["", "*"].contains(&matcher));
            let keep =
                |handler: &mut Value| ours(handler, agent).is_none() || keep(event, is_filtered, handler);
            !group.get_mut("hooks").is_some_and(|handlers| empties(handlers, keep))
        });
        !emptied || original[event] == json!([])
    });
    if had_events && table.is_empty() && *original != json!({}) {
        settings.shift_remove("hooks");
    }
}

/// Filters a list, and says whether that took the last of it.
fn empties(list: &mut Value, keep: impl FnMut(&mut Value) -> bool) -> bool {
    list.as_array_mut().filter(|list| !list.is_empty()).is_some_and(|list| {
        list.retain_mut(keep);
        list.is_empty()
    })
}

/// A line for each of: hooks added, changed and taken out.
pub fn summary(before: &Object, after: &Object, agent: &str) -> Vec<String> {
    let (before, after) = (find(before, agent), find(after, agent));
    let is_in = |hooks: &[InstalledHook], event: &str| hooks.iter().any(|hook| hook.event == event);
    let added = after.iter().filter(|new| !is_in(&before, new.event)).count();
    let is_same =
        |new: &&InstalledHook| before.iter().any(|old| (old.event, old.handler) == (new.event, new.handler));
    let changed = after.len() - added - after.iter().filter(is_same).count();
    let removed = (before.len() + added).saturating_sub(after.len());
    let counts = [("+ add", added), ("~ update", changed), ("- remove", removed)];
    let line = |(verb, count)| {
        format!("{verb} {count} {} burgee", if count == 1 { "hook that runs" } else { "hooks that run" })
    };
    counts.into_iter().filter(|(_, count)| *count > 0).map(line).collect()
}

/// Reports on the handlers found, of which there is at least one.
pub fn examine(machine: &Machine, found: &[InstalledHook], wanted: &[Wanted], report: &mut Report) {
    let count = |event: &str| found.iter().filter(|hook| hook.event == event).count();
    let events = |test: fn(usize) -> bool| {
        let names: Vec<_> =
            wanted.iter().map(|(event, _)| *event).filter(|event| test(count(event))).collect();
        (!names.is_empty()).then(|| names.join(", "))
    };
    let mut commands = found.iter().filter_map(|hook| Invocation::parse(hook.handler["command"].as_str()?));
    if let Some(program) =
        commands.find_map(|command| command.missing_program(&machine.home).map(String::from))
    {
        report.needs_install(format!("the hooks run {program}, which is gone"));
    } else if let Some(missing) = events(|count| count == 0) {
        report.needs_install(format!("there is no hook for {missing}"));
    } else if let Some(doubled) = events(|count| count > 1) {
        report.needs_install(format!("the hook runs more than once for {doubled}"));
    } else {
        report.ok(format!("{} hooks", found.len()));
    }
}
