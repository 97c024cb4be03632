//! The machine misbehaves.

use std::fs;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::{Value, json};

use super::watcher::{stored, watcher_sees};
use crate::harness::{BURGEE, Running, Sandbox, now_millis, wait_until};

const STATE: &str = ".local/state/burgee/state.json";

fn problems(sandbox: &Sandbox) -> String {
    sandbox.view()["problems"].to_string()
}

fn signal(sandbox: &Sandbox, process: &Running, name: &str) {
    assert!(
        sandbox
            .program("sh")
            .args(["-c", &format!("kill -{name} {}", process.pid())])
            .status()
            .unwrap()
            .success()
    );
}

fn edit_state(sandbox: &Sandbox, edit: impl FnOnce(&mut Value)) {
    let mut state: Value = serde_json::from_str(&sandbox.read(STATE)).unwrap();
    edit(&mut state["data"]["board"]["sessions"][0]);
    sandbox.write(STATE, state.to_string());
}

#[test]
fn killing_the_watcher_under_load_loses_and_repeats_nothing() {
    let sandbox = Sandbox::unwatched();
    let agent = sandbox.claude("a", "shop");
    let stop = json!({"session_crons": [{"schedule": "* * * * *", "recurring": true, "prompt": "tick"}]});
    agent.prompt("/loop tick").hook("Stop", stop.clone());
    let finished = AtomicBool::new(false);
    std::thread::scope(|scope| {
        scope.spawn(|| {
            let mut seed: u64 = 7;
            while !finished.load(Ordering::Relaxed) {
                seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
                let _killed = Running::start(&mut sandbox.burgee(&["watch"]));
                std::thread::sleep(std::time::Duration::from_micros((seed >> 33) % 60_000));
            }
        });
        (0..150).for_each(|_| _ = agent.prompt("tick").hook("Stop", stop.clone()));
        finished.store(true, Ordering::Relaxed);
    });
    assert_eq!(agent.row()["loop"]["cycle"], 151);
    assert_eq!(problems(&sandbox), "[]");
}

#[test]
fn the_watcher_carries_on_when_its_folder_is_deleted() {
    let sandbox = Sandbox::unwatched();
    let _watcher = sandbox.watch();
    let agent = sandbox.claude("a", "shop");
    agent.prompt("Fix it");
    watcher_sees(&sandbox, "a", "working");
    // The watcher can begin to rebuild the folder before it is empty.
    _ = fs::remove_dir_all(sandbox.state(""));
    agent.ask_to_run("ls");
    watcher_sees(&sandbox, "a", "permission");
    assert_eq!(agent.row()["title"], "Fix it");
    assert!(sandbox.run(&["watch", "--stop"]).contains("has stopped"));
}

#[test]
fn the_watcher_exits_when_the_whole_home_is_gone() {
    let sandbox = Sandbox::unwatched();
    let home = sandbox.path("other");
    fs::create_dir(&home).unwrap();
    let mut watcher = Running::start(sandbox.burgee(&["watch"]).env("HOME", &home));
    wait_until("it has started", || home.join(".local/state/burgee/widget/feed.json").exists());
    wait_until("it exits", || {
        _ = fs::remove_dir_all(&home);
        watcher.0.try_wait().unwrap().is_some()
    });
}

#[test]
fn a_corrupt_or_newer_state_is_set_aside_reported_and_rebuilt() {
    for (contents, why) in [("{\"version\":1,\"da", "corrupt"), ("{\"version\":99,\"data\":[]}", "newer")] {
        let sandbox = Sandbox::unwatched();
        let agent = sandbox.claude("a", "shop");
        sandbox.write(STATE, contents);
        assert_eq!(agent.register("waiting", json!({})).row()["state"], "permission");
        assert!(problems(&sandbox).contains(&format!("set-aside/state.json.{why}")));
        let kept = fs::read_dir(sandbox.state("set-aside")).unwrap().next().unwrap().unwrap();
        assert_eq!(fs::read_to_string(kept.path()).unwrap(), contents);
    }
}

#[test]
fn with_a_full_disk_the_truth_is_shown_and_no_event_is_lost() {
    let sandbox = Sandbox::unwatched();
    let agent = sandbox.claude("a", "shop");
    agent.prompt("go").row();
    agent.ask_to_run("ls");
    let before = sandbox.read(STATE);
    let full = format!("trap '' XFSZ; ulimit -f 0; exec '{BURGEE}' status --json");
    let output = sandbox.program("sh").args(["-c", &full]).output().unwrap();
    let view: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(view["counts"]["permission"], 1);
    assert!(view["problems"].to_string().contains("cannot write"));
    assert_eq!(sandbox.read(STATE), before);
    assert_eq!((&agent.row()["state"], problems(&sandbox).as_str()), (&json!("permission"), "[]"));
}

#[test]
fn nothing_is_missed_when_file_events_overflow_during_a_sleep() {
    let sandbox = Sandbox::unwatched();
    let watcher = sandbox.watch();
    let agent = sandbox.claude("a", "shop");
    agent.prompt("go");
    watcher_sees(&sandbox, "a", "working");
    signal(&sandbox, &watcher, "STOP");
    // Linux queues 16,384 events.
    for _ in 0..10_000 {
        fs::write(sandbox.state("spool/noise.part"), "")
            .and_then(|()| fs::remove_file(sandbox.state("spool/noise.part")))
            .unwrap();
    }
    agent.ask_to_run("ls");
    signal(&sandbox, &watcher, "CONT");
    watcher_sees(&sandbox, "a", "permission");
}

#[test]
fn events_still_count_after_the_clock_is_set_back() {
    let sandbox = Sandbox::unwatched();
    let agent = sandbox.claude("a", "shop");
    agent.prompt("go").row();
    let future = now_millis() + 86_400_000;
    edit_state(&sandbox, |session| {
        for time in ["/since", "/active_at", "/evidence/turn_at", "/evidence/clock", "/evidence/hooked_at"] {
            *session.pointer_mut(time).unwrap() = future.into();
        }
    });
    let row = agent.stop().row();
    assert_eq!(row["state"], "done");
    assert!(row["since"].as_i64().unwrap() <= now_millis() / 1000);
}

#[test]
fn silence_alone_never_changes_a_state() {
    let sandbox = Sandbox::unwatched();
    let agent = sandbox.claude("a", "shop");
    agent.ask_to_run("ls").row();
    edit_state(&sandbox, |session| {
        for time in ["/since", "/active_at", "/evidence/turn_at", "/evidence/clock", "/asks/0/at"] {
            *session.pointer_mut(time).unwrap() = (now_millis() - 7 * 86_400_000).into();
        }
    });
    assert_eq!(agent.row()["state"], "permission");
}

#[test]
fn a_reused_pid_is_not_the_session_and_a_later_hook_revives_the_row() {
    let sandbox = Sandbox::unwatched();
    let agent = sandbox.claude("a", "shop");
    agent.prompt("go").row();
    edit_state(&sandbox, |session| session["facts"]["process"]["started"] = 1.into());
    assert_eq!(agent.row()["state"], "ended");
    assert_eq!(agent.ask_to_run("ls").row()["state"], "permission");
}

#[test]
fn a_damaged_spool_record_is_dropped_and_the_rest_count() {
    let sandbox = Sandbox::unwatched();
    sandbox.write(".local/state/burgee/spool/0-damaged.json", "{\"version\":1,\"data\":[{");
    assert_eq!(sandbox.claude("a", "shop").prompt("go").row()["state"], "working");
    assert_eq!(fs::read_dir(sandbox.state("spool")).unwrap().count(), 0);
    assert_eq!(stored(&sandbox, "a")["state"], "working");
}

#[test]
fn the_log_is_bounded_and_redacted() {
    let sandbox = Sandbox::new();
    // The error names this directory.
    let home = "ghp_Zq9Zq9Zq9Zq9Zq9Zq9Zq9";
    sandbox.write(&format!("{home}/spool"), "in the way");
    sandbox.write(&format!("{home}/burgee.log"), "x".repeat(200_000));
    sandbox.claude("a", "shop").with("BURGEE_HOME", sandbox.path(home).display()).prompt("go");
    let log = sandbox.read(&format!("{home}/burgee.log"));
    assert!(log.len() < 500 && log.contains("cannot write to") && log.contains("/[redacted]"), "{log}");
    assert!(!log.contains("Zq9"), "{log}");
}

#[test]
fn a_status_line_killed_at_any_moment_leaves_the_state_whole() {
    let sandbox = Sandbox::new();
    let agent = sandbox.claude("a", "shop");
    agent.ask_to_run("ls");
    for number in 0..60 {
        let input = agent.payload(json!({"cost": {"total_cost_usd": number}}));
        let input = fs::File::open(sandbox.write("input", input.to_string())).unwrap();
        let _killed =
            Running::start(agent.burgee(&["statusline"]).stdin(input).stdout(std::process::Stdio::null()));
        std::thread::sleep(std::time::Duration::from_micros(number * 250));
    }
    assert_eq!((&agent.row()["state"], problems(&sandbox).as_str()), (&json!("permission"), "[]"));
}
