//! The watcher's child processes, and what it leaves behind when it is killed.

use rustix::process::{Pid, test_kill_process};
use serde_json::{Value, json};

use crate::harness::{Sandbox, wait_for, wait_until};

fn has_ended(pid: &str) -> bool {
    // An orphan stays a zombie where nothing reaps it.
    test_kill_process(Pid::from_raw(pid.parse().unwrap()).unwrap()).is_err()
        || std::fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|stat| stat.contains(") Z "))
}

#[test]
fn every_child_and_its_own_children_end_with_the_watcher() {
    for is_killed in [false, true] {
        let home = Sandbox::unwatched();
        home.script("linger", "sleep 600 & echo $$ $! >> \"$HOME/pids\"; wait");
        home.config(
            "[alerts]\ncommand = ['linger']\n[[values]]\nname = 'v'\ncommand = 'linger'\n\
             [[outputs]]\ntemplate = 'tmux'\ncommand = ['linger']\n[[machines]]\nname = 'box'\ncommand = ['linger']",
        );
        let mut watcher = crate::alerts::watching(&home);
        let agent = home.claude("a", "shop");
        agent.prompt("go").ask_to_run("make");
        wait_until("all four run", || home.read("pids").lines().count() >= 4);
        match is_killed {
            true => watcher.kill(),
            false => _ = home.run(&["watch", "--stop"]),
        }
        let pids = home.read("pids");
        wait_until("all have ended", || pids.split_whitespace().all(has_ended));
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_value_that_floods_standard_error_fills_no_file_and_is_quoted_briefly() {
    let home = Sandbox::unwatched();
    let flood =
        "echo cannot connect >&2; head -c 30000000 /dev/zero >&2; ls -lL /proc/$$/fd/2 > kind; exit 1";
    home.config(&format!("[[values]]\nname = 'noisy'\ncommand = '{flood}'"));
    let _watcher = home.watch();
    let agent = home.claude("a", "shop");
    agent.prompt("go");
    let problem = wait_for("it fails", || home.view()["problems"][0]["message"].clone(), Value::is_string);
    assert!(problem.as_str().unwrap().contains("failed: cannot connect"), "{problem}");
    assert!(home.read("kind").starts_with('p'), "{}", home.read("kind"));
}

#[test]
#[ignore = "needs tmux"]
fn a_killed_watcher_leaves_no_counts_or_marks_behind() {
    let home = Sandbox::unwatched();
    home.config("[[outputs]]\ntemplate = 'widget'\nfile = '~/bar.json'");
    let tmux = home.tmux("a");
    let mut watcher = home.watch();
    let agent = home.claude("a", "shop").in_pane(&tmux, "%0");
    let shown = || tmux.run(&["display", "-p", "-t", "%0", "#{@burgee}|#{@burgee_window}#{@burgee_pane}"]);
    let total = |file: &str| {
        serde_json::from_str::<Value>(&home.read(file)).unwrap_or_default()["counts"]["total"].take()
    };
    agent.prompt("go");
    wait_for("it shows", shown, |shown| shown.contains("● 1") && shown.contains("working"));

    watcher.kill();
    let left = wait_for("the counts go", shown, |shown| !shown.contains('●') && shown.trim().ends_with('|'));
    assert!(left.contains("watcher was killed"), "{left}");
    wait_until("the files follow", || {
        [total("bar.json"), total(".local/state/burgee/widget/feed.json")] == [0, 0]
    });

    let _watcher = home.watch();
    wait_for("the next watcher takes over", shown, |shown| {
        shown.contains("● 1") && !shown.contains("killed")
    });
}

#[test]
#[ignore = "needs tmux"]
fn the_window_of_a_session_that_died_is_marked_until_that_is_seen() {
    let home = Sandbox::unwatched();
    let tmux = home.tmux("a");
    let _watcher = home.watch();
    let mut agent = home.claude("a", "shop").in_pane(&tmux, "%0");
    let mark = || tmux.run(&["show", "-wqv", "-t", "%0", "@burgee_window"]);
    agent.prompt("go").register("busy", json!({}));
    wait_for("it works", mark, |mark| mark.contains('●'));
    agent.process.kill();
    wait_for("it has died", mark, |mark| mark.contains('✕'));
    home.run(&["session", "seen", "a"]);
    wait_for("the mark goes", mark, |mark| mark.trim().is_empty());
}
