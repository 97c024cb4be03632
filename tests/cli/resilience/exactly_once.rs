//! The journal and the alerts get each event once, whatever came before it.

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use crate::alerts::{is_told, watching};
use crate::harness::{Agent, Sandbox, wait_for, wait_until};

/// Each as `state` or `state: reply`. A fresh session's `idle` may or may not have been seen.
pub fn logged(home: &Sandbox, name: &str) -> Vec<String> {
    let log = home.run(&["log", "--json"]);
    let entries = log.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let brief = |entry: Value| match (entry["state"].as_str().unwrap(), entry["reply"].as_str()) {
        (state, Some(reply)) => format!("{state}: {reply}"),
        (state, None) => state.into(),
    };
    entries.filter(|entry| entry["id"] == name).map(brief).skip_while(|state| state == "idle").collect()
}

#[track_caller]
pub fn is_logged(home: &Sandbox, name: &str, expected: &[&str]) {
    let is_whole = |log: &Vec<String>| log.last().map(String::as_str) == expected.last().copied();
    assert_eq!(wait_for("the journal has it", || logged(home, name), is_whole), expected);
}

pub fn reply(agent: &Agent, text: &str) {
    agent.hook("Stop", json!({"last_assistant_message": text}));
}

fn stats(home: &Sandbox) -> Value {
    serde_json::from_str(&home.run(&["stats", "--json"])).unwrap()
}

#[test]
fn a_turn_with_a_prompt_queued_behind_it_is_logged_and_counted() {
    let home = Sandbox::unwatched();
    let _watcher = watching(&home);
    // Older versions report the second prompt when it is typed, and newer ones when it starts.
    for (id, is_reported_early) in [("early", true), ("late", false)] {
        let agent = home.claude(id, id);
        agent.prompt("audit the backups").register("busy", json!({})).becomes("working");
        if is_reported_early {
            agent.prompt("then tidy up");
        }
        reply(&agent, "They have failed since May.");
        if is_reported_early {
            agent.hook("PreToolUse", json!({"tool_name": "Read", "tool_input": {"file_path": "a"}}));
        } else {
            agent.prompt("then tidy up");
        }
        reply(&agent, "Tidied.");
        agent.register("idle", json!({}));
        is_logged(&home, id, &["working", "done: They have failed since May.", "working", "done: Tidied."]);
    }
    assert_eq!(stats(&home)["total"]["turns"], 4);
}

#[test]
fn turns_that_pass_between_two_looks_are_all_logged_and_a_crash_repeats_none() {
    let home = Sandbox::unwatched();
    let mut watcher = watching(&home);
    let agent = home.claude("a", "shop");
    agent.prompt("one").becomes("working");
    kill_process(Pid::from_child(&watcher.0), Signal::STOP).unwrap();
    reply(&agent, "One.");
    reply(agent.prompt("two").ask_to_run("ls").finish_running("ls"), "Two.");
    let records: Vec<_> =
        std::fs::read_dir(home.state("spool")).unwrap().map(|it| it.unwrap().path()).collect();
    let kept = ["state.json", "timeline.json", "today.json"].map(|name| home.state(name));
    let before: Vec<_> = records.iter().chain(&kept).map(|path| (path, std::fs::read(path).ok())).collect();
    kill_process(Pid::from_child(&watcher.0), Signal::CONT).unwrap();
    let story = ["working", "done: One.", "working", "permission", "working", "done: Two."];
    is_logged(&home, "a", &story);

    // As if it had been killed before it saved anything but the journal's lines.
    watcher.kill();
    for (path, bytes) in before {
        _ = bytes.map_or_else(|| std::fs::remove_file(path), |bytes| std::fs::write(path, bytes));
    }
    let _watcher = watching(&home);
    reply(agent.prompt("three"), "Three.");
    is_logged(&home, "a", &[&story[..], &["working", "done: Three."]].concat());
    assert_eq!(stats(&home)["total"]["turns"], 3);
}

#[test]
fn a_hidden_session_is_logged_like_any_other() {
    let home = Sandbox::unwatched();
    let _watcher = watching(&home);
    let mut agent = home.claude("a", "shop");
    agent.prompt("go").becomes("working");
    home.run(&["session", "hide", "a"]);
    agent.process.kill();
    is_logged(&home, "a", &["working", "ended"]);
}

#[test]
fn an_old_transcript_is_not_logged_as_news() {
    let home = Sandbox::unwatched();
    let _watcher = watching(&home);
    let agent = home.claude("a", "shop");
    for minute in 0..3 {
        let at = |second: u8| format!("2020-01-01T10:0{minute}:0{second}Z");
        agent.log(json!({"type": "user", "timestamp": at(0), "message": {"role": "user", "content": "go"}}));
        let message = json!({"role": "assistant", "stop_reason": "end_turn", "content": [{"type": "text", "text": "Old."}]});
        agent.log(json!({"type": "assistant", "timestamp": at(5), "message": message}));
    }
    reply(agent.prompt("again"), "New.");
    is_logged(&home, "a", &["working", "done: New."]);
    assert_eq!(stats(&home)["total"]["turns"], 1);
}

#[test]
fn an_unbroken_turn_is_one_span_however_much_else_happens() {
    let home = Sandbox::unwatched();
    let _watcher = watching(&home);
    let agent = home.claude("a", "steady");
    agent.prompt("go").becomes("working");
    for number in 0..60 {
        home.run(&["report", "job", ["working", "idle"][number % 2]]);
    }
    reply(&agent, "Done.");
    is_logged(&home, "a", &["working", "done: Done."]);
    let stats = stats(&home);
    let strip =
        stats["timeline"].as_array().unwrap().iter().find(|strip| strip["ref"] == "claude/a").unwrap();
    assert_eq!(strip["spans"].as_array().unwrap().len(), 1, "{strip}");
}

#[test]
fn a_second_request_is_told_though_the_state_never_changed() {
    let home = Sandbox::unwatched();
    home.config("[alerts]\ndesktop = false\nsound = false\ncommand = ['sh', '-c', 'cat >> alerts.jsonl']");
    let _watcher = watching(&home);
    let agent = home.claude("a", "shop");
    agent.prompt("go").ask_to_run_as("first", "make").ask_to_run_as("second", "make install");
    is_told(&home, &["a permission"]);
    agent.hook(
        "PostToolUse",
        json!({"tool_name": "Bash", "tool_use_id": "first", "tool_input": {"command": "make"}}),
    );
    is_told(&home, &["a permission", "a permission"]);
    wait_until("it is about the second", || {
        home.read("alerts.jsonl").lines().last().unwrap().contains("make install")
    });
}

#[test]
fn a_killed_session_with_no_hooks_has_died_and_one_that_quit_has_not() {
    let home = Sandbox::unwatched();
    let _watcher = watching(&home);
    let [mut killed, mut quit] = ["killed", "quit"].map(|id| home.claude(id, id));
    for agent in [&killed, &quit] {
        agent.register("busy", json!({})).becomes("working");
        agent.log(json!({"type": "user", "message": {"role": "user", "content": "go"}}));
        wait_until("it has a title", || agent.row()["title"] == "go");
    }
    std::fs::remove_file(quit.registry_file()).unwrap();
    assert_eq!(quit.becomes("ended")["died"], false);
    [&mut killed, &mut quit].iter_mut().for_each(|agent| agent.process.kill());
    assert_eq!(killed.becomes("ended")["died"], true);
}
