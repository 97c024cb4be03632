use serde_json::json;

use super::{finish, recorder, runs};
use crate::harness::Sandbox;

#[test]
fn close_asks_the_agent_to_end_and_leaves_the_others() {
    use std::os::unix::process::ExitStatusExt;
    let sandbox = Sandbox::new();
    let [mut closing, staying] = ["a", "b"].map(|id| sandbox.claude(id, "shop"));
    [&closing, &staying].into_iter().for_each(finish);
    sandbox.run(&["close", "a"]);
    assert_eq!(closing.process.0.wait().unwrap().signal(), Some(libc::SIGTERM));
    assert_eq!((&closing.row()["state"], &staying.row()["state"]), (&json!("ended"), &json!("done")));
    assert!(sandbox.fail(&["close", "a"]).contains("ended already"));
}

#[test]
fn the_menu_offers_close_only_for_a_session_with_a_process_of_its_own() {
    let sandbox = Sandbox::unwatched();
    let agent = sandbox.claude("a", "shop");
    finish(&agent);
    let is_offered = || sandbox.run(&["render", "swiftbar"]).contains("param2=close");
    assert!(is_offered());
    let state = ".local/state/burgee/state.json";
    sandbox.write(state, sandbox.read(state).replace("\"shared_process\":false", "\"shared_process\":true"));
    assert!(!is_offered());
}

#[test]
fn close_never_signals_a_process_that_may_be_somebody_elses() {
    let cases = [
        ("\"started\":", "\"started\":1", "ended already"),
        ("\"started\":", "\"unknown\":", "cannot confirm"),
        ("\"shared_process\":false", "\"shared_process\":true", "other sessions share"),
    ];
    for (stored, changed, cause) in cases {
        let sandbox = Sandbox::unwatched();
        let mut agent = sandbox.claude("a", "shop");
        finish(&agent);
        let state = ".local/state/burgee/state.json";
        sandbox.write(state, sandbox.read(state).replace(stored, changed));
        assert!(sandbox.fail(&["close", "a"]).contains(cause), "{cause}");
        assert!(agent.process.0.try_wait().unwrap().is_none());
    }
}

#[test]
fn a_background_session_is_stopped_by_its_own_agent() {
    let sandbox = Sandbox::new();
    recorder(&sandbox, "claude", "");
    let mut agent = sandbox.claude("a", "shop");
    agent.prompt("go").register("busy", json!({"kind": "bg", "jobId": "0badf00d"}));
    sandbox.run(&["close", "a"]);
    assert_eq!(runs(&sandbox, "claude", 1), ["stop|0badf00d"]);
    assert!(agent.process.0.try_wait().unwrap().is_none());
}
