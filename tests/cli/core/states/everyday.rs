//! Claude Code beyond the plain turn: several terminals, its own dialogs, suspension and limits.

use std::process::Stdio;

use serde_json::json;

use crate::core::typed;
use crate::harness::{Agent, Running, Sandbox, now_millis, wait_until};

#[test]
fn a_conversation_in_two_terminals_follows_the_one_in_use() {
    let sandbox = Sandbox::new();
    let first = sandbox.claude("a", "shop").with("TERM_PROGRAM", "ghostty");
    first.register("busy", json!({})).ask_to_run("make").register("waiting", json!({})).becomes("permission");
    let second = sandbox.claude("a", "shop").with("TERM_PROGRAM", "iTerm.app");
    second
        .register("idle", json!({}))
        .hook("SessionStart", json!({"source": "resume"}))
        .statusline(json!({}));
    second.hook("Notification", json!({"notification_type": "idle_prompt"}));
    let row = first.row();
    assert_eq!([&row["state"], &row["host"], &row["waiting_for"]], ["permission", "Ghostty", "$ make"]);
    first.register("busy", json!({})).becomes("working");
    first.stop().register("idle", json!({})).becomes("done");
    assert_eq!(second.register("busy", json!({})).prompt("More").becomes("working")["host"], "iTerm");
    second.stop().register("idle", json!({})).becomes("done");
    std::fs::remove_file(second.registry_file()).unwrap();
    second.hook("SessionEnd", json!({}));
    drop(second);
    assert_eq!(first.row()["state"], "done");
}

#[test]
fn a_background_session_is_in_the_terminal_that_shows_it() {
    let sandbox = Sandbox::new();
    let viewer = |name: &str, args: &[&str], terminal: &str| {
        let mut command = sandbox.program(sandbox.native(name, ""));
        Running::start(command.args(args).env("TERM_PROGRAM", terminal).stdin(Stdio::piped()))
    };
    let parked = viewer("parked", &[], "ghostty");
    let entry = json!({"pid": parked.pid(), "sessionId": "old", "status": "busy", "parkedJobId": "j1"});
    sandbox.write(&format!(".claude/sessions/{}.json", parked.pid()), entry.to_string());
    let job = sandbox.claude("a", "shop").with("CLAUDE_CODE_SESSION_ATTENDED", 0);
    let host = |unwatched: bool| {
        job.register("idle", json!({"kind": "bg", "jobId": "j1", "unwatched": unwatched})).row()["host"]
            .take()
    };
    assert_eq!([host(true), host(false), host(false)], ["background", "Ghostty", "Ghostty"]);
    assert_eq!(job.prompt("Go on").row()["host"], "Ghostty");
    assert_eq!(host(true), "background");
    let _attached = viewer("claude", &["attach", "j1"], "iTerm.app");
    assert_eq!(host(false), "iTerm");
}

#[test]
fn a_dialog_is_a_question_only_while_it_holds_up_a_turn() {
    let sandbox = Sandbox::new();
    let agent = sandbox.claude("a", "shop");
    let dialog = json!({"waitingFor": "dialog open"});
    let notice = json!({"notification_type": "agent_needs_input", "message": "Auto mode needs your choice"});
    assert!(agent.hook("Notification", notice.clone()).row().is_null());
    agent.register("busy", json!({})).prompt("Build").hook("PreToolUse", json!({"tool_name": "Bash"}));
    assert_eq!(agent.register("waiting", dialog.clone()).becomes("question")["waiting_for"], "question");
    assert_eq!(
        agent.hook("Notification", notice.clone()).row()["waiting_for"],
        "Auto mode needs your choice"
    );
    assert_eq!(agent.register("busy", json!({})).hook("Notification", notice).row()["state"], "working");
    agent.stop().register("waiting", dialog).becomes("done");
}

#[test]
fn a_background_subagent_outlives_each_clear() {
    let sandbox = Sandbox::new();
    let hook = |t: u32, id: &str, event: &str| {
        let payload = json!({"session_id": id, "hook_event_name": event, "source": "clear",
            "background_tasks": [{"id": "s", "type": "subagent"}]});
        format!("{}\n", json!({"t": t, "src": "hook", "pid": 7, "payload": payload}))
    };
    let steps = [
        (0, "a", "Stop"),
        (9000, "a", "SessionEnd"),
        (9050, "b", "SessionStart"),
        (20_000, "c", "SessionStart"),
    ];
    sandbox.write("r.jsonl", steps.map(|(t, id, event)| hook(t, id, event)).concat());
    let changes = sandbox.run(&["replay", "--agent", "claude", "r.jsonl"]);
    assert!(changes.contains("b  working") && changes.ends_with("c  working\n"), "{changes}");
}

fn signal(agent: &Agent, sandbox: &Sandbox, name: &str) {
    let kill = format!("kill -{name} {}", agent.process.pid());
    assert!(sandbox.program("sh").args(["-c", &kill]).status().unwrap().success());
}

#[test]
fn the_watcher_notices_a_suspended_agent_and_its_return() {
    let sandbox = Sandbox::unwatched();
    let _watcher = sandbox.watch();
    let agent = sandbox.claude("a", "shop");
    let feed_says = |state: &str| {
        let feed = || sandbox.read(".local/state/burgee/widget/feed.json").replace(' ', "");
        wait_until(state, || feed().contains(&format!("\"state\":\"{state}\"")));
    };
    agent.prompt("Write");
    feed_says("working");
    signal(&agent, &sandbox, "STOP");
    feed_says("idle");
    assert_eq!(agent.row()["activity"], "suspended");
    signal(&agent, &sandbox, "CONT");
    feed_says("working");
}

#[test]
fn a_usage_limit_says_when_it_will_go_on_until_that_is_called_off() {
    let sandbox = Sandbox::new();
    let agent = sandbox.claude("a", "shop");
    let notice =
        |text: &str| agent.log(json!({"type": "system", "subtype": "informational", "content": text})).row();
    let armed = "Usage limit reached · set to continue automatically at 7:23pm";
    agent.prompt("Go").log(typed("Go")).hook("StopFailure", json!({"error": "rate_limit"}));
    let row = notice(armed);
    assert_eq!([&row["state"], &row["waiting_for"]], ["error", "rate limit, continues at 7:23pm"]);
    assert_eq!(notice("Automatic continue cancelled · Claude Code exited")["waiting_for"], "rate limit");
    assert_eq!(notice(armed)["continues"], "at 7:23pm");
    assert!(agent.prompt("Go on").hook("StopFailure", json!({})).row()["continues"].is_null());
}

#[test]
fn another_agent_that_runs_claude_codes_hooks_makes_no_row() {
    let sandbox = Sandbox::new();
    let real =
        sandbox.claude("real", "shop").with("CLAUDE_CODE_SESSION_ID", "real").with("DEVIN_PROJECT_DIR", "/");
    real.hook("UserPromptSubmit", json!({"timestamp": now_millis()}));
    let foreign = || sandbox.claude("foreign", "shop").with("CLAUDE_PID", "");
    foreign().hook("UserPromptSubmit", json!({"timestamp": "2027-01-01T00:00:00Z"}));
    foreign().hook("UserPromptSubmit", json!({"cursor_version": "3.0"}));
    foreign().with("DEVIN_PROJECT_DIR", "/").prompt("Go");
    // Started from the real one's shell, it has that one's variables.
    let nested = foreign().with("CLAUDE_PID", real.process.pid()).with("CLAUDE_CODE_SESSION_ID", "real");
    nested.with("GROK_HOOK_EVENT", "prompt").prompt("Go");
    assert_eq!(sandbox.view()["counts"]["total"], 1);
    assert_eq!(real.row()["state"], "working");
}

#[test]
fn a_pending_call_reads_as_a_request() {
    let sandbox = Sandbox::new();
    let agent = sandbox.claude("a", "shop");
    let call = json!({"tool_name": "Write", "tool_input": {"file_path": "/shop/coupon.py"}});
    let row = agent.hook("PreToolUse", call.clone()).hook("PermissionRequest", call).row();
    assert_eq!([&row["waiting_for"], &row["activity"]], ["wants to write coupon.py"; 2]);
    assert_eq!(agent.register("busy", json!({})).becomes("working")["activity"], "writing coupon.py");
}
