use std::process::Stdio;

use super::*;
use crate::alerts::answers::Hook;
use crate::harness::Running;

fn request(near: &Sandbox) -> String {
    let offered = wait_for("a request is offered", || near.row("a")["request"].take(), Value::is_object);
    offered["id"].as_str().unwrap().into()
}

#[test]
fn answers_need_the_opt_in_on_both_machines() {
    let (near, far) = (Sandbox::unwatched(), Sandbox::unwatched());
    let machine = entry(&near, "box", &far);
    near.config(&machine);
    far.config(ANSWERS);
    let (_watchers, agent) = ([near.watch(), far.watch()], far.claude("a", "shop"));
    let hook = Hook::bash(&agent, "cargo test");
    let id = request(&far);
    assert_eq!(lists(&near, &["box:shop permission"])[0]["request"], Value::Null);
    assert!(near.fail(&["allow", &id]).contains("answering is off"));

    near.config(&format!("{ANSWERS}{machine}"));
    assert_eq!(request(&near), id);
    assert_eq!(near.row("a")["request"]["input"], json!(["Bash", "command: cargo test"]));
    far.config("");
    near.fail(&["allow", &id]);
    far.config(ANSWERS);
    assert_eq!(near.run(&["allow", &request(&near)[..8]]), "Allowed: $ cargo test\n");
    assert!(hook.output().contains(r#""behavior":"allow""#));
    lists(&near, &["box:shop working"]);

    agent.finish_running("cargo test");
    let hook = Hook::bash(&agent, "rm -r src");
    assert_eq!(near.run(&["deny", &request(&near)]), "Denied: $ rm -r src\n");
    assert!(hook.output().contains(r#""behavior":"deny""#));
}

#[test]
fn wait_seen_and_close_reach_the_other_machine_and_never_its_twin_here() {
    let (near, far) = (Sandbox::unwatched(), Sandbox::unwatched());
    near.config(&entry(&near, "box", &far));
    let (mut here, mut there) = (near.claude("a", "shop"), far.claude("a", "shop"));
    here.prompt("go").stop();
    there.prompt("go");
    let _watcher = near.watch();
    lists(&near, &["box:shop working", "shop done"]);
    assert_eq!(
        near.burgee(&["wait", "box:shop", "--timeout", "0.2"]).output().unwrap().status.code(),
        Some(124)
    );
    let mut wait = Running::start(near.burgee(&["wait", "box:shop"]).stdout(Stdio::null()));
    std::thread::sleep(std::time::Duration::from_secs(1));
    there.stop();
    assert!(wait_for("the wait ends", || wait.0.try_wait().unwrap(), Option::is_some).unwrap().success());

    near.run(&["session", "seen", "box:shop"]);
    lists(&near, &["shop done", "box:shop idle"]);
    there.prompt("again").stop();
    lists(&near, &["box:shop done", "shop done"]);
    near.run(&["session", "seen", "--all"]);
    there.becomes("idle");
    here.becomes("idle");

    assert!(near.fail(&["jump", "box:shop"]).contains("on box: cannot go to a: it is not in tmux"));
    near.run(&["session", "close", "box:shop"]);
    lists(&near, &["shop idle"]);
    assert!(there.process.0.try_wait().unwrap().is_some() && here.process.0.try_wait().unwrap().is_none());
}

#[test]
fn folders_names_and_silences_are_kept_here_for_each_machines_row() {
    let (near, far) = (Sandbox::unwatched(), Sandbox::unwatched());
    near.config(&entry(&near, "box", &far));
    let (here, there) = (near.claude("a", "blog"), far.claude("a", "shop"));
    here.prompt("go");
    there.ask_to_run("make");
    let _watcher = near.watch();
    lists(&near, &["box:shop permission", "blog working"]);
    for command in [
        "folder put box:shop Work",
        "session rename box:shop Mine",
        "alerts snooze box:shop",
        "session pin shop",
    ] {
        near.run(&command.split(' ').collect::<Vec<_>>());
    }
    let marks = |row: &Value| json!([row["folder"]["name"], row["renamed"], row["snoozed"], row["pinned"]]);
    let seen: Vec<_> = rows(&near).iter().map(marks).collect();
    assert_eq!(seen, [json!(["Work", true, true, true]), json!([null, false, false, false])]);
    assert_eq!(marks(&there.row()), seen[1]);
    near.run(&["session", "hide", "box:shop"]);
    lists(&near, &["blog working"]);
    near.run(&["session", "unhide"]);
    lists(&near, &["box:shop permission", "blog working"]);
}

#[test]
#[ignore = "needs tmux"]
fn a_jump_opens_one_terminal_and_then_goes_back_to_it() {
    let (near, far) = (Sandbox::unwatched(), Sandbox::unwatched());
    near.config(&entry(&near, "box", &far));
    let (ours, theirs) = (near.tmux("near"), far.tmux("far"));
    theirs.run(&["new-window", "-d", "sh", ";", "new-window", "-d", "sh"]);
    let agents = [("a", "shop", "%1"), ("b", "blog", "%2")]
        .map(|(id, project, pane)| far.claude(id, project).in_pane(&theirs, pane));
    agents[0].ask_to_run("make");
    agents[1].prompt("go");
    let (_screen, _watcher) = (ours.attach(), near.watch());
    lists(&near, &["box:shop permission", "box:blog working"]);
    let run = |args: &[&str]| {
        let output = near.burgee(args).env("TMUX", ours.variable()).env("TMUX_PANE", "%0").output().unwrap();
        assert!(output.status.success() && output.stdout.is_empty(), "{output:?}");
    };
    let shown = || [&ours, &theirs].map(|tmux| tmux.run(&["list-clients", "-F", "#{pane_id}"]));

    run(&["jump"]);
    wait_for("a new window shows it", shown, |panes| panes == &["%1", "%1"]);
    ours.run(&["select-window", "-t", "%0"]);
    run(&["jump", "box:blog"]);
    assert_eq!(shown(), ["%1", "%2"]);

    far.write(".local/bin/.keep", "");
    let agent = far.script("claude", "echo \"$PWD $*\" >> \"$HOME/started\"; exec cat");
    std::fs::rename(agent, far.path(".local/bin/claude")).unwrap();
    agents[1].hook("SessionEnd", json!({}));
    lists(&near, &["box:shop permission"]);
    run(&["resume", "box:blog"]);
    wait_for("it is resumed", || far.read("started"), |started| started.ends_with("src/blog --resume b\n"));
    run(&["new", "box:shop", "--folder", "Work"]);
    let started =
        wait_for("one is started", || far.read("started"), |it| it.contains("src/shop --session-id "));
    assert_eq!(shown(), ["%1", "%4"]);
    let id = started.split_whitespace().last().unwrap();
    let new = far.claude(id, "shop");
    new.prompt("go");
    wait_for("it is filed", || near.row(id), |row| row["folder"]["name"] == "Work");
}
