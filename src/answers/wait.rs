//! The one case in which a hook waits and prints.

use std::io::{self, Write};
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::parent_id;
use std::time::Duration;

use serde_json::{Value, json};

use super::{input, objection, requests};
use crate::config::Config;
use crate::saved::requests::{PendingRequest, Verdict};
use crate::session::{Event, Key, Request, Signal};
use crate::snapshot::Stored;
use crate::store::lock::Lock;
use crate::store::{Document, Home, log, spool, watcher_lock};
use crate::system::json::Payload;

const LOOK_EVERY: Duration = Duration::from_millis(100);
/// These ask for more than a yes or no.
const NEVER_HELD: [&str; 3] = ["AskUserQuestion", "ExitPlanMode", "EnterPlanMode"];

pub struct Offer {
    key: Key,
    pending: PendingRequest,
    _held: Lock,
}

/// Makes a permission prompt answerable by giving `event` a request, if that is safe and wanted.
pub fn offer(home: &Home, payload: &Payload, event: &mut Event) -> Option<Offer> {
    let call = &payload.value;
    if call["hook_event_name"] != "PermissionRequest" || event.key.agent != "claude" {
        return None;
    }
    let tool = call["tool_name"].as_str()?;
    if !shows_dialog_meanwhile(call, tool)
        || !Config::load(home).0.answers.enabled
        || !watcher_lock::is_held(home)
    {
        return None;
    }
    let ask = event.signals.iter_mut().find_map(|signal| match signal {
        Signal::Asked(ask) => Some(ask),
        _ => None,
    })?;
    let (pending, held) = PendingRequest::issue(home).map_err(|error| log::note(home, error)).ok()?;
    let lines = input::lines(tool, &call["tool_input"]).filter(|_| payload.whole);
    ask.request = Some(Request {
        id: pending.id().into(),
        can_allow: lines.is_some(),
        input: lines.unwrap_or_default(),
    });
    Some(Offer { key: event.key.clone(), pending, _held: held })
}

/// A subagent's dialog stays hidden until the hook exits. Editors and SDKs draw their own, and may do the same.
fn shows_dialog_meanwhile(call: &Value, tool: &str) -> bool {
    let unset_or = |name, wanted| std::env::var_os(name).is_none_or(|value| value == wanted);
    call["agent_id"].is_null()
        && !NEVER_HELD.contains(&tool)
        && unset_or("CLAUDE_CODE_SESSION_ATTENDED", "1")
        && unset_or("CLAUDE_CODE_ENTRYPOINT", "cli")
}

impl Offer {
    /// Called once the event is spooled. Printing nothing leaves the dialog in charge.
    pub fn wait(self, home: &Home) {
        let parent = parent_id();
        let mut unread = spool::pending(home);
        let mut checked = None;
        while watcher_lock::is_held(home) && parent_id() == parent {
            // Until the watcher has taken in our own event, the board knows nothing of the prompt.
            unread.retain(|record| record.exists());
            if let Some(verdict) = self.pending.verdict() {
                if self.can_take(home, verdict) && self.pending.take(verdict) {
                    _ = io::stdout().write_all(decision(verdict).as_bytes());
                }
                return;
            }
            let saved =
                Stored::path(home).metadata().ok().map(|file| (file.ino(), file.mtime(), file.mtime_nsec()));
            if unread.is_empty()
                && checked.replace(saved) != Some(saved)
                && !self.can_take(home, Verdict::Deny)
            {
                return;
            }
            std::thread::sleep(LOOK_EVERY);
        }
    }

    /// Whether the prompt is still up, and this answer to it permitted.
    fn can_take(&self, home: &Home, verdict: Verdict) -> bool {
        let Ok(Stored { board, .. }) = Stored::load(home) else { return false };
        board.get(&self.key).is_some_and(|session| {
            let ours = requests(session).find(|(_, request)| request.id == self.pending.id());
            ours.is_some_and(|(_, request)| verdict == Verdict::Deny || objection(session, request).is_none())
        })
    }
}

impl Drop for Offer {
    fn drop(&mut self) {
        self.pending.withdraw();
    }
}

/// Never with `updatedPermissions`, which would save a rule.
fn decision(verdict: Verdict) -> String {
    let decision = match verdict {
        Verdict::Allow => json!({"behavior": "allow"}),
        Verdict::Deny => json!({"behavior": "deny", "message": "The user denied this tool call."}),
    };
    format!(
        "{}\n",
        json!({"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": decision}})
    )
}
