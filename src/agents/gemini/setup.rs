//! Gemini CLI's `settings.json`, which may have comments.

use anyhow::Result;
use serde_json::json;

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
    next_step: Some("restart any session that is open"),
    check,
    ..Setup::USUAL
};

fn check(installed: &Installed) -> Result<Vec<Check>> {
    let switches = installed.settings.get("hooksConfig").cloned().unwrap_or_default();
    let is_listed = switches["disabled"].as_array().is_some_and(|names| names.contains(&HOOK_NAME.into()));
    let fault = || Check::Fault("hooksConfig turns the hooks off".into(), "turn them on in that file");
    Ok(Vec::from_iter((switches["enabled"] == false || is_listed).then(fault)))
}
