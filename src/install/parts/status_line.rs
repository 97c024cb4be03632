//! Claude Code has one status line, so a command that is there already becomes an argument of ours.

use anyhow::{Context, Result};
use serde_json::{Value, json};

use crate::install::Machine;
use crate::install::binary::Invocation;
use crate::install::doctor::Report;
use crate::install::json::{Object, or_insert};

const KEY: &str = "statusLine";
const REFRESH: &str = "refreshInterval";
/// An idle session would otherwise never learn that another needs the user.
const REFRESH_SECONDS: u32 = 5;

enum Line {
    Ours {
        wrapped: Option<String>,
    },
    /// The user's own arrangement around burgee, such as a pipeline.
    Custom,
    Theirs(Option<String>),
}

fn command(settings: &Object) -> &str {
    settings.get(KEY).and_then(|line| line["command"].as_str()).unwrap_or_default()
}

fn classify(command: &str) -> Line {
    let arguments = Invocation::parse(command).map(|command| command.arguments).unwrap_or_default();
    let runs_burgee =
        |pair: &[String]| pair[0].rsplit('/').next() == Some("burgee") && pair[1].starts_with("statusline");
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["statusline"] => Line::Ours { wrapped: None },
        ["statusline", "--wrap", wrapped] => Line::Ours { wrapped: Some(wrapped.into()) },
        _ if shlex::split(command).is_some_and(|words| words.windows(2).any(runs_burgee)) => Line::Custom,
        _ => Line::Theirs((!command.trim().is_empty()).then(|| command.into())),
    }
}

pub fn add(settings: &mut Object, machine: &Machine) -> Result<()> {
    let ours = match classify(command(settings)) {
        Line::Custom => return Ok(()),
        Line::Ours { wrapped: None } | Line::Theirs(None) => machine.binary.command(&["statusline"])?,
        Line::Ours { wrapped: Some(theirs) } | Line::Theirs(Some(theirs)) => {
            machine.binary.command(&["statusline", "--wrap", &theirs])?
        }
    };
    let line = or_insert(settings, KEY, json!({})).as_object_mut();
    let line = line.context("statusLine is not an object")?;
    line.entry("type").or_insert("command".into());
    line.insert("command".into(), ours.into());
    line.entry(REFRESH).or_insert(REFRESH_SECONDS.into());
    Ok(())
}

pub fn remove(settings: &mut Object, original: &Object) {
    let Line::Ours { wrapped } = classify(command(settings)) else { return };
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
    match classify(command) {
        Line::Theirs(_) => {
            report.could_install("the status line is not burgee's, so cost and plan limits are unknown")
        }
        Line::Ours { wrapped: Some(_) } => report.ok("the status line, around your own"),
        Line::Ours { wrapped: None } | Line::Custom => report.ok("the status line"),
    }
}
