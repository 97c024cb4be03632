use std::fs;

use serde_json::{Value, json};

use super::{assert_has, column, next_millisecond};
use crate::harness::{Agent, BURGEE, Running, Sandbox, wait_for, wait_until};

const TOKEN: &str = "a-made-up-ipc-token";

fn shell(command: &str) -> Value {
    json!({"tool_name": "run_shell_command", "tool_input": {"command": command}, "tool_use_id": command})
}

fn notify<'a>(session: &'a Agent, kind: &str) -> &'a Agent<'a> {
    let message = "Qwen Code needs your permission to use run_shell_command";
    session.hook("Notification", json!({"notification_type": kind, "message": message}))
}

fn register(session: &Agent, more: Value) {
    let mut entry = json!({"pid": session.process.pid(), "sessionId": session.id, "cwd": session.cwd, "kind": "tui",
        "ipcToken": TOKEN});
    entry.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    fs::create_dir_all(session.config_dir.join("sessions")).unwrap();
    fs::write(session.registry_file(), entry.to_string()).unwrap();
}

#[test]
fn a_request_needs_you_only_once_its_dialog_is_up() {
    let sandbox = Sandbox::new();
    let session = sandbox.agent("qwen", "q1", "shop");
    session.prompt("build it").hook("PermissionRequest", shell("true")).hook("PreToolUse", shell("true"));
    assert_eq!(session.hook("PermissionRequest", shell("make")).row()["state"], "working");
    let asking = json!({"state": "permission", "waiting_for": "$ make", "input": ["run_shell_command", "command: make"]});
    assert_has(&notify(&session, "permission_prompt").row(), asking);
    assert_has(
        &session.hook("PreToolUse", shell("make")).row(),
        json!({"state": "working", "activity": "$ make"}),
    );

    let todos =
        json!([{"content": "Read", "status": "completed"}, {"content": "Write", "status": "in_progress"}]);
    let tasks = json!([{"id": "old", "status": "completed"}]);
    session.hook("PostToolUse", json!({"tool_name": "todo_write", "tool_input": {"todos": todos}})).prompt("").hook(
        "Stop",
        json!({"last_assistant_message": "Built.", "background_tasks": tasks, "input_tokens": 50, "context_limit": 200}),
    );
    let row = notify(&session, "idle_prompt").row();
    assert_has(&row, json!({"state": "done", "title": "build it", "reply": "Built.", "context_percent": 25}));
    assert_has(&row["plan"], json!({"done": 1, "total": 2}));
}

#[test]
fn esc_ends_a_subagent_unless_it_is_in_the_background() {
    let sandbox = Sandbox::new();
    let session = sandbox.agent("qwen", "q1", "shop");
    let sent_off = |call: &str| {
        let result = json!({"returnDisplay": {"status": "background", "subagentName": "helper"}});
        json!({"tool_name": "agent", "tool_call_id": call, "tool_response": result})
    };
    session.prompt("go").hook("SubagentStart", json!({"agent_id": "helper-1"}));
    notify(session.hook("PostToolUse", sent_off("gone")), "idle_prompt").becomes("idle");
    session
        .prompt("go")
        .hook("SubagentStart", json!({"agent_id": "helper-2"}))
        .hook("PostToolUse", sent_off("2"));
    assert_has(&notify(&session, "idle_prompt").row(), json!({"state": "working", "subagents": 1}));
    session.hook("SubagentStop", json!({"agent_id": "helper-2"})).becomes("idle");
}

#[test]
fn an_idle_notice_that_the_next_prompt_overtakes_ends_nothing() {
    let sandbox = Sandbox::new();
    let session = sandbox.agent("qwen", "q1", "shop");
    let hook = |t: u32, stated: u32, event: &str| {
        let timestamp = jiff::Timestamp::from_millisecond(1_000_000_000_000 + i64::from(stated)).unwrap();
        let fields = json!({"hook_event_name": event, "prompt": "go", "notification_type": "idle_prompt",
            "timestamp": timestamp.to_string()});
        format!("{}\n", json!({"t": t, "src": "hook", "pid": 7, "payload": session.payload(fields)}))
    };
    sandbox.write("r.jsonl", hook(200, 150, "UserPromptSubmit") + &hook(300, 100, "Notification"));
    assert_eq!(sandbox.run(&["replay", "--agent", "qwen", "r.jsonl"]), "    0.200s  q1  working\n");
}

#[test]
fn the_process_that_runs_a_failures_hook_is_not_the_agent() {
    let sandbox = Sandbox::unwatched();
    let failure = json!({"session_id": "q1", "hook_event_name": "StopFailure", "error_details": "No."});
    sandbox.write("failure.json", failure.to_string());
    sandbox.native("node", &format!("{BURGEE} hook qwen <failure.json"));
    sandbox.write("empty-line", "\n");
    let qwen = sandbox.native("qwen", "exec node --eval <empty-line");
    let mut process = Running::start(sandbox.program(qwen).stdin(std::process::Stdio::piped()));
    wait_for("it fails", || sandbox.row("q1"), |row| row["state"] == "error");
    let stored: Value = serde_json::from_str(&sandbox.read(".local/state/burgee/state.json")).unwrap();
    assert_eq!(stored["data"]["board"]["sessions"][0]["facts"]["process"]["pid"], process.pid());
    process.kill();
    assert_eq!(sandbox.row("q1")["state"], "ended");
}

#[test]
fn with_no_hooks_the_registry_and_transcript_stand_in_and_the_token_is_kept_nowhere() {
    let sandbox = Sandbox::unwatched();
    let mut session = sandbox.agent("qwen", "q1", "shop");
    let _watcher = sandbox.watch();
    register(&session, json!({}));
    assert_eq!(session.becomes("idle")["project"], "shop");
    let chat = session.transcript().with_file_name("chats/q1.jsonl");
    let mut lines = String::new();
    let mut log = |mut line: Value| {
        next_millisecond();
        line["timestamp"] = jiff::Timestamp::now().to_string().into();
        lines += &format!("{line}\n");
        sandbox.write(chat.strip_prefix(sandbox.home()).unwrap().to_str().unwrap(), &lines);
    };
    log(json!({"type": "user", "message": {"parts": [{"text": "say hello"}]}}));
    assert_eq!(session.becomes("working")["title"], "say hello");
    log(json!({"type": "system", "subtype": "custom_title", "systemPayload": {"customTitle": "Checkout"}}));
    let parts = json!([{"text": "Hm.", "thought": true}, {"text": "Hello."}]);
    log(
        json!({"type": "assistant", "model": "m", "message": {"parts": parts}, "usageMetadata": {"promptTokenCount": 9}}),
    );
    assert_has(&session.becomes("done"), json!({"title": "Checkout", "reply": "Hello.", "model": "m"}));

    fs::write(session.registry_file(), format!(r#"{{"ipcToken":"{TOKEN}","pid":"#)).unwrap();
    let doctor = sandbox.burgee(&["doctor"]).output().unwrap();
    assert_eq!(session.row()["state"], "done");
    session.process.kill();
    session.becomes("ended");
    wait_until("the end is stored", || sandbox.read(".local/state/burgee/state.json").contains("ended"));
    let search =
        sandbox.program("grep").args(["-rlD", "skip", TOKEN]).arg(sandbox.state("")).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&search.stdout), "");
    assert!(!String::from_utf8_lossy(&doctor.stdout).contains(TOKEN));
}

#[test]
fn an_entry_of_another_process_with_the_same_pid_is_not_listed() {
    let sandbox = Sandbox::new();
    let entries = [
        ("here", json!({})),
        ("earlier", json!({"startedAt": 1000, "procStart": "another-boot:1"})),
        ("contained", json!({"pidNs": 1})),
    ];
    let _sessions = entries.map(|(id, more)| {
        let session = sandbox.agent("qwen", id, "shop");
        register(&session, more);
        session
    });
    assert_eq!(column(&sandbox, "id"), ["here"]);
}
