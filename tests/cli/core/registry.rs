//! With nothing installed: Claude Code's registry and transcripts alone.

use std::fs;

use serde_json::json;

use super::{tool_use, turn_ended, typed};
use crate::harness::{Running, Sandbox, now_millis};

#[test]
fn a_session_started_earlier_is_listed_with_what_it_waits_for() {
    let sandbox = Sandbox::new();
    let agent = sandbox.claude("a", "shop");
    agent.log(typed("Fix the login")).log(json!({"type": "ai-title", "aiTitle": "Login fix"}));
    agent.log(tool_use("t", "Bash", json!({"command": "cargo test"})));
    let row = agent.register("waiting", json!({"waitingFor": "permission prompt"})).row();
    let shown = ["state", "title", "project", "waiting_for", "model"].map(|field| &row[field]);
    assert_eq!(shown, ["permission", "Login fix", "shop", "$ cargo test", "Opus 5.6"]);
    assert_eq!(agent.register("busy", json!({})).row()["activity"], "$ cargo test");
    agent.log(turn_ended()).register("idle", json!({})).becomes("done");
    fs::remove_file(agent.registry_file()).unwrap();
    assert_eq!(agent.row()["state"], "ended");
}

#[test]
fn the_wait_is_timed_from_the_entry_and_not_from_first_sight() {
    let sandbox = Sandbox::new();
    let began = now_millis() - 600_000;
    let times = json!({"waitingFor": "input needed", "sessionSince": began - 5000, "statusUpdatedAt": began});
    let agent = sandbox.claude("a", "shop");
    let row = agent.register("waiting", times).row();
    assert_eq!((&row["state"], &row["since"]), (&json!("question"), &json!(began / 1000)));
}

#[test]
fn history_from_before_a_resume_is_not_news() {
    let sandbox = Sandbox::new();
    let agent = sandbox.claude("a", "shop");
    agent.log(typed("Old work")).log(turn_ended());
    std::thread::sleep(std::time::Duration::from_millis(5));
    let row = agent.register("idle", json!({"startedAt": now_millis()})).becomes("idle");
    assert_eq!(row["title"], "Old work");
}

#[test]
fn what_a_killed_process_left_behind_is_not_listed() {
    let sandbox = Sandbox::new();
    let mut killed = sandbox.claude("killed", "shop");
    killed.register("busy", json!({}));
    killed.process.kill();
    let reused = sandbox.claude("reused", "shop");
    reused.register("busy", json!({"procStart": "1", "startedAt": now_millis() - 3_600_000}));
    let spare = sandbox.claude("spare", "shop");
    spare.register("idle", json!({"spare": true, "kind": "bg"}));
    assert_eq!(sandbox.view()["sessions"], json!([]));
}

#[test]
fn a_torn_entry_changes_nothing_and_other_files_are_not_entries() {
    let sandbox = Sandbox::new();
    let agent = sandbox.claude("a", "shop");
    agent.register("waiting", json!({})).becomes("permission");
    let entry = fs::read_to_string(agent.registry_file()).unwrap();
    fs::write(agent.registry_file().with_extension("abc.json"), entry.replace("\"a\"", "\"b\"")).unwrap();
    for torn in ["", &entry[..40]] {
        fs::write(agent.registry_file(), torn).unwrap();
        assert_eq!((&agent.row()["state"], sandbox.row("b")), (&json!("permission"), json!(null)));
    }
}

#[test]
fn an_open_menu_does_not_need_you() {
    let sandbox = Sandbox::new();
    let agent = sandbox.claude("a", "shop");
    assert_eq!(agent.register("waiting", json!({"waitingFor": "dialog open"})).row()["state"], "idle");
}

#[test]
fn the_host_comes_from_the_process_itself() {
    let sandbox = Sandbox::new();
    let mut agent = sandbox.claude("a", "shop");
    agent.process =
        Running::start(sandbox.program(sandbox.native("claude", "")).env("TERM_PROGRAM", "iTerm.app"));
    assert_eq!(agent.register("idle", json!({})).row()["host"], "iTerm");
    assert_eq!(agent.register("busy", json!({"tmux": "stale:@0.%0"})).row()["host"], "iTerm");
    assert_eq!(agent.register("busy", json!({"kind": "bg", "jobId": "1a2b"})).row()["host"], "background");
}

#[test]
fn of_two_processes_with_one_id_the_more_urgent_speaks_for_it() {
    let sandbox = Sandbox::new();
    let (older, newer) = (sandbox.claude("a", "shop"), sandbox.claude("a", "shop"));
    older.register("waiting", json!({"sessionSince": now_millis() - 9000}));
    newer.register("busy", json!({"sessionSince": now_millis() - 5000})).becomes("permission");
    fs::remove_file(older.registry_file()).unwrap();
    newer.becomes("working");
}

#[test]
fn busy_at_first_sight_is_working_at_once_but_not_just_after_clear() {
    let sandbox = Sandbox::new();
    let mut agent = sandbox.claude("old", "shop");
    assert_eq!(agent.register("busy", json!({})).row()["state"], "working");
    agent.id = "new".into();
    let cleared = json!({"sessionSince": now_millis(), "statusUpdatedAt": now_millis() - 50});
    assert_eq!(agent.register("busy", cleared).row()["state"], "idle");
}
