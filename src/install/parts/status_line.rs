//! Claude Code has one status line, so a command that is there already becomes an argument of ours.

use anyhow::{Context, Result};
use serde_json::{Value, json};

use crate::install::binary::{self, Invocation};
use crate::install::json::{Object, or_insert};
use crate::install::report::Report;
use crate::install::{Machine, guard};
use crate::session::text;
use crate::system::file;
use crate::tools::program;

const KEY: &str = "statusLine";
const REFRESH: &str = "refreshInterval";
/// An idle session would otherwise never learn that another needs the user.
const REFRESH_SECONDS: u32 = 5;

const MAX_SCRIPT_BYTES: u64 = 64 << 10;
const MAX_SCRIPT_DEPTH: u32 = 2;

fn command(settings: &Object) -> &str {
    settings.get(KEY).and_then(|line| line["command"].as_str()).unwrap_or_default()
}

pub fn command_in(settings: &Value) -> Option<&str> {
    settings[KEY]["command"].as_str()
}

/// The command as install writes it, and the user's own inside it.
fn ours(command: &str) -> Option<(Invocation, Option<String>)> {
    let found = Invocation::parse(command)?;
    let own = match found.arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["statusline"] => None,
        ["statusline", "--wrap", own] => Some(own.into()),
        _ => return None,
    };
    Some((found, own))
}

/// The user's own command, if burgee wraps one.
pub fn wrapped(settings: &Object) -> Option<String> {
    ours(command(settings))?.1
}

/// Whether the command runs burgee's line, however it is quoted or piped, or names a script that does.
pub fn leads_to_burgee(command: &str, machine: &Machine) -> bool {
    leads_within(MAX_SCRIPT_DEPTH, command, machine)
}

fn leads_within(depth: u32, script: &str, machine: &Machine) -> bool {
    let lines = || script.lines().filter(|line| !line.trim_start().starts_with('#'));
    let is_gap = |c: char| c.is_whitespace() || "\"'\\;|&()`=".contains(c);
    let words: Vec<_> = lines().flat_map(|line| line.split(is_gap)).filter(|word| !word.is_empty()).collect();
    let runs_it = |pair: &[&str]| pair[0].rsplit('/').next() == Some("burgee") && pair[1] == "statusline";
    let is_such_a_script = |word: String| {
        let path = Some(binary::expand(&machine.home, &word)).filter(|path| path.is_absolute());
        let path = path.or_else(|| program::on_path(&word));
        let text = path.and_then(|path| file::read_text(&path, MAX_SCRIPT_BYTES).ok()?);
        text.is_some_and(|text| leads_within(depth - 1, &text, machine))
    };
    words.windows(2).any(runs_it)
        || (depth > 0 && lines().filter_map(shlex::split).flatten().any(is_such_a_script))
}

pub fn add(settings: &mut Object, machine: &Machine) -> Result<()> {
    let command = command(settings);
    let (old, own) = match ours(command) {
        Some((old, own)) => (Some(old), own),
        // Wrapping what wraps burgee would make a circle.
        None if leads_to_burgee(command, machine) => return Ok(()),
        None => (None, (!command.trim().is_empty()).then(|| command.into())),
    };
    let ours = guard::status_line(&machine.binary.words(&machine.home, old.as_ref()), own.as_deref());
    let line = or_insert(settings, KEY, json!({})).as_object_mut();
    let line = line.context("statusLine is not an object")?;
    line.entry("type").or_insert("command".into());
    line.insert("command".into(), ours.into());
    line.entry(REFRESH).or_insert(REFRESH_SECONDS.into());
    Ok(())
}

pub fn remove(settings: &mut Object, original: &Object) {
    let Some((_, wrapped)) = ours(command(settings)) else { return };
    let (Some(theirs), Some(Value::Object(line))) = (wrapped, settings.get_mut(KEY)) else {
        settings.shift_remove(KEY);
        return;
    };
    let refresh_was_theirs =
        original.get(KEY).is_some_and(|line| line["command"] == theirs && line.get(REFRESH).is_some());
    if !refresh_was_theirs && line.get(REFRESH) == Some(&REFRESH_SECONDS.into()) {
        line.shift_remove(REFRESH);
    }
    line.insert("command".into(), theirs.into());
}

pub fn examine(settings: &Object, machine: &Machine, report: &mut Report) {
    let command = command(settings);
    if let Some(program) =
        Invocation::parse(command).as_ref().and_then(|ours| ours.missing_program(&machine.home))
    {
        return report.needs_install(format!("the status line runs {program}, which is gone"));
    }
    match ours(command) {
        Some((_, Some(_))) => report.ok("the status line, around your own"),
        Some((_, None)) => report.ok("the status line"),
        None if leads_to_burgee(command, machine) => report.ok("the status line, inside another command"),
        None => report.could_install("the status line is not burgee's, so cost and plan limits are unknown"),
    }
}

pub fn summary(before: &Object, after: &Object) -> Option<String> {
    if before.get(KEY) == after.get(KEY) {
        return None;
    }
    let shown = |own: &str| text::sanitize(own, 50).unwrap_or_default();
    Some(match [before, after].map(|settings| ours(command(settings)).map(|(_, own)| own)) {
        [None, Some(Some(own))] => {
            format!("+ add burgee's status line; yours (`{}`) stays above it", shown(&own))
        }
        [None, Some(None)] => "+ add burgee's status line".into(),
        [Some(Some(own)), None] => format!("- remove burgee's status line; yours (`{}`) stays", shown(&own)),
        [Some(None), None] => "- remove burgee's status line".into(),
        _ => "~ update the status line's command".into(),
    })
}
