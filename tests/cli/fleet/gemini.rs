use serde_json::{Value, json};

use super::{assert_has, next_millisecond};
use crate::harness::{Agent, BURGEE, Running, Sandbox, wait_for};

fn log(session: &Agent, kind: &str, content: &str) {
    next_millisecond();
    session.log(json!({"type": kind, "content": content}));
}

pub fn ask(session: &Agent, details: Value) {
    session.hook("Notification", json!({"notification_type": "ToolPermission", "details": details}));
}

#[test]
fn a_row_has_what_hooks_and_the_transcript_know() {
    let sandbox = Sandbox::new();
    let session = sandbox.agent("gemini", "g1", "shop");
    let todos = json!([{"description": "Read", "status": "completed"}, {"description": "Drop", "status": "cancelled"},
        {"description": "Write", "status": "pending"}]);
    session
        .hook("BeforeAgent", json!({"prompt": "tidy up"}))
        .hook("PreCompress", json!({"trigger": "auto"}))
        .hook("AfterTool", json!({"tool_name": "write_todos", "tool_input": {"todos": todos}}))
        .hook("BeforeTool", json!({"tool_name": "replace", "tool_input": {"file_path": "src/auth.rs"}}))
        .log(json!({"type": "gemini", "model": "gemini-2.5-pro", "tokens": {"input": 262_144}}));
    let row = session.row();
    assert_has(
        &row,
        json!({"agent": "gemini", "state": "working", "title": "tidy up", "activity": "editing auth.rs",
            "model": "gemini-2.5-pro", "context_percent": 25}),
    );
    assert_has(&row["plan"], json!({"done": 1, "total": 2, "current": "Write"}));
}

#[test]
fn the_dialog_on_screen_is_the_one_described() {
    let sandbox = Sandbox::new();
    let session = sandbox.agent("gemini", "g1", "shop");
    ask(&session, json!({"type": "exec", "command": "make"}));
    assert_has(&session.row(), json!({"state": "permission", "waiting_for": "$ make"}));
    ask(&session, json!({"type": "mcp", "toolDisplayName": "create_issue"}));
    assert_has(&session.row(), json!({"state": "permission", "waiting_for": "create_issue"}));
    let call = json!({"tool_name": "ask_user", "tool_input": {"questions": [{"question": "Which one?"}]}});
    session.hook("BeforeTool", call.clone());
    ask(&session, json!({"type": "ask_user", "title": "Ask User"}));
    assert_has(&session.row(), json!({"state": "question", "waiting_for": "Which one?"}));
    assert_eq!(session.hook("AfterTool", call).row()["state"], "working");
}

#[test]
fn an_api_error_outlasts_the_ordinary_end_of_its_turn() {
    let sandbox = Sandbox::new();
    let session = sandbox.agent("gemini", "g1", "shop");
    session.hook("BeforeAgent", json!({}));
    let body =
        json!({"error": {"code": 429, "message": "Too many [requests].", "status": "RESOURCE_EXHAUSTED"}});
    log(&session, "error", &format!("[API Error: {body}]\nPlease wait."));
    session.hook("AfterAgent", json!({}));
    assert_has(
        &session.row(),
        json!({"state": "error", "error": "rate_limit", "detail": "Too many [requests]."}),
    );
}

#[test]
fn a_failed_slash_command_is_no_error_and_esc_is_idle() {
    let sandbox = Sandbox::new();
    let session = sandbox.agent("gemini", "g1", "shop");
    session.hook("BeforeAgent", json!({})).hook("AfterAgent", json!({}));
    log(&session, "error", "Unknown command: /nope");
    assert_eq!(session.row()["state"], "done");
    session.hook("BeforeAgent", json!({}));
    log(&session, "info", "Request cancelled.");
    assert_eq!(session.row()["state"], "idle");
}

#[test]
fn a_headless_run_is_unattended_and_goes_with_its_process() {
    let sandbox = Sandbox::new();
    let payload = json!({"session_id": "g1", "hook_event_name": "SessionStart"});
    let program = sandbox.native("gemini", &format!("echo '{payload}' | '{BURGEE}' hook gemini"));
    let mut gemini =
        Running::start(sandbox.program(program).args(["-p", "hello"]).stdin(std::process::Stdio::piped()));
    assert_eq!(wait_for("it shows", || sandbox.row("g1"), Value::is_object)["unattended"], true);
    gemini.kill();
    assert_eq!(sandbox.row("g1"), json!(null));
}

#[test]
fn the_reply_is_the_last_message_alone_until_it_is_rewound() {
    let sandbox = Sandbox::new();
    let session = sandbox.agent("gemini", "g1", "shop");
    session.hook("BeforeAgent", json!({"prompt": "greet"})).hook("BeforeAgent", json!({"prompt": "write"}));
    next_millisecond();
    session.log(json!({"type": "gemini", "model": "m", "content": "Written."}));
    next_millisecond();
    let row = session.hook("AfterAgent", json!({"prompt_response": "I will write. Written. Written."})).row();
    assert_has(&row, json!({"state": "done", "reply": "Written.", "title": "write"}));
    next_millisecond();
    assert_has(
        &session.log(json!({"$rewindTo": "m1"})).row(),
        json!({"state": "idle", "reply": null, "title": "greet"}),
    );
}

#[test]
fn a_conversation_that_is_resumed_with_no_hook_takes_the_row() {
    let sandbox = Sandbox::new();
    let session = sandbox.agent("gemini", "g1", "shop");
    session.hook("BeforeAgent", json!({"prompt": "go"})).log(json!({"$set": {"sessionId": "g1"}}));
    session.hook("AfterAgent", json!({})).hook("SessionEnd", json!({"reason": "clear"})).becomes("ended");
    session.hook(
        "SessionStart",
        json!({"session_id": "g2", "transcript_path": session.transcript().with_file_name("g2.jsonl")}),
    );
    for _ in 0..2 {
        assert_eq!(sandbox.row("g2")["state"], "idle");
    }
    assert_eq!(session.log(json!({"$set": {"summary": "Going"}})).row()["state"], "ended");
    session.log(json!({"$set": {"sessionId": "g1"}})).becomes("idle");
    assert_eq!(sandbox.row("g2"), json!(null));
}
