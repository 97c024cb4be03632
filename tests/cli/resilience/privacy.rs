//! The privacy settings reach every stored copy, with or without a watcher.

use std::fs;

use serde_json::json;

use crate::harness::{Agent, Sandbox, wait_for, wait_until};

const REPLY: &str = "nine million";
const OUTPUT: &str = "[[outputs]]\ntemplate = 'said'\nfile = '.local/state/burgee/said.txt'\n";

/// Leaves a reply in the state, the journal, the feed, an output, the spool and a damaged file, and no watcher.
fn leave_copies(sandbox: &Sandbox) -> Agent<'_> {
    sandbox.write(".config/burgee/templates/said.hbs", "{{#each sessions}}{{reply}}{{/each}}");
    sandbox.config(OUTPUT);
    let watcher = sandbox.watch();
    let agent = sandbox.claude("a", "shop");
    let reply = json!({"last_assistant_message": format!("We bid {REPLY}.")});
    agent.prompt("plan the takeover").hook("Stop", reply.clone());
    let places = ["state.json", "journal", "feed.json", "said.txt"];
    wait_for(
        "it is stored",
        || sandbox.files_with(REPLY),
        |found| places.iter().all(|it| found.contains(it)),
    );
    drop(watcher);
    sandbox.write(
        ".local/state/burgee/set-aside/state.json.corrupt-1",
        sandbox.read(".local/state/burgee/state.json"),
    );
    agent.hook("Stop", reply);
    assert!(sandbox.files_with(REPLY).contains("spool"));
    agent
}

#[test]
fn with_no_watcher_each_command_has_done_its_work_when_it_returns() {
    let sandbox = Sandbox::unwatched();
    let agent = leave_copies(&sandbox);
    sandbox.run(&["config", "set", "privacy.replies", "false"]);
    assert_eq!(sandbox.files_with(REPLY), "");
    assert!(sandbox.files_with("takeover").contains("feed.json"));
    sandbox.run(&["config", "set", "widget.private", "true"]);
    assert!(
        !sandbox.files_with("takeover").contains("feed.json")
            && sandbox.files_with("shop").contains("feed.json")
    );
    sandbox.run(&["config", "set", "history.days", "0"]);
    assert!(["journal", "timeline.json", "today.json"].iter().all(|name| !sandbox.state(name).exists()));
    assert_eq!(agent.row()["state"], "done");
}

#[test]
fn an_edit_by_hand_is_applied_by_the_next_command_or_watcher() {
    for has_watcher in [false, true] {
        let sandbox = Sandbox::unwatched();
        let _agent = leave_copies(&sandbox);
        sandbox.config(&format!("privacy.replies = false\n{OUTPUT}"));
        let _watcher = has_watcher.then(|| sandbox.watch());
        if !has_watcher {
            sandbox.run(&["folder"]);
        }
        wait_for("no file has it", || sandbox.files_with(REPLY), String::is_empty);
    }
}

#[test]
fn a_machine_that_shares_the_home_and_is_off_loses_its_copies_too() {
    let sandbox = Sandbox::unwatched();
    let _agent = leave_copies(&sandbox);
    fs::create_dir_all(sandbox.state("machines/1")).unwrap();
    for name in ["state.json", "journal", "widget", "spool"] {
        fs::rename(sandbox.state(name), sandbox.state("machines/1").join(name)).unwrap();
    }
    sandbox.run(&["config", "set", "privacy.replies", "false"]);
    assert_eq!(sandbox.files_with(REPLY), "");
}

#[test]
fn uninstall_leaves_no_copy_of_a_session_or_of_the_config() {
    let sandbox = Sandbox::unwatched();
    drop(leave_copies(&sandbox));
    sandbox.run(&["config", "set", "widget.private", "true"]);
    sandbox.run(&["uninstall", "--yes"]);
    _ = fs::remove_file(sandbox.state("said.txt"));
    wait_until("nothing is left", || fs::read_dir(sandbox.state("")).map_or(0, Iterator::count) == 0);
}

#[test]
fn the_feed_follows_each_change_of_privacy_however_it_falls_in_a_refresh() {
    let sandbox = Sandbox::new();
    let agent = sandbox.claude("a", "shop");
    agent.prompt("Plan the surprise");
    for private in [true, false].repeat(10) {
        agent.ask_to_run("ls");
        sandbox.run(&["config", "set", "widget.private", &private.to_string()]);
        let feed = || sandbox.read(".local/state/burgee/widget/feed.json");
        wait_for("the feed follows", feed, |feed| feed.contains("surprise") != private);
    }
}
