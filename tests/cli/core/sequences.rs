//! Orders of events that no recording holds, played on the virtual clock.

use std::fs;

use serde_json::{Value, json};

use crate::harness::Sandbox;

fn hook(t: u64, event: &str, mut payload: Value) -> Value {
    payload["session_id"] = "a".into();
    payload["hook_event_name"] = event.into();
    json!({"t": t, "src": "hook", "pid": 10, "payload": payload})
}

fn plain(t: u64, event: &str) -> Value {
    hook(t, event, json!({}))
}

fn registry(t: u64, status: &str) -> Value {
    let entry =
        json!({"pid": 10, "sessionId": "a", "status": status, "statusUpdatedAt": 1_800_000_000_000 + t});
    json!({"t": t, "src": "registry", "file": "10.json", "payload": entry})
}

fn by_second_process(mut line: Value) -> Value {
    line["pid"] = 11.into();
    line
}

/// The states that follow a prompt's `working`.
fn after_a_prompt(lines: &[Value]) -> Vec<String> {
    let sandbox = Sandbox::new();
    let prompt = hook(1000, "UserPromptSubmit", json!({"prompt": "go"}));
    let recording: Vec<_> = [&prompt].into_iter().chain(lines).map(Value::to_string).collect();
    let path = sandbox.path("recording.jsonl");
    fs::write(&path, recording.join("\n")).unwrap();
    let output = sandbox.burgee(&["replay", "--agent", "claude", "--json"]).arg(path).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    let changes = serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Value>().skip(1);
    changes.map(|change| change.unwrap()["state"].as_str().unwrap().into()).collect()
}

#[test]
fn automatic_compaction_returns_to_the_turn() {
    let compacted = hook(5000, "SessionStart", json!({"source": "compact"}));
    let lines = [plain(2000, "PreCompact"), compacted, plain(5010, "PostCompact"), plain(9000, "Stop")];
    assert_eq!(after_a_prompt(&lines), ["compacting", "working", "done"]);
}

#[test]
fn a_blocked_stop_is_not_the_end_of_the_turn() {
    assert!(after_a_prompt(&[registry(1010, "busy"), plain(2000, "Stop")]).is_empty());
}

#[test]
fn a_turn_that_starts_with_no_hook_clears_the_error_before_it() {
    assert_eq!(after_a_prompt(&[plain(2000, "StopFailure"), plain(9000, "Stop")]), ["error", "done"]);
    let queued = [
        registry(1010, "busy"),
        registry(2000, "idle"),
        registry(2005, "busy"),
        plain(2010, "StopFailure"),
        plain(9000, "Stop"),
        registry(9050, "idle"),
    ];
    assert_eq!(after_a_prompt(&queued), ["done"]);
}

#[test]
fn a_request_that_another_hook_answered_first_does_not_stay() {
    let (busy, asked) = (registry(1010, "busy"), plain(2050, "PermissionRequest"));
    let answered = [busy.clone(), registry(2040, "busy"), asked.clone()];
    assert_eq!(after_a_prompt(&answered), ["permission", "working"]);
    let next_dialog = [&answered[..], &[registry(2100, "waiting")]].concat();
    assert_eq!(after_a_prompt(&next_dialog), ["permission"]);
    assert_eq!(after_a_prompt(&[busy, asked]), ["permission"]);
}

#[test]
fn a_subagents_request_with_no_dialog_does_not_stay_after_the_turn() {
    let asked = hook(3000, "PermissionRequest", json!({"agent_id": "c"}));
    let lines = [registry(1010, "busy"), plain(2000, "Stop"), registry(2050, "idle"), asked];
    assert_eq!(after_a_prompt(&lines), ["done", "permission", "done"]);
}

#[test]
fn a_conversation_resumed_elsewhere_outlives_its_first_terminal() {
    let lines = [
        plain(2000, "Stop"),
        by_second_process(hook(5000, "SessionStart", json!({"source": "resume"}))),
        plain(6000, "SessionEnd"),
        by_second_process(plain(7000, "PermissionRequest")),
        by_second_process(plain(8000, "SessionEnd")),
    ];
    assert_eq!(after_a_prompt(&lines), ["done", "idle", "permission", "ended"]);
}
