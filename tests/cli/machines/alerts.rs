use super::*;
use crate::alerts::away::Phone;
use crate::alerts::{is_told, told, watching};
use crate::harness::wait_until;

fn config(phone: Option<&Phone>) -> String {
    let push = phone.map(|phone| phone.config("when = 'always'\n")).unwrap_or_default();
    format!("[alerts]\ndesktop = false\nsound = false\ncommand = ['sh', '-c', 'cat >> alerts.jsonl']\n{push}")
}

/// Waits until a watcher has decided on a wait, and then a little for the delivery that must not come.
fn has_decided(home: &Sandbox, reference: &str) {
    let waits = || serde_json::from_str(&home.read(".local/state/burgee/told.json")).unwrap_or(Value::Null);
    wait_for("it has decided", waits, |told| told["data"]["waits"][reference]["stage"]["known"].is_number());
    std::thread::sleep(std::time::Duration::from_millis(500));
}

#[test]
fn one_wait_raises_one_alert_and_one_push_whatever_the_link_does() {
    let (near, far, phone) = (Sandbox::unwatched(), Sandbox::unwatched(), Phone::new("topic", &[]));
    near.config(&(config(Some(&phone)) + &entry(&near, "box", &far)));
    far.config(&config(Some(&phone)));
    let (watcher, _far_watcher) = (watching(&near), watching(&far));
    is_online(&near);
    let (first, second) = (far.claude("a", "shop"), far.claude("b", "blog"));
    first.ask_to_run("make");
    is_told(&near, &["a permission"]);
    assert!(phone.gets(1)[0].contains("box:shop"));
    has_decided(&far, "claude/a");

    cut(&near, &far);
    // Its wait must begin in a later second than the last receipt.
    std::thread::sleep(std::time::Duration::from_secs(1));
    second.ask_to_run("make");
    assert!(!phone.gets(2)[1].contains("box:"));
    restore(&near, &far);
    is_told(&near, &["a permission", "b permission"]);

    drop(watcher);
    let _watcher = watching(&near);
    lists(&near, &["box:shop permission", "box:blog permission"]);
    let last = far.claude("c", "api");
    last.ask_to_run("make");
    is_told(&near, &["a permission", "b permission", "c permission"]);
    has_decided(&far, "claude/c");
    assert_eq!((phone.gets(3).len(), told(&far)), (3, Vec::new()));
}

#[test]
fn a_machine_pushes_for_a_follower_that_cannot_and_alerts_again_once_removed() {
    let (near, far, phone) = (Sandbox::unwatched(), Sandbox::unwatched(), Phone::new("topic", &[]));
    near.config(&(config(None) + &entry(&near, "box", &far)));
    far.config(&config(Some(&phone)));
    let _watchers = [watching(&near), watching(&far)];
    is_online(&near);
    let (first, second) = (far.claude("a", "shop"), far.claude("b", "blog"));
    first.ask_to_run("make");
    is_told(&near, &["a permission"]);
    phone.gets(1);
    near.run(&["machine", "remove", "box"]);
    wait_until("it is told so", || !far.read(".local/state/burgee/listeners.json").contains("heard_at"));
    second.ask_to_run("make");
    is_told(&far, &["b permission"]);
    assert_eq!(json!([near.view()["machines"], near.view()["sessions"]]), json!([[], []]));
}

#[test]
fn two_that_list_each_other_each_tell_of_their_own() {
    let (left, right) = (Sandbox::unwatched(), Sandbox::unwatched());
    left.config(&(config(None) + &entry(&left, "right", &right)));
    right.config(&(config(None) + &entry(&right, "left", &left)));
    let _watchers = [watching(&left), watching(&right)];
    [&left, &right].into_iter().for_each(is_online);
    let agent = right.claude("a", "shop");
    agent.ask_to_run("make");
    is_told(&right, &["a permission"]);
    has_decided(&left, "claude/a@right");
    assert_eq!(told(&left), [""; 0]);
}

#[test]
fn a_step_of_the_other_clock_repeats_no_alert() {
    let near = Sandbox::unwatched();
    let (puppet, _watcher) = (Puppet::new(&near, 0, &config(None)), watching(&near));
    puppet.send(json!({"rows": [puppet.row("a", "permission", json!({}))]}));
    is_told(&near, &["a permission"]);
    let puppet = Puppet { ahead: -3600, ..puppet };
    puppet.send(json!({"rows": [puppet.row("b", "question", json!({}))]}));
    is_told(&near, &["a permission", "b question"]);
}

#[test]
#[ignore = "needs tmux"]
fn a_prompt_in_view_on_the_other_machine_does_not_alert() {
    let (near, far) = (Sandbox::unwatched(), Sandbox::unwatched());
    near.config(&(config(None) + &entry(&near, "box", &far)));
    let tmux = far.tmux("t");
    let (_terminal, _watcher) = (crate::alerts::away::sit_down(&far, &tmux), watching(&near));
    is_online(&near);
    let (seen, unseen) = (far.claude("a", "shop").in_pane(&tmux, "%0"), far.claude("b", "blog"));
    seen.ask_to_run("make");
    has_decided(&near, "claude/a@box");
    unseen.ask_to_run("make");
    is_told(&near, &["b permission"]);
}
