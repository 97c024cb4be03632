//! How a session was started, which decides its host and whether its terminal is really its own.

use serde_json::Value;

use super::PROGRAM;
use crate::agents::{Sender, fields};
use crate::session::{Facts, text};

/// Those of agents that burgee does not follow.
const FOREIGN_VARIABLES: [&str; 3] = ["DEVIN_PROJECT_DIR", "GROK_HOOK_EVENT", "CURSOR_PROJECT_DIR"];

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

/// Other agents run the hooks in Claude Code's settings too. Variables alone prove little, since one agent
/// can be started from another's shell.
pub fn is_foreign(payload: &Value, sender: &Sender) -> bool {
    let has_foreign_variable =
        sender.is_marked || FOREIGN_VARIABLES.iter().any(|name| (sender.variables)(name).is_some());
    match (sender.variables)("CLAUDE_CODE_SESSION_ID") {
        Some(id) => payload["session_id"] != id && (has_foreign_fields(payload) || has_foreign_variable),
        None => has_foreign_fields(payload) || (has_foreign_variable && sender.caller.process.is_none()),
    }
}

/// Those of Copilot, Cursor and Grok.
pub fn has_foreign_fields(payload: &Value) -> bool {
    ["timestamp", "cursor_version", "hookEventName"].iter().any(|field| !payload[field].is_null())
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
    facts.unattended = Some(entrypoint.starts_with("sdk-"));
    let terminal_host = facts.host.take();
    facts.host = match entrypoint {
        sdk if sdk.starts_with("sdk-") => {
            disown_terminal(facts);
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
