//! The ways in which a monitor gets stuck, or raises a false alarm.

mod everyday;
mod teams;

use serde_json::json;

use super::{turn_ended, typed};
use crate::harness::Sandbox;

#[test]
fn a_turn_goes_from_idle_through_a_prompt_to_done() {
    let sandbox = Sandbox::new();
    let agent = sandbox.claude("a", "shop");
    assert_eq!(agent.hook("SessionStart", json!({"source": "startup"})).row()["state"], "idle");
    assert_eq!(agent.prompt("Fix it").row()["activity"], "thinking");
    let asking = agent.ask_to_run("cargo test").row();
    assert_eq!((&asking["state"], &asking["waiting_for"]), (&json!("permission"), &json!("$ cargo test")));
    assert_eq!(agent.finish_running("cargo test").row()["state"], "working");
    assert_eq!(agent.stop().row()["state"], "done");
    assert_eq!(agent.hook("SessionEnd", json!({})).row()["state"], "ended");
}

#[test]
fn esc_and_a_refusal_end_the_turn_with_no_hook() {
    let sandbox = Sandbox::new();
    let interrupted =
        |text| json!({"type": "user", "message": {"content": [{"type": "text", "text": text}]}});
    let (streaming, asking) = (sandbox.claude("a", "shop"), sandbox.claude("b", "shop"));
    streaming.prompt("go").log(interrupted("[Request interrupted by user]")).becomes("idle");
    asking
        .prompt("go")
        .ask_to_run("ls")
        .log(interrupted("[Request interrupted by user for tool use]"))
        .becomes("idle");
}

#[test]
fn an_approved_tool_that_fails_still_ends_the_wait() {
    let sandbox = Sandbox::new();
    let agent = sandbox.claude("a", "shop");
    agent
        .prompt("go")
        .ask_to_run("ls")
        .hook("PostToolUseFailure", json!({"tool_name": "Bash", "tool_use_id": "ls"}));
    assert_eq!(agent.row()["state"], "working");
}

#[test]
fn other_tools_and_subagents_do_not_end_a_wait() {
    let sandbox = Sandbox::new();
    let agent = sandbox.claude("a", "shop");
    agent.prompt("go").ask_to_run("one").ask_to_run("two");
    let child = json!({"agent_id": "c", "agent_type": "Explore", "tool_name": "Read", "tool_use_id": "r"});
    for event in ["SubagentStart", "PreToolUse", "PostToolUse", "PostToolBatch", "SubagentStop"] {
        assert_eq!(agent.hook(event, child.clone()).row()["waiting_for"], "$ one", "{event}");
    }
    assert_eq!(agent.finish_running("one").row()["waiting_for"], "$ two");
}

#[test]
fn a_subagent_stopping_neither_finishes_nor_wakes_its_parent() {
    let sandbox = Sandbox::new();
    let agent = sandbox.claude("a", "shop");
    let child = json!({"agent_id": "c", "agent_type": "Explore"});
    agent.prompt("go").hook("SubagentStop", child.clone()).hook("Stop", child.clone());
    assert_eq!(agent.row()["state"], "working");
    assert_eq!(agent.stop().hook("SubagentStop", child).row()["state"], "done");
}

#[test]
fn a_background_subagent_keeps_it_working_and_a_background_shell_does_not() {
    let sandbox = Sandbox::new();
    let agent = sandbox.claude("a", "shop");
    let stop = |kind| json!({"background_tasks": [{"id": "t", "type": kind, "status": "running", "description": "Survey"}]});
    agent
        .prompt("go")
        .hook("Stop", stop("subagent"))
        .hook("Notification", json!({"notification_type": "idle_prompt"}));
    let row = agent.row();
    assert_eq!((&row["state"], &row["subagent_names"]), (&json!("working"), &json!(["Survey"])));
    agent.prompt("<task-notification>").hook("Stop", stop("shell")).becomes("done");
}

#[test]
fn a_question_is_not_an_approval() {
    let sandbox = Sandbox::new();
    let agent = sandbox.claude("a", "shop");
    let question =
        json!({"tool_name": "AskUserQuestion", "tool_input": {"questions": [{"question": "Which one?"}]}});
    agent
        .hook("PermissionRequest", question)
        .hook("Notification", json!({"notification_type": "permission_prompt"}));
    let row = agent.row();
    assert_eq!((&row["state"], &row["detail"]), (&json!("question"), &json!("Which one?")));
}

#[test]
fn an_error_names_its_kind_until_the_next_prompt() {
    let sandbox = Sandbox::new();
    let agent = sandbox.claude("a", "shop");
    agent
        .prompt("go")
        .hook("StopFailure", json!({"error": "rate_limit", "last_assistant_message": "Slow down"}));
    let row = agent.log(turn_ended()).row();
    assert_eq!([&row["state"], &row["error"], &row["detail"]], ["error", "rate_limit", "Slow down"]);
    assert_eq!(agent.prompt("again").row()["error"], json!(null));
}

#[test]
fn a_late_start_event_keeps_the_turn_running() {
    let sandbox = Sandbox::new();
    let agent = sandbox.claude("a", "shop");
    assert_eq!(
        agent.prompt("go").hook("SessionStart", json!({"source": "startup"})).row()["state"],
        "working"
    );
}

#[test]
fn a_new_id_in_the_same_process_replaces_the_old_one() {
    let sandbox = Sandbox::new();
    let mut agent = sandbox.claude("old", "shop");
    agent.prompt("go").stop();
    agent.id = "new".into();
    agent.prompt("more");
    assert_eq!([&sandbox.row("old")["state"], &sandbox.row("new")["state"]], ["ended", "working"]);
}

#[test]
fn a_killed_session_ends_and_a_resumed_one_returns() {
    let sandbox = Sandbox::new();
    let mut first = sandbox.claude("a", "shop");
    first.prompt("Fix it").ask_to_run("ls");
    first.process.kill();
    assert_eq!(first.row()["state"], "ended");
    let row = sandbox.claude("a", "shop").hook("SessionStart", json!({"source": "resume"})).row();
    assert_eq!([&row["state"], &row["title"]], ["idle", "Fix it"]);
}

#[test]
fn unused_and_unattended_sessions_leave_nothing() {
    let sandbox = Sandbox::new();
    let unused = sandbox.claude("unused", "shop");
    let printing = sandbox.claude("print", "shop").with("CLAUDE_CODE_ENTRYPOINT", "sdk-cli");
    unused.hook("SessionStart", json!({}));
    assert_eq!(printing.prompt("go").log(typed("go")).row()["host"], "SDK");
    for agent in [&unused, &printing] {
        agent.hook("SessionEnd", json!({})).stop();
    }
    assert_eq!(sandbox.view()["sessions"], json!([]));
}

#[test]
fn a_prewarmed_desktop_session_is_not_listed_until_it_is_used() {
    let sandbox = Sandbox::new();
    let agent = sandbox.claude("a", "shop").with("CLAUDE_CODE_ENTRYPOINT", "claude-desktop");
    assert_eq!(agent.hook("SessionStart", json!({"source": "startup"})).row(), json!(null));
    assert_eq!(agent.prompt("go").row()["host"], "desktop");
}

#[test]
fn the_last_fifty_ended_conversations_stay() {
    let sandbox = Sandbox::unwatched();
    let mut agent = sandbox.claude("a", "shop");
    for number in 0..55 {
        agent.id = format!("s{number}");
        agent.prompt("go").hook("SessionEnd", json!({}));
    }
    let state = sandbox.view().to_string() + &sandbox.read(".local/state/burgee/state.json");
    assert_eq!(state.matches(r#""ending":"closed""#).count(), 50);
    assert_eq!((sandbox.row("s4"), &sandbox.row("s54")["state"]), (json!(null), &json!("ended")));
}

#[test]
fn those_that_need_you_come_first_and_two_in_one_folder_are_two_rows() {
    let sandbox = Sandbox::new();
    let agents = ["idle", "done", "working", "asking"].map(|id| sandbox.claude(id, "shop"));
    agents[0].hook("SessionStart", json!({}));
    agents[1].prompt("go").stop();
    agents[2].prompt("go");
    agents[3].ask_to_run("ls");
    let view = sandbox.view();
    let order: Vec<_> = view["sessions"].as_array().unwrap().iter().map(|row| &row["id"]).collect();
    assert_eq!(order, ["asking", "working", "done", "idle"]);
    let counts = json!({"needs_you": 1, "permission": 1, "question": 0, "error": 0, "working": 1, "done": 1, "idle": 1, "died": 0, "total": 4});
    assert_eq!(view["counts"], counts);
}

#[test]
fn sparse_events_from_older_versions_still_begin_and_end_a_wait() {
    let sandbox = Sandbox::new();
    let agent = sandbox.claude("a", "shop");
    let bash = |input| json!({"tool_name": "Bash", "tool_input": input});
    agent.prompt("go").hook("PermissionRequest", bash(json!({"command": "ls"})));
    assert_eq!(agent.hook("PostToolUse", bash(json!({"command": "pwd"}))).row()["state"], "permission");
    assert_eq!(agent.hook("PostToolUse", bash(json!(null))).row()["state"], "working");
    let notice = json!({"message": "Claude needs your permission to use Bash"});
    assert_eq!(agent.hook("Notification", notice).row()["state"], "permission");
}

#[test]
fn impossible_figures_are_not_drawn() {
    let sandbox = Sandbox::new();
    let figures = json!({"session_id": null, "context_window": {"used_percentage": 143}, "cost": {"total_cost_usd": -1}});
    let line = sandbox.claude("a", "shop").statusline(figures);
    assert!(line.contains("shop") && !line.contains(['%', '$']), "{line}");
}
