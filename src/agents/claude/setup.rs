//! Claude Code's `settings.json`: hooks and the status line.

use std::path::PathBuf;

use anyhow::Result;
use serde_json::{Value, json};

use crate::agents::setup::{Check, Installed, Object, Setup, TIMEOUT_SECONDS, Version};
use crate::system::Home;
use crate::tools::program;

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

pub const SETUP: Setup = Setup {
    events: &EVENTS,
    handler_keys: keys,
    program: find,
    assumed_version: ESTABLISHED,
    has_plugin,
    status_line: true,
    reloads: true,
    project_files: &[".claude/settings.local.json", ".claude/settings.json"],
    turns_hooks_off: |settings| settings["disableAllHooks"].as_bool(),
    check,
    ..Setup::USUAL
};

fn check(installed: &Installed) -> Result<Vec<Check>> {
    let is_off = installed.settings.get("disableAllHooks") == Some(&Value::Bool(true));
    let fault =
        || Check::Fault("disableAllHooks turns off the hooks and the status line".into(), "remove that key");
    Ok(Vec::from_iter(is_off.then(fault)))
}

fn has_plugin(settings: &Object) -> bool {
    let mut plugins = settings.get("enabledPlugins").and_then(Value::as_object).into_iter().flatten();
    plugins.any(|(name, enabled)| name.starts_with("burgee@") && *enabled == true)
}

fn keys(event: &str) -> Value {
    match event {
        "PermissionRequest" => json!({"timeout": ANSWER_TIMEOUT_SECONDS}),
        // Claude Code's own limit here is shorter than ours.
        "SessionEnd" => json!({}),
        _ => json!({"timeout": TIMEOUT_SECONDS}),
    }
}

fn find(home: &Home) -> Option<PathBuf> {
    let own_places = [".local/bin/claude", ".claude/local/claude"].map(|path| home.user.join(path));
    program::on_path(super::NAME).into_iter().chain(own_places).find(|path| program::is_program(path))
}
