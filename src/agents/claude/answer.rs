//! Which prompts a waiting hook can answer, and how.

use serde_json::{Value, json};

use crate::agents::Decision;
use crate::tools::terminal::Variables;

/// These ask for more than a yes or no.
const NEVER_HELD: [&str; 3] = ["AskUserQuestion", "ExitPlanMode", "EnterPlanMode"];

/// A subagent's dialog stays hidden until the hook exits. Editors and SDKs draw their own, and may do the same.
pub fn decision(payload: &Value, variables: Variables) -> Option<Decision> {
    let tool = payload["tool_name"].as_str().filter(|_| payload["hook_event_name"] == "PermissionRequest")?;
    let unset_or = |name, wanted| variables(name).is_none_or(|value| value == wanted);
    let shows_dialog = payload["agent_id"].is_null()
        && !NEVER_HELD.contains(&tool)
        && unset_or("CLAUDE_CODE_SESSION_ATTENDED", "1")
        && unset_or("CLAUDE_CODE_ENTRYPOINT", "cli");
    shows_dialog.then_some(output)
}

/// Never with `updatedPermissions`, which would save a rule.
fn output(allow: bool) -> String {
    let decision = match allow {
        true => json!({"behavior": "allow"}),
        false => json!({"behavior": "deny", "message": "The user denied this tool call."}),
    };
    format!(
        "{}\n",
        json!({"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": decision}})
    )
}
