//! A hooks file of burgee's own. Copilot CLI reads it in the layout that the other agents use.

use anyhow::Result;

use crate::agents::setup::{ANY_VERSION, Check, Installed, Setup};
use crate::system::{file, json};

const MAX_SETTINGS_BYTES: u64 = 1 << 20;

pub const SETUP: Setup = Setup {
    file: "hooks/burgee.json",
    // Never PreToolUse: when that hook cannot run, Copilot denies the tool.
    events: &[("SessionStart", ANY_VERSION), ("UserPromptSubmit", ANY_VERSION)],
    check,
    ..Setup::USUAL
};

fn check(installed: &Installed) -> Result<Vec<Check>> {
    let path = installed.path.ancestors().nth(2).map(|dir| dir.join("settings.json"));
    let bytes = path.and_then(|path| file::read(&path, MAX_SETTINGS_BYTES).ok()?).unwrap_or_default();
    let is_off = json::read_object(&bytes[..]).is_some_and(|read| read.value["disableAllHooks"] == true);
    let fault = || {
        let message = "disableAllHooks is set in settings.json, so its sessions do not start the watcher";
        Check::Fault(message.into(), "remove that key")
    };
    Ok(Vec::from_iter(is_off.then(fault)))
}
