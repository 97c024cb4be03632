//! The watcher's life, and what wakes it. Tests read its stored state, since any command would refresh too.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::{Value, json};

use super::typed;
use crate::harness::{BURGEE, Running, Sandbox, wait_for, wait_until};

pub fn stored(sandbox: &Sandbox, id: &str) -> Value {
    let state: Value =
        serde_json::from_str(&sandbox.read(".local/state/burgee/state.json")).unwrap_or_default();
    let sessions = state["data"]["board"]["sessions"].as_array().cloned().unwrap_or_default();
    sessions.into_iter().find(|session| session["key"]["id"] == id).unwrap_or_default()
}

#[track_caller]
pub fn watcher_sees(sandbox: &Sandbox, id: &str, state: &str) {
    wait_for(
        &format!("the watcher stores {state}"),
        || stored(sandbox, id),
        |session| session["state"] == state,
    );
}

fn watcher_pid(sandbox: &Sandbox) -> Option<u64> {
    serde_json::from_str::<Value>(&sandbox.read(".local/state/burgee/watcher.lock")).ok()?["process"]["pid"]
        .as_u64()
}

#[test]
fn it_wakes_for_a_first_registry_a_transcript_a_hook_and_an_exit() {
    let sandbox = Sandbox::unwatched();
    let _watcher = sandbox.watch();
    let mut agent = sandbox.claude("a", "shop");
    agent.register("idle", json!({}));
    watcher_sees(&sandbox, "a", "idle");
    agent.log(typed("go"));
    watcher_sees(&sandbox, "a", "working");
    agent.ask_to_run("ls");
    watcher_sees(&sandbox, "a", "permission");
    agent.process.kill();
    watcher_sees(&sandbox, "a", "ended");
}

#[test]
fn there_is_one_and_it_stops_when_told() {
    let sandbox = Sandbox::unwatched();
    let mut watcher = sandbox.watch();
    assert!(sandbox.run(&["watch"]).contains("running already"));
    assert!(sandbox.run(&["watch", "--stop"]).contains("has stopped"));
    assert!(watcher.0.wait().unwrap().success());
    assert!(sandbox.run(&["watch", "--stop"]).contains("No watcher"));
}

#[test]
#[cfg(target_os = "linux")]
fn a_hook_starts_it_detached_and_without_the_agents_secrets() {
    let sandbox = Sandbox::unwatched();
    let agent =
        sandbox.claude("a", "shop").with("BURGEE_AUTOSTART", "1").with("ANTHROPIC_API_KEY", "plain-words");
    agent.prompt("go");
    watcher_sees(&sandbox, "a", "working");
    let pid = watcher_pid(&sandbox).unwrap();
    let environment = fs::read_to_string(format!("/proc/{pid}/environ")).unwrap();
    assert!(environment.contains("HOME=") && !environment.contains("plain-words"));
    let stat = fs::read_to_string(format!("/proc/{pid}/stat")).unwrap();
    assert_eq!(stat.split(' ').nth(5).unwrap(), pid.to_string(), "it leads its own session");
}

#[test]
#[cfg(target_os = "linux")]
fn with_no_sessions_it_sleeps_with_no_timer() {
    let sandbox = Sandbox::unwatched();
    let watcher = sandbox.watch();
    let switches = || {
        let threads = fs::read_dir(format!("/proc/{}/task", watcher.pid())).unwrap();
        let statuses =
            threads.filter_map(|thread| fs::read_to_string(thread.unwrap().path().join("status")).ok());
        statuses
            .flat_map(|status| {
                status.lines().filter(|line| line.contains("ctxt")).map(String::from).collect::<Vec<_>>()
            })
            .collect::<Vec<_>>()
    };
    wait_until("it goes two seconds without waking", || {
        let before = switches();
        std::thread::sleep(std::time::Duration::from_secs(2));
        before == switches()
    });
}

#[test]
fn a_newer_binary_replaces_it_and_an_older_one_does_not() {
    let sandbox = Sandbox::unwatched();
    assert!(sandbox.program("cp").args([BURGEE, "old"]).status().unwrap().success());
    assert!(sandbox.program("touch").args(["-t", "200101010000", "old"]).status().unwrap().success());
    let old = || {
        let mut command = sandbox.program(sandbox.path("old"));
        command.arg("watch");
        command
    };
    let mut first = sandbox.watch_with(old());
    sandbox.claude("a", "shop").with("BURGEE_AUTOSTART", "1").prompt("go");
    wait_until("the old one exits", || first.0.try_wait().unwrap().is_some());
    let newer = wait_for(
        "the new one runs",
        || watcher_pid(&sandbox),
        |pid| pid.is_some_and(|pid| pid != u64::from(first.pid())),
    );
    assert!(old().output().unwrap().status.success());
    assert_eq!(watcher_pid(&sandbox), newer);
}

#[test]
fn follow_prints_each_change_and_ends_quietly_on_a_closed_pipe() {
    let sandbox = Sandbox::new();
    let mut follower =
        Running::start(sandbox.burgee(&["status", "--json", "--follow"]).stdout(Stdio::piped()));
    let lines = BufReader::new(follower.0.stdout.take().unwrap()).lines();
    let mut views = lines.map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
    assert_eq!(views.next().unwrap()["counts"]["total"], 0);
    let agent = sandbox.claude("a", "shop");
    agent.ask_to_run("ls");
    assert!(views.any(|view| view["counts"]["permission"] == 1));
    drop(views);
    let ended = wait_for(
        "it exits",
        || (agent.prompt("go").stop(), follower.0.try_wait().unwrap()).1,
        Option::is_some,
    );
    assert!(ended.unwrap().success());
}

#[test]
fn swiftbar_is_refreshed_on_a_change_of_state_and_only_while_it_runs() {
    let sandbox = Sandbox::unwatched();
    fs::create_dir(sandbox.path("Library")).unwrap();
    sandbox.script(
        "pgrep",
        r#"[ "$*" = "-x SwiftBar" ] && [ -e "$HOME/running" ] || { echo >>"$HOME/asked"; exit 1; }"#,
    );
    sandbox.script("open", r#"echo "$*" >>"$HOME/opened""#);
    let _watcher = sandbox.watch();
    wait_until("it asks", || sandbox.path("asked").exists());
    assert_eq!(sandbox.read("opened"), "");
    sandbox.write("running", "");
    let agent = sandbox.claude("a", "shop");
    agent.prompt("go");
    wait_until("it refreshes", || {
        sandbox.read("opened").starts_with("-g swiftbar://refreshplugin?name=burgee\n")
    });
}

#[test]
#[ignore = "needs git"]
fn git_changes_are_cached_without_running_what_the_repository_names() {
    let sandbox = Sandbox::unwatched();
    let agent = sandbox.claude("a", "shop");
    let trap = sandbox.script("trap", r#"touch "$HOME/ran"; cat"#);
    let set_up = format!(
        "cd src/shop && git init -q -b main && git config user.email a@example.com && git config user.name A &&
         echo '* filter=x' >.gitattributes && echo 1 >file && git add . && git commit -qm one && git branch base &&
         git commit -q --allow-empty -m two && git branch -q -u base && echo 22 >file &&
         git config core.fsmonitor {0} && git config filter.x.clean {0}",
        trap.display()
    );
    assert!(sandbox.program("sh").args(["-c", &set_up]).status().unwrap().success());
    let _watcher = sandbox.watch();
    agent.prompt("go");
    wait_for(
        "git is read",
        || agent.row(),
        |row| row["git"] == json!({"dirty": true, "ahead": 1, "behind": 0}),
    );
    sandbox.write("src/shop/file", "1\n");
    agent.stop();
    wait_for("it is read again", || agent.row(), |row| row["git"]["dirty"] == false);
    assert!(!sandbox.path("ran").exists());
}
