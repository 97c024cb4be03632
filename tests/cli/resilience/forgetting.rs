//! The board forgets nothing that needs the user.

use std::os::unix::fs::chown;
use std::os::unix::process::CommandExt;

use serde_json::{Value, json};

use crate::harness::{BURGEE, Sandbox, wait_for};

#[test]
fn what_a_crash_took_outlasts_any_number_of_orderly_ends() {
    let sandbox = Sandbox::new();
    let fleet: Vec<_> = (0..54).map(|number| sandbox.claude(&format!("lost{number}"), "shop")).collect();
    fleet.iter().for_each(|agent| _ = agent.prompt("go"));
    fleet[..2].iter().for_each(|agent| _ = agent.stop());
    sandbox.view();
    drop(fleet);
    wait_for("they have died", || sandbox.view()["counts"]["died"].take(), |died| died == 52);
    let mut other = sandbox.claude("other", "api");
    for number in 0..52 {
        other.id = format!("other{number}");
        other.prompt("go").hook("SessionEnd", json!({"reason": "clear"}));
    }
    let ids =
        |view: Value, start: &str| view["sessions"].to_string().matches(&format!("\"id\":\"{start}")).count();
    assert_eq!([ids(sandbox.view(), "lost"), ids(sandbox.view(), "other")], [54, 50]);
}

#[test]
#[ignore = "needs root"]
fn what_root_writes_in_a_users_home_is_the_users() {
    const USER: u32 = 61234;
    let sandbox = Sandbox::unwatched();
    chown(sandbox.home(), Some(USER), Some(USER)).unwrap();
    // The build directory may be closed to other users.
    assert!(sandbox.program("cp").args([BURGEE, "burgee"]).status().unwrap().success());
    let as_root = |args: &[&str]| {
        let mut sudo = sandbox.program(sandbox.path("burgee"));
        sudo.args(args).env("SUDO_UID", USER.to_string()).env("BURGEE_AUTOSTART", "1");
        assert!(sudo.status().unwrap().success());
    };
    sandbox.run(&["report", "deploy", "question"]);
    sandbox.run(&["config", "set", "widget.private", "true"]);
    sandbox.run(&["folder", "add", "Work"]);
    sandbox.view();
    as_root(&["report", "build", "working"]);
    wait_for("a watcher runs", || sandbox.files_with("build"), |found| found.contains("journal"));
    let roots = sandbox.program("find").args([".local", ".config", "-uid", "0"]).output().unwrap().stdout;
    assert_eq!(String::from_utf8(roots).unwrap(), "");

    let as_user = |args: &[&str]| {
        sandbox.program(sandbox.path("burgee")).args(args).uid(USER).gid(USER).output().unwrap()
    };
    let view: Value = serde_json::from_slice(&as_user(&["status", "--json"]).stdout).unwrap();
    assert_eq!(
        json!([view["counts"]["question"], view["counts"]["working"], view["problems"]]),
        json!([1, 1, []])
    );
    assert_eq!(as_user(&["watch", "--stop"]).stdout, b"The watcher has stopped.\n");
}
