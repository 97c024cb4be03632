use std::fs;

use serde_json::json;

use super::{column, end, finish, listed, runs};
use crate::harness::{Running, Sandbox, wait_until};

fn inside(sandbox: &Sandbox, folder: usize) -> Vec<String> {
    column(&sandbox.view()["folders"][folder]["sessions"], "id")
}

#[test]
fn folders_have_a_name_a_colour_and_an_order() {
    let sandbox = Sandbox::new();
    sandbox.run(&["folder", "add", "Work"]);
    sandbox.run(&["folder", "add", " Café  crème ", "--color", "RED"]);
    sandbox.run(&["folder", "add", "Play"]);
    sandbox.run(&["folder", "move", "play", "top"]);
    sandbox.run(&["folder", "move", "work", "down"]);
    sandbox.run(&["folder", "move", "work", "down"]);
    sandbox.run(&["folder", "rename", "CAFE\u{301} CRÈME", "日本"]);
    sandbox.run(&["folder", "color", "folder-1", "pink"]);
    assert_eq!(
        sandbox.run(&["folder"]),
        "Play  green   0 sessions\n日本  red     0 sessions\nWork  pink    0 sessions\n"
    );
}

#[test]
fn a_bad_name_is_refused_with_its_cause() {
    let sandbox = Sandbox::new();
    sandbox.run(&["folder", "add", "Work"]);
    let long = "x".repeat(81);
    let huge = "x".repeat(100_000);
    for (name, cause) in [
        ("WORK", "already"),
        (" \n", "empty"),
        (&long, "at most 80"),
        (&huge, "at most 80"),
        ("folder-9", "id"),
    ] {
        assert!(sandbox.fail(&["folder", "add", name]).contains(cause), "{cause}");
    }
    sandbox.run(&["folder", "rename", "Work", "WORK"]);
    sandbox.run(&["folder", "add", &long[1..]]);
    assert_eq!(column(&sandbox.view()["folders"], "name"), ["WORK", &long[1..]]);
}

#[test]
fn a_session_is_filed_by_hand_before_by_rule() {
    let sandbox = Sandbox::new();
    let agents = ["a1", "b2", "c3"].map(|id| sandbox.claude(id, "shop"));
    agents[..2].iter().for_each(finish);
    sandbox.run(&["folder", "put", "a", "Mine"]);
    assert_eq!(agents[0].row()["folder"], json!({"name": "Mine", "color": "blue"}));
    sandbox.run(&["folder", "put", "--project", "SHOP", "Work"]);
    finish(&agents[2]);
    sandbox.run(&["folder", "take", "b2"]);
    let folders = || agents.each_ref().map(|agent| agent.row()["folder"]["name"].clone());
    assert_eq!(folders(), [json!("Mine"), json!(null), json!("Work")]);
    assert!(sandbox.run(&["folder", "list"]).contains("1 session, by rule: shop"));

    sandbox.run(&["folder", "remove", "Mine"]);
    assert_eq!(folders(), [json!("Work"), json!(null), json!("Work")]);
    sandbox.run(&["folder", "take", "--project", "src/shop"]);
    assert_eq!(folders(), [json!(null), json!(null), json!(null)]);
}

#[test]
fn a_stale_or_unclear_id_changes_nothing() {
    let sandbox = Sandbox::new();
    let agents = ["ab1", "ab2"].map(|id| sandbox.claude(id, "shop"));
    agents.iter().for_each(finish);
    sandbox.run(&["folder", "add", "Old"]);
    sandbox.run(&["folder", "remove", "Old"]);
    sandbox.run(&["folder", "add", "New"]);
    let before = fs::read(sandbox.state("tidy.json")).unwrap();
    assert!(sandbox.fail(&["folder", "put", "ab1", "folder-1"]).contains("no folder 'folder-1'"));
    assert!(sandbox.fail(&["folder", "put", "ab", "Work"]).contains("give more of the id"));
    assert!(sandbox.fail(&["session", "pin", "nothing"]).contains("no project 'nothing'"));
    for command in [
        "jump",
        "resume",
        "close",
        "session seen",
        "session hide",
        "session unhide",
        "session rename",
        "folder put",
        "folder take",
        "koryph nudge",
        "koryph tail",
        "koryph stop",
    ] {
        let words: Vec<_> = command.split(' ').chain(["zz"]).collect();
        assert!(sandbox.fail(&words).contains("no session has the id 'zz'"), "{command}");
    }
    assert_eq!(fs::read(sandbox.state("tidy.json")).unwrap(), before);
}

#[test]
fn sessions_keep_their_hand_set_order_whatever_their_state() {
    let sandbox = Sandbox::new();
    let agents = ["a", "b", "c", "d"].map(|id| sandbox.claude(id, "shop"));
    agents.iter().for_each(finish);
    assert!(sandbox.fail(&["folder", "order", "a", "up"]).contains("`burgee folder put` it"));
    for id in ["a", "b", "c"] {
        sandbox.run(&["folder", "put", id, "Work"]);
        sandbox.run(&["folder", "order", id, "top"]);
    }
    sandbox.run(&["folder", "order", "a", "up"]);
    sandbox.run(&["folder", "put", "d", "Work"]);
    agents[1].ask_to_run("ls");
    agents[3].ask_to_run("ls");
    assert_eq!(inside(&sandbox, 0), ["c", "a", "b", "d"]);
}

#[test]
fn a_pin_lifts_a_project_but_never_over_a_longer_wait() {
    let sandbox = Sandbox::unwatched();
    let agents = [("a", "blog"), ("b", "shop"), ("c", "blog"), ("d", "shop")]
        .map(|(id, project)| sandbox.claude(id, project));
    for (index, agent) in agents.iter().enumerate() {
        if index < 2 {
            _ = agent.ask_to_run("ls")
        } else {
            finish(agent)
        }
        super::pass_time(&sandbox, 5000);
    }
    assert_eq!(listed(&sandbox), ["a", "b", "d", "c"]);
    sandbox.run(&["session", "pin", agents[0].row()["project_id"].as_str().unwrap()]);
    assert_eq!(listed(&sandbox), ["a", "b", "c", "d"]);
    sandbox.run(&["session", "unpin", "blog"]);
    sandbox.run(&["session", "pin", "b"]);
    assert_eq!(listed(&sandbox), ["a", "b", "d", "c"]);
    assert_eq!(column(&sandbox.view()["projects"], "name"), ["shop", "blog"]);
}

#[test]
fn a_name_is_plain_text_and_an_empty_one_brings_back_the_title() {
    let sandbox = Sandbox::new();
    let agent = sandbox.claude("a1", "shop");
    finish(&agent);
    sandbox.run(&["session", "rename", "a1", "Fix\n\x1b[31mit ghp_abcdefghijklmnopqrstuvwxyz"]);
    assert_eq!(agent.row()["title"], "Fix it [redacted]");
    sandbox.run(&["session", "rename", "a1", ""]);
    assert_eq!((&agent.row()["title"], &agent.row()["renamed"]), (&json!("go"), &json!(false)));
}

#[test]
fn text_is_asked_for_in_a_dialog() {
    let sandbox = Sandbox::new();
    let agent = sandbox.claude("a1", "shop");
    agent.prompt("-e \"quit\"");
    sandbox.script("osascript", "shift 2; (IFS='|'; echo \"$*\") >> osascript.log; cat answer");
    sandbox.run(&["session", "rename", "a1"]);
    assert_eq!(agent.row()["renamed"], false, "cancelled");
    assert!(runs(&sandbox, "osascript", 1)[0].ends_with("title):|-e \"quit\""));
    sandbox.write("answer", "It's \"mine\"\n");
    sandbox.run(&["folder", "put", "a1"]);
    assert_eq!(agent.row()["folder"]["name"], "It's \"mine\"");
}

#[test]
#[ignore = "needs tmux"]
fn text_is_asked_for_at_a_terminal() {
    let sandbox = Sandbox::new();
    let tmux = sandbox.tmux("t");
    tmux.run(&["respawn-pane", "-k", crate::harness::BURGEE, "folder", "add"]);
    tmux.run(&["set", "remain-on-exit", "on"]);
    wait_until("it asks", || tmux.screen().contains("Folder name:"));
    tmux.run(&["send-keys", "Typed", "Enter"]);
    wait_until("the folder is made", || sandbox.view()["folders"][0]["name"] == "Typed");
}

#[test]
fn fifty_filings_at_once_lose_none() {
    let sandbox = Sandbox::new();
    let agents: Vec<_> = (0..50).map(|n| sandbox.claude(&format!("s{n:02}"), "shop")).collect();
    agents.iter().for_each(|agent| _ = agent.prompt("go"));
    let file = |n: usize| {
        Running::start(&mut sandbox.burgee(&["folder", "put", &agents[n].id, &format!("F{}", n % 5)]))
    };
    for mut filing in (0..50).map(file).collect::<Vec<_>>() {
        assert!(filing.0.wait().unwrap().success());
    }
    let view = sandbox.view();
    assert_eq!(view["folders"].as_array().unwrap().len(), 5);
    assert_eq!(view["sessions"].as_array().unwrap().len(), 50);
    for row in view["sessions"].as_array().unwrap() {
        let n: usize = row["id"].as_str().unwrap()[1..].parse().unwrap();
        assert_eq!(row["folder"]["name"], format!("F{}", n % 5));
    }
}

#[test]
fn choices_and_filed_conversations_outlive_the_session_state() {
    let sandbox = Sandbox::unwatched();
    let (open, closed) = (sandbox.claude("open", "shop"), sandbox.claude("closed", "blog"));
    for agent in [&open, &closed] {
        agent.prompt("go");
        sandbox.run(&["folder", "put", &agent.id, "Work"]);
    }
    sandbox.run(&["session", "rename", "open", "Mine"]);
    let mut watcher = sandbox.watch();
    end(&closed);
    wait_until("the watcher keeps a copy", || sandbox.state("kept.json").exists());
    wait_until("it has saved", || fs::read_dir(sandbox.state("spool")).unwrap().count() == 0);
    watcher.kill();
    fs::write(sandbox.state("state.json"), "{broken").unwrap();
    open.prompt("again");
    assert_eq!(inside(&sandbox, 0), ["open", "closed"]);
    assert_eq!((&open.row()["title"], &closed.row()["state"]), (&json!("Mine"), &json!("ended")));
    sandbox.run(&["folder", "take", "closed"]);
    assert_eq!(listed(&sandbox), ["open"]);
}

#[test]
fn choices_from_a_newer_burgee_are_left_alone() {
    let sandbox = Sandbox::new();
    let agent = sandbox.claude("a1", "shop");
    finish(&agent);
    let newer = r#"{"version":2,"data":{"folders":"other"}}"#;
    sandbox.write(".local/state/burgee/tidy.json", newer);
    assert!(sandbox.fail(&["folder", "put", "a1", "Work"]).contains("newer burgee"));
    assert_eq!(sandbox.read(".local/state/burgee/tidy.json"), newer);
    assert_eq!(listed(&sandbox), ["a1"]);
    assert!(sandbox.view()["problems"][0]["message"].as_str().unwrap().contains("tidy.json"));
}
