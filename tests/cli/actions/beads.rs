use serde_json::json;

use super::{finish, recorder, runs};
use crate::harness::Sandbox;

/// One bead, `shop.a1`, in a koryph home that only the config names.
pub fn dispatch(sandbox: &Sandbox) {
    sandbox.config("[koryph]\nhome = '~/k'\n[sessions]\nterminal = ['env']");
    let project = json!({"schema_version": 1, "project_id": "shop", "root": sandbox.path("shop")});
    sandbox.write("k/registry.d/shop.json", project.to_string());
    let slots = json!({"a1": {"phase_id": "a1", "status": "running", "pid": std::process::id()}});
    let ledger = json!({"schema_version": 2, "run_id": "run", "project_id": "shop", "status": "running", "slots": slots});
    sandbox.write("shop/.plan-logs/koryph/run/ledger.json", ledger.to_string());
    std::os::unix::fs::symlink("run", sandbox.path("shop/.plan-logs/koryph/latest")).unwrap();
}

#[test]
fn nudge_tail_and_stop_go_through_koryphs_own_commands() {
    let sandbox = Sandbox::new();
    dispatch(&sandbox);
    recorder(&sandbox, "koryph", "echo \"$KORYPH_HOME\"");
    assert_eq!(
        sandbox.run(&["koryph", "nudge", "shop.a", "it's $(fine);", "go on"]),
        format!("{}\n", sandbox.path("k").display())
    );
    sandbox.run(&["koryph", "nudge", "shop.a1", "--", "--force is wrong"]);
    sandbox.run(&["koryph", "stop", "shop.a1"]);
    sandbox.run(&["koryph", "tail", "shop.a1"]);
    let expected = [
        "nudge|--project|shop|a1|it's $(fine); go on",
        "nudge|--project|shop|a1| --force is wrong",
        "stop|--project|shop|a1",
        "tail|a1|--project|shop|--follow",
    ];
    assert_eq!(runs(&sandbox, "koryph", 4), expected);
}

#[test]
fn a_refusal_names_its_cause() {
    let sandbox = Sandbox::unwatched();
    dispatch(&sandbox);
    recorder(&sandbox, "koryph", "echo 'no such phase' >&2; exit 2");
    let other = sandbox.claude("c1", "blog");
    finish(&other);
    assert!(sandbox.fail(&["koryph", "stop", "c1"]).contains("not work that koryph dispatched"));
    assert!(sandbox.fail(&["koryph", "stop", "shop"]).contains("choose one of its beads"));
    assert!(sandbox.fail(&["close", "shop.a1"]).contains("`burgee koryph stop shop.a1`"));
    assert!(sandbox.fail(&["koryph", "nudge", "shop.a1", " "]).contains("empty"));
    assert!(sandbox.fail(&["koryph", "stop", "shop.a1"]).contains("koryph failed: no such phase"));
    runs(&sandbox, "koryph", 1);
}
