//! Qwen Code's `settings.json`, which may have comments.

use anyhow::Result;
use serde_json::Value;

use crate::agents::setup::{ANY_VERSION, Check, Dialect, Installed, Setup};

pub const SETUP: Setup = Setup {
    dialect: Dialect::WithComments,
    events: &[
        ("SessionStart", ANY_VERSION),
        ("SessionEnd", ANY_VERSION),
        ("UserPromptSubmit", ANY_VERSION),
        ("PermissionRequest", ANY_VERSION),
        ("Notification", ANY_VERSION),
        ("PreToolUse", ANY_VERSION),
        ("PostToolUse", ANY_VERSION),
        ("PostToolUseFailure", ANY_VERSION),
        ("PostToolBatch", ANY_VERSION),
        ("Stop", ANY_VERSION),
        ("StopFailure", ANY_VERSION),
        ("SubagentStart", ANY_VERSION),
        ("SubagentStop", ANY_VERSION),
        ("PreCompact", ANY_VERSION),
        ("PostCompact", ANY_VERSION),
    ],
    project_files: &[".qwen/settings.json"],
    turns_hooks_off: |settings| settings["disableAllHooks"].as_bool(),
    next_step: Some("restart any session that is open"),
    check,
    ..Setup::USUAL
};

fn check(installed: &Installed) -> Result<Vec<Check>> {
    let is_off = installed.settings.get("disableAllHooks") == Some(&Value::Bool(true));
    let fault = || Check::Fault("disableAllHooks turns off the hooks".into(), "remove that key");
    Ok(Vec::from_iter(is_off.then(fault)))
}
