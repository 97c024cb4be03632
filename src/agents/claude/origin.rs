//! How a session was started, which decides its host and whether its terminal is really its own.

use serde_json::Value;

use super::PROGRAM;
use crate::agents::{Sender, fields};
use crate::session::{Facts, text};

/// What a hook or status line run says about its session, whatever the event.
pub fn of_sender(payload: &Value, sender: &Sender) -> Facts {
    let mut facts = sender.facts(&PROGRAM);
    facts.transcript = fields::absolute_path(&payload["transcript_path"]);
    facts.login_dir_spelled = (sender.variables)(super::token::STORE_VARIABLE);
    if is_detached(sender) {
        disown_terminal(&mut facts);
    }
    if let Some(entrypoint) = (sender.variables)("CLAUDE_CODE_ENTRYPOINT") {
        apply_entrypoint(&mut facts, &entrypoint);
    }
    facts
}

/// `-p` runs and background sessions.
pub fn is_detached(sender: &Sender) -> bool {
    (sender.variables)("CLAUDE_CODE_SESSION_ATTENDED").is_some_and(|attended| attended == "0")
}

/// The desktop app starts sessions before anybody asks for one.
pub fn prewarms(facts: &Facts) -> bool {
    facts.entrypoint.as_deref() == Some("claude-desktop")
}

pub fn apply_entrypoint(facts: &mut Facts, entrypoint: &str) {
    facts.entrypoint = text::sanitize(entrypoint, text::NAME);
    let terminal_host = facts.host.take();
    facts.host = match entrypoint {
        sdk if sdk.starts_with("sdk-") => {
            disown_terminal(facts);
            facts.unattended = Some(true);
            Some("SDK".into())
        }
        "claude-desktop" => {
            disown_terminal(facts);
            Some("desktop".into())
        }
        "claude-vscode" => {
            facts.pane = None;
            Some(editor(facts).into())
        }
        _ => terminal_host,
    };
}

/// The extension also runs in the editor's forks.
fn editor(facts: &Facts) -> &'static str {
    let bundle = facts.terminal.as_ref().and_then(|terminal| terminal.vars.get("__CFBundleIdentifier"));
    match bundle {
        Some(bundle) if bundle.contains("todesktop") => "Cursor",
        Some(bundle) if bundle.contains("windsurf") => "Windsurf",
        _ => "VS Code",
    }
}

/// The variables were inherited from whatever started it.
pub fn disown_terminal(facts: &mut Facts) {
    (facts.terminal, facts.pane, facts.host) = (None, None, None);
}
