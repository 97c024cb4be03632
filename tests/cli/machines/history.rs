use serde_json::json;

use super::{cut, entry, is_online, lists, restore, rows};
use crate::harness::{Sandbox, wait_until};
use crate::resilience::exactly_once::{is_logged, reply};

#[test]
fn each_turn_on_another_machine_is_logged_once_across_a_reconnect() {
    let (near, far) = (Sandbox::unwatched(), Sandbox::unwatched());
    near.config(&entry(&near, "box", &far));
    let _watchers = (crate::alerts::watching(&far), near.watch());
    is_online(&near);
    let agent = far.claude("a", "shop");
    agent.prompt("one").register("busy", json!({}));
    lists(&near, &["box:shop working"]);
    reply(&agent, "One.");
    reply(agent.prompt("two"), "Two.");
    agent.register("idle", json!({}));
    let story = ["working", "done: One.", "working", "done: Two."];
    is_logged(&near, "a", &story);

    cut(&near, &far);
    restore(&near, &far);
    agent.prompt("three").ask_to_run("make");
    is_logged(&near, "a", &[&story[..], &["working", "permission"]].concat());
}

#[test]
fn a_machine_with_too_many_rows_sends_the_most_urgent() {
    let (near, far) = (Sandbox::unwatched(), Sandbox::unwatched());
    near.config(&entry(&near, "box", &far));
    far.run(&["report", "job0", "working"]);
    let record = std::fs::read_dir(far.state("spool")).unwrap().next().unwrap().unwrap().path();
    let record = std::fs::read_to_string(record).unwrap();
    for number in 1..500 {
        far.write(
            &format!(".local/state/burgee/spool/{number}.json"),
            record.replace("job0", &format!("job{number}")),
        );
    }
    let _watchers = (far.watch(), near.watch());
    wait_until("500 are listed", || rows(&near).len() == 500);
    let agent = far.claude("a", "shop");
    agent.prompt("go").ask_to_run("make");
    wait_until("the prompt is listed", || near.view()["counts"]["permission"] == 1);
    assert!(near.view()["problems"].to_string().contains("some sessions of box are not shown"));
    far.run(&["report", "job0", "ended"]);
    wait_until("all fit again", || near.view()["problems"] == json!([]) && rows(&near).len() == 500);
}
