use serde_json::{Value, json};

use super::{assert_has, column, next_millisecond};
use crate::harness::{Agent, BURGEE, Running, Sandbox, wait_until};

pub fn event(session: &Agent, payload: Value) {
    next_millisecond();
    session.log(json!({"type": "event_msg", "payload": payload}));
}

#[test]
fn a_row_has_what_hooks_the_rollout_and_the_index_know() {
    let sandbox = Sandbox::new();
    let session = sandbox.agent("codex", "c1", "shop");
    session.hook("UserPromptSubmit", json!({"prompt": "add a changelog", "model": "gpt-6.2-sol"}));
    let patch = "*** Begin Patch\n*** Update File: docs/CHANGELOG.md\n+hello\n*** End Patch";
    session.hook("PreToolUse", json!({"tool_name": "apply_patch", "tool_input": {"command": patch}}));
    let usage = json!({"last_token_usage": {"total_tokens": 50_000}, "total_token_usage": {"total_tokens": 190_000},
        "model_context_window": 200_000});
    event(&session, json!({"type": "token_count", "info": usage}));
    event(&session, json!({"type": "token_count", "info": null}));
    let plan = json!({"plan": [{"step": "Read", "status": "completed"}, {"step": "Write", "status": "in_progress"}]});
    session.log(json!({"type": "response_item",
        "payload": {"type": "function_call", "name": "update_plan", "arguments": plan.to_string()}}));
    let row = session.row();
    assert_has(
        &row,
        json!({"agent": "codex", "state": "working", "title": "add a changelog", "project": "shop",
            "model": "gpt-6.2-sol", "activity": "editing CHANGELOG.md", "context_percent": 25}),
    );
    assert_has(&row["plan"], json!({"done": 1, "total": 2, "current": "Write"}));
    session.log(json!({"type": "compacted", "payload": {}}));
    assert_eq!(session.row()["context_percent"], json!(null));
}

#[test]
fn the_last_name_wins_even_one_given_before_the_session_was_resumed() {
    let sandbox = Sandbox::new();
    let name = |id, name| format!("{}\r\n", json!({"id": id, "thread_name": name}));
    let index = name("old", "First") + &name("new", "Fresh") + "not json\n" + &name("old", "Second");
    sandbox.write(".codex/session_index.jsonl", &index);
    sandbox.agent("codex", "new", "shop").prompt("hello");
    assert_eq!(column(&sandbox, "title"), ["Fresh"]);
    sandbox.agent("codex", "old", "shop").hook("SessionStart", json!({"source": "resume"}));
    assert_eq!(column(&sandbox, "title"), ["Fresh", "Second"]);
    sandbox.write(".codex/session_index.jsonl", index + &name("new", "Renamed"));
    assert_eq!(column(&sandbox, "title"), ["Renamed", "Second"]);
}

#[test]
fn the_rollout_ends_a_turn_that_no_hook_ends() {
    let sandbox = Sandbox::new();
    let session = sandbox.agent("codex", "c1", "shop");
    let body = json!({"error": {"message": "Bad request."}}).to_string();
    for (info, message, kind, detail) in [
        (json!("usage_limit_exceeded"), "Limit hit.", "rate_limit", "Limit hit."),
        (json!("other"), &body, "error", "Bad request."),
        (
            json!({"http_connection_failed": {"http_status_code": 502}}),
            "Down.",
            "http_connection_failed",
            "Down.",
        ),
    ] {
        session.prompt("go");
        event(
            &session,
            json!({"type": "task_complete", "error": {"message": message, "codex_error_info": info}}),
        );
        assert_has(&session.row(), json!({"state": "error", "error": kind, "detail": detail}));
    }
    session.prompt("go").ask_to_run("make");
    event(&session, json!({"type": "turn_aborted"}));
    assert_eq!(session.row()["state"], "idle");
}

#[test]
fn a_prompt_typed_during_a_turn_does_not_delay_its_end() {
    let sandbox = Sandbox::new();
    let session = sandbox.agent("codex", "c1", "shop");
    session.prompt("one").prompt("and two").stop();
    assert_eq!(session.row()["state"], "done");
}

#[test]
fn a_request_that_goes_to_the_automatic_reviewer_needs_nobody() {
    let sandbox = Sandbox::new();
    let session = sandbox.agent("codex", "c1", "shop");
    for (reviewer, state) in [("auto_review", "working"), ("user", "permission")] {
        session.log(json!({"type": "turn_context", "payload": {"approvals_reviewer": reviewer}}));
        session.prompt("deploy").ask_to_run("make deploy");
        assert_eq!(session.row()["state"], state);
    }
}

#[test]
fn a_subagent_neither_answers_for_its_parent_nor_replaces_its_facts() {
    let sandbox = Sandbox::new();
    let session = sandbox.agent("codex", "c1", "shop");
    let done = json!({"type": "event_msg", "timestamp": "2999-01-01T00:00:00Z", "payload": {"type": "turn_aborted"}});
    let rollout = sandbox.write("child.jsonl", format!("{done}\n"));
    let child = json!({"agent_id": "child", "agent_type": "explorer", "transcript_path": rollout, "model": "mini",
        "kind": "sampling", "tool_name": "Bash", "tool_input": {"command": "ls"}, "tool_use_id": "t2"});
    session.hook("UserPromptSubmit", json!({"model": "large"})).hook("SubagentStart", child.clone());
    session.ask_to_run("make deploy");
    for name in ["PreModelRequest", "PreToolUse", "PostToolUse"] {
        session.hook(name, child.clone());
    }
    assert_has(
        &session.row(),
        json!({"state": "permission", "model": "large", "subagent_names": ["explorer"]}),
    );
    session.finish_running("make deploy").stop();
    assert_eq!(session.row()["state"], "working");
    let item = json!({"type": "SubAgentActivity", "kind": "interrupted", "agent_thread_id": "child"});
    event(&session, json!({"type": "item_completed", "item": item}));
    session.becomes("done");
}

#[test]
fn a_resumed_session_does_not_take_up_the_state_that_it_was_left_in() {
    let sandbox = Sandbox::new();
    let session = sandbox.agent("codex", "c1", "shop");
    event(&session, json!({"type": "task_started"}));
    event(&session, json!({"type": "item_completed", "item": {"type": "Plan", "text": "1. Do it"}}));
    event(&session, json!({"type": "task_complete"}));
    session.hook("SessionStart", json!({"source": "resume"}));
    assert_eq!(session.row()["state"], "idle");
}

#[test]
fn sessions_of_one_server_are_separate_rows_with_no_terminal_and_end_with_it() {
    let sandbox = Sandbox::new();
    let mut lines = String::new();
    for id in ["c1", "c2"] {
        let payload = json!({"session_id": id, "hook_event_name": "UserPromptSubmit"});
        lines += &format!("echo '{payload}' | '{}' hook codex\n", BURGEE);
    }
    let server = sandbox.native("codex", &format!("{lines}touch sent"));
    let mut command = sandbox.program(server);
    command
        .arg("app-server")
        .env("TMUX", format!("{},1,0", sandbox.path("none").display()))
        .env("TMUX_PANE", "%0");
    let mut server = Running::start(&mut command);
    wait_until("both hooks have run", || sandbox.path("sent").exists());
    for id in ["c1", "c2"] {
        assert_has(&sandbox.row(id), json!({"state": "working", "host": null}));
    }
    server.kill();
    assert_eq!(column(&sandbox, "state"), ["ended", "ended"]);
}

#[test]
fn a_session_ends_when_the_lock_that_it_had_goes() {
    let sandbox = Sandbox::new();
    let lock = sandbox.write(".codex/thread-writer-locks/locked.lock", "");
    for id in ["locked", "never-locked"] {
        sandbox.agent("codex", id, "shop").prompt("hello");
    }
    assert_eq!(column(&sandbox, "state"), ["working", "working"]);
    std::fs::remove_file(lock).unwrap();
    assert_eq!(sandbox.row("locked")["state"], "ended");
    assert_eq!(sandbox.row("never-locked")["state"], "working");
}

#[test]
fn exec_is_unattended_and_leaves_no_row() {
    let sandbox = Sandbox::new();
    let session = sandbox.agent("codex", "c1", "shop");
    session.log(json!({"type": "session_meta", "payload": {"originator": "codex_exec"}})).prompt("go");
    assert_eq!(session.row()["unattended"], true);
    session.stop().hook("SessionEnd", json!({}));
    assert_eq!(session.row(), json!(null));
}

#[test]
fn with_no_server_to_ask_a_command_is_approved_once_it_runs() {
    let sandbox = Sandbox::unwatched();
    let hook = |event: &str| {
        let payload = json!({"session_id": "c1", "hook_event_name": event, "tool_name": "Bash",
            "tool_use_id": "t", "tool_input": {"command": "sleep 0.9; true"}});
        format!("echo '{payload}' | '{}' hook codex", BURGEE)
    };
    let (start, ask) = (hook("PreToolUse"), hook("PermissionRequest"));
    let codex = sandbox.native("codex", &format!("{start}\n{ask}"));
    let _watcher = sandbox.watch();
    let mut host = Running::start(sandbox.program(codex).stdin(std::process::Stdio::piped()));
    wait_until("it asks", || sandbox.row("c1")["state"] == "permission");
    // Again and again, since one that began before the watcher looked does not count.
    let runs = "sleep 0.9; true\n".repeat(60);
    std::io::Write::write_all(host.0.stdin.as_mut().unwrap(), runs.as_bytes()).unwrap();
    wait_until("it works", || sandbox.row("c1")["state"] == "working");
}

#[test]
fn only_a_turn_that_the_model_finished_and_no_hook_holds_is_done() {
    let sandbox = Sandbox::new();
    let session = sandbox.agent("codex", "c1", "shop");
    let begin = || {
        event(&session, json!({"type": "task_started"}));
        session.prompt("go").becomes("working");
    };
    begin();
    event(&session, json!({"type": "task_complete", "last_agent_message": null}));
    session.becomes("idle");
    begin();
    assert_eq!(session.stop().row()["state"], "working");
    event(&session, json!({"type": "task_complete", "last_agent_message": "Added it."}));
    assert_has(&session.row(), json!({"state": "done", "reply": "Added it."}));
    event(&session, json!({"type": "thread_rolled_back"}));
    assert_has(&session.row(), json!({"state": "idle", "reply": null}));
}

#[test]
fn a_review_ends_with_its_verdict_and_going_back_drops_that() {
    let sandbox = Sandbox::new();
    let session = sandbox.agent("codex", "c1", "shop");
    let raw = json!({"type": "event_msg", "payload": {"type": "task_complete", "last_agent_message": "{}"}});
    let reviewers = sandbox.write("reviewer.jsonl", format!("{raw}\n"));
    session.hook("SessionStart", json!({}));
    event(&session, json!({"type": "task_started"}));
    session.hook("UserPromptSubmit", json!({"prompt": "Review it", "transcript_path": reviewers}));
    let item = json!({"type": "ExitedReviewMode", "review_output": {"overall_explanation": "It is sound."}});
    event(&session, json!({"type": "item_completed", "item": item}));
    event(&session, json!({"type": "task_complete"}));
    assert_has(&session.becomes("done"), json!({"reply": "It is sound."}));
    next_millisecond();
    session
        .log(json!({"type": "session_meta", "payload": {"id": "c1", "history_base": {"thread_id": "c1"}}}));
    assert_has(&session.becomes("idle"), json!({"reply": null}));
}

#[test]
fn a_compaction_is_no_result_and_keeps_the_one_that_it_was_queued_behind() {
    let sandbox = Sandbox::new();
    let session = sandbox.agent("codex", "c1", "shop");
    let began = jiff::Timestamp::now();
    let log = |millis: i64, payload: Value| {
        let timestamp = (began + jiff::SignedDuration::from_millis(millis)).to_string();
        session.log(json!({"type": "event_msg", "payload": payload, "timestamp": timestamp}));
    };
    let compact = |at: i64| {
        log(at, json!({"type": "task_started"}));
        log(at, json!({"type": "token_count", "info": {"last_token_usage": {"total_tokens": 5}}}));
        log(at, json!({"type": "item_completed", "item": {"type": "ContextCompaction"}}));
        log(at, json!({"type": "task_complete"}));
    };
    log(-9000, json!({"type": "task_complete", "last_agent_message": "Added it."}));
    compact(-8900);
    assert_has(&session.hook("SessionStart", json!({})).becomes("done"), json!({"reply": "Added it."}));
    compact(-4000);
    session.becomes("idle");
}
