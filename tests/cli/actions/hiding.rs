use serde_json::json;

use super::{column, end, finish, listed, pass_time};
use crate::harness::{Sandbox, wait_until};

const HOUR: i64 = 3_600_000;

#[test]
fn a_hidden_row_returns_with_its_next_activity() {
    let sandbox = Sandbox::new();
    let agent = sandbox.claude("a1", "shop");
    finish(&agent);
    sandbox.run(&["session", "hide", "a1"]);
    agent.hook("Notification", json!({"notification_type": "idle_prompt"})).statusline(json!({}));
    let view = sandbox.view();
    assert_eq!(
        (&view["sessions"], &view["counts"]["total"], &view["hidden"]),
        (&json!([]), &json!(0), &json!(1))
    );
    agent.prompt("more").becomes("working");
    sandbox.run(&["session", "hide", "a1"]);
    sandbox.run(&["session", "unhide"]);
    assert_eq!(listed(&sandbox), ["a1"]);
}

#[test]
fn the_mark_of_a_hidden_session_goes_a_week_after_the_session() {
    let sandbox = Sandbox::unwatched();
    let agent = sandbox.claude("brief", "shop");
    agent.hook("SessionStart", json!({"source": "startup"}));
    sandbox.run(&["session", "hide", "brief"]);
    agent.hook("SessionEnd", json!({}));
    for (days, kept) in [(6, true), (2, false)] {
        pass_time(&sandbox, days * 24 * HOUR);
        sandbox.run(&["session", "unhide"]);
        assert_eq!(sandbox.read(".local/state/burgee/tidy.json").contains("brief"), kept);
    }
}

#[test]
fn silence_hides_only_what_is_unfiled_and_needs_nothing() {
    let sandbox = Sandbox::unwatched();
    let [asking, done, ended, filed, idle, working] =
        ["asking", "done", "ended", "filed", "idle", "working"].map(|id| sandbox.claude(id, id));
    asking.ask_to_run("ls");
    working.prompt("go");
    [&done, &filed, &idle].into_iter().for_each(finish);
    end(&ended);
    sandbox.run(&["session", "seen", "idle"]);
    sandbox.run(&["session", "seen", "filed"]);
    sandbox.run(&["folder", "put", "filed", "Work"]);
    pass_time(&sandbox, 23 * HOUR);
    assert_eq!(listed(&sandbox).len(), 6);
    pass_time(&sandbox, 2 * HOUR);
    assert_eq!(listed(&sandbox), ["asking", "working", "done", "filed"]);
    assert_eq!(column(&sandbox.view()["recently_closed"], "id"), ["ended"]);

    for (hours, count) in [(0, 6), (26, 6), (24, 4)] {
        sandbox.config(&format!("[sessions]\nhide_after_hours = {hours}"));
        assert_eq!(listed(&sandbox).len(), count, "{hours}");
    }
    sandbox.run(&["session", "unhide"]);
    assert_eq!(idle.row()["state"], "idle");
    pass_time(&sandbox, 25 * HOUR);
    assert!(idle.row().is_null());
    idle.prompt("back").becomes("working");
}

#[test]
fn the_watcher_hides_a_row_when_its_time_comes() {
    let sandbox = Sandbox::unwatched();
    let agent = sandbox.claude("a1", "shop");
    agent.hook("SessionStart", json!({"source": "startup"})).becomes("idle");
    pass_time(&sandbox, 24 * HOUR - 3000);
    let _watcher = sandbox.watch();
    wait_until("the feed is empty", || {
        let feed = sandbox.read(".local/state/burgee/widget/feed.json");
        serde_json::from_str::<serde_json::Value>(&feed).is_ok_and(|feed| feed["sessions"] == json!([]))
    });
}

#[test]
fn recently_closed_keeps_ten_whether_or_not_ended_rows_stay() {
    let sandbox = Sandbox::unwatched();
    for n in 10..22 {
        end(&sandbox.claude(&format!("s{n}"), "shop"));
        pass_time(&sandbox, 2000);
    }
    sandbox.run(&["folder", "put", "s10", "Work"]);
    let latest: Vec<_> = (12..22).rev().map(|n| format!("s{n}")).collect();
    let view = sandbox.view();
    assert_eq!(column(&view["recently_closed"], "id"), latest);
    assert_eq!(column(&view["folders"][0]["sessions"], "state"), ["ended"]);
    sandbox.config("[sessions]\nkeep_ended = false");
    let view = sandbox.view();
    assert_eq!(column(&view["recently_closed"], "id"), latest);
    assert_eq!((&view["sessions"], &view["folders"][0]["sessions"]), (&json!([]), &json!([])));
}

#[test]
fn a_hotkey_is_spelled_as_swiftbar_wants_or_refused() {
    let sandbox = Sandbox::new();
    sandbox.config("[sessions]\njump_hotkey = 'Command + alt + j'");
    assert_eq!(sandbox.view()["jump_hotkey"], "CMD+OPTION+J");
    for wrong in ["J", "cmd+shift", "CMD+J bash=x"] {
        sandbox.config(&format!("[sessions]\njump_hotkey = '{wrong}'"));
        let view = sandbox.view();
        assert!(view["jump_hotkey"].is_null());
        assert!(view["problems"][0]["message"].as_str().unwrap().contains("is not a shortcut"), "{view}");
    }
}

#[test]
fn ls_lists_and_closed_lists_only_what_can_be_resumed() {
    let sandbox = Sandbox::new();
    let (open, closed) = (sandbox.claude("a", "shop"), sandbox.claude("b", "api"));
    open.prompt("still open");
    closed.prompt("old work").hook("SessionEnd", json!({}));
    sandbox.run(&["report", "deploy", "working"]);
    sandbox.run(&["report", "deploy", "ended"]);
    sandbox.run(&["session", "hide", closed.row()["ref"].as_str().unwrap()]);
    for spelling in ["ls", "status"] {
        let table = sandbox.run(&[spelling]);
        assert!(table.contains("still open") && !table.contains("old work"), "{table}");
    }
    let table = sandbox.run(&["ls", "--closed"]);
    assert!(table.contains("old work") && table.lines().count() == 1, "{table}");
}

#[test]
fn grouped_commands_act() {
    let sandbox = Sandbox::new();
    let agent = sandbox.claude("a", "shop");
    agent.prompt("go").stop().becomes("done");
    for command in [
        "folder put a Work",
        "folder order a top",
        "session rename a Mine",
        "session seen a",
        "alerts mute a",
    ] {
        sandbox.run(&command.split(' ').collect::<Vec<_>>());
    }
    let row = agent.row();
    assert_eq!(
        json!([row["folder"]["name"], row["title"], row["state"], row["muted"]]),
        json!(["Work", "Mine", "idle", true])
    );
    sandbox.run(&["folder", "take", "a"]);
    assert!(agent.row()["folder"].is_null());
    assert!(sandbox.fail(&["koryph", "stop", "a"]).contains("not work that koryph dispatched"));
}
