//! Gemini CLI's `settings.json`, which may have comments.

use anyhow::Result;
use serde_json::{Value, json};

use crate::agents::setup::{ANY_VERSION, Check, Dialect, Installed, Setup, TIMEOUT_SECONDS};

const HOOK_NAME: &str = "burgee";

pub const SETUP: Setup = Setup {
    dialect: Dialect::WithComments,
    events: &[
        ("SessionStart", ANY_VERSION),
        ("SessionEnd", ANY_VERSION),
        ("BeforeAgent", ANY_VERSION),
        ("AfterAgent", ANY_VERSION),
        ("BeforeTool", ANY_VERSION),
        ("AfterTool", ANY_VERSION),
        ("Notification", ANY_VERSION),
    ],
    handler_keys: |_| json!({"name": HOOK_NAME, "timeout": TIMEOUT_SECONDS * 1000}),
    project_files: &[".gemini/settings.json"],
    turns_hooks_off: |settings| Some(is_off(&settings["hooksConfig"])),
    next_step: Some("restart any session that is open"),
    check,
    ..Setup::USUAL
};

fn is_off(switches: &Value) -> bool {
    let is_listed = switches["disabled"].as_array().is_some_and(|names| names.contains(&HOOK_NAME.into()));
    switches["enabled"] == false || is_listed
}

fn check(installed: &Installed) -> Result<Vec<Check>> {
    let fault = || Check::Fault("hooksConfig turns the hooks off".into(), "turn them on in that file");
    Ok(Vec::from_iter(installed.settings.get("hooksConfig").is_some_and(is_off).then(fault)))
}
