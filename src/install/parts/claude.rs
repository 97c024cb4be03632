//! Claude Code's `settings.json`: hooks and the status line.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::Result;
use serde_json::{Value, json};

use super::status_line;
use crate::install::doctor::Report;
use crate::install::hooks::{self, Wanted};
use crate::install::json::{Dialect, Object};
use crate::install::{Machine, Part};
use crate::tools::program;

const AGENT: &str = "claude";
const SETTINGS: &str = "settings.json";

pub type Version = [u32; 3];

/// Assumed when Claude Code cannot be asked: the first version with PermissionRequest.
const ESTABLISHED: Version = [2, 0, 45];

/// Each event that burgee uses, and a version from which it is known. A name that Claude Code does not know
/// stops every start at a dialog, or makes it skip the whole file.
const EVENTS: [(&str, Version); 18] = [
    ("SessionStart", [1, 0, 62]),
    ("SessionEnd", [1, 0, 85]),
    ("UserPromptSubmit", [1, 0, 54]),
    ("PreToolUse", [1, 0, 38]),
    ("PermissionRequest", ESTABLISHED),
    ("PostToolUse", [1, 0, 38]),
    ("PostToolUseFailure", [2, 1, 17]),
    ("PostToolBatch", [2, 1, 119]),
    ("Notification", [1, 0, 38]),
    ("Stop", [1, 0, 38]),
    ("StopFailure", [2, 1, 78]),
    ("Interrupt", [2, 1, 337]),
    ("SubagentStart", [2, 0, 43]),
    ("SubagentStop", [1, 0, 41]),
    ("PreCompact", [1, 0, 48]),
    ("PostCompact", [2, 1, 76]),
    ("Elicitation", [2, 1, 76]),
    ("ElicitationResult", [2, 1, 76]),
];

/// With answers on, the hook waits for as long as the dialog does.
const ANSWER_TIMEOUT_SECONDS: u32 = 86_400;

pub struct Claude;

impl Part for Claude {
    fn name(&self) -> &'static str {
        AGENT
    }

    fn title(&self) -> &'static str {
        "Claude Code"
    }

    /// With no sign of any agent, this is the one meant: its editor extensions put nothing on PATH.
    fn files(&self, machine: &Machine) -> Vec<PathBuf> {
        let files = machine.agent_files(AGENT, SETTINGS);
        let others: [&dyn Part; 2] = [&super::codex::Codex, &super::gemini::Gemini];
        if files.is_empty() && others.iter().all(|other| other.files(machine).is_empty()) {
            return vec![machine.home.user.join(".claude").join(SETTINGS)];
        }
        files
    }

    fn add(&self, machine: &Machine, text: &str) -> Result<String> {
        Dialect::Strict.edit(text, |settings| {
            let wanted = if has_plugin(settings) { Vec::new() } else { wanted(machine, settings) };
            hooks::add(settings, machine, AGENT, &wanted)?;
            status_line::add(settings, machine)
        })
    }

    fn remove(&self, text: &str, original: &str) -> Result<String> {
        let original = Dialect::Strict.read(original).unwrap_or_default();
        Dialect::Strict.edit(text, |settings| {
            hooks::remove(settings, &original, AGENT);
            status_line::remove(settings, &original);
            Ok(())
        })
    }

    fn examine(&self, machine: &Machine, _: &Path, text: &str, report: &mut Report) -> Result<bool> {
        let settings = Dialect::Strict.read(text)?;
        let (found, wanted) = (hooks::find(&settings, AGENT), wanted(machine, &settings));
        match (found.is_empty(), has_plugin(&settings)) {
            (true, false) => return Ok(false),
            (true, true) => report.ok("hooks come from the burgee plugin"),
            (false, _) => hooks::examine(machine, &found, &wanted, report),
        }
        let too_new = |(event, since): &&(&str, Version)| {
            version(machine).is_some_and(|version| version < *since)
                && found.iter().any(|hook| hook.event == *event)
        };
        if let Some((event, _)) = EVENTS.iter().find(too_new) {
            report.needs_install(format!("this version of Claude Code does not know the {event} hook"));
        }
        if settings.get("disableAllHooks") == Some(&Value::Bool(true)) {
            report.fault("disableAllHooks turns off the hooks and the status line", "remove that key");
        }
        status_line::examine(&settings, machine, report);
        Ok(true)
    }
}

fn has_plugin(settings: &Object) -> bool {
    let mut plugins = settings.get("enabledPlugins").and_then(Value::as_object).into_iter().flatten();
    plugins.any(|(name, enabled)| name.starts_with("burgee@") && *enabled == true)
}

/// When the version is unknown, newer hooks that an earlier install found safe stay.
fn wanted(machine: &Machine, settings: &Object) -> Vec<Wanted> {
    let found = hooks::find(settings, AGENT);
    let is_known = |(event, since): &&(&str, Version)| match version(machine) {
        Some(version) => *since <= version,
        None => *since <= ESTABLISHED || found.iter().any(|hook| hook.event == *event),
    };
    EVENTS.iter().filter(is_known).map(|(event, _)| (*event, keys(event))).collect()
}

fn keys(event: &str) -> Value {
    match event {
        "PermissionRequest" => json!({"timeout": ANSWER_TIMEOUT_SECONDS}),
        // Claude Code's own limit here is shorter than ours.
        "SessionEnd" => json!({}),
        _ => json!({"timeout": hooks::TIMEOUT_SECONDS}),
    }
}

fn version(machine: &Machine) -> Option<Version> {
    *machine.claude_version.get_or_init(|| {
        let own_places =
            [".local/bin/claude", ".claude/local/claude"].map(|path| machine.home.user.join(path));
        let claude =
            program::on_path(AGENT).into_iter().chain(own_places).find(|path| program::is_program(path))?;
        let printed = program::output(Command::new(claude).arg("--version"), Duration::from_secs(15)).ok()?;
        printed.split(|c: char| !c.is_ascii_digit() && c != '.').find_map(|word| {
            word.split('.').map(|number| number.parse().ok()).collect::<Option<Vec<_>>>()?.try_into().ok()
        })
    })
}
