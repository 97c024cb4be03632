//! Finding koryph's files, and following them.

use super::*;

#[test]
fn with_no_latest_link_the_newest_run_is_read() {
    let sandbox = Sandbox::new();
    let project = Project::new(&sandbox, "shop");
    assert_has(&sandbox.view(), json!({"sessions": [], "problems": []}));
    project.ledger("running", json!({"linked": {"status": "queued"}}));
    project.write("20260302-080000/ledger.json", ledger("running", json!({"newest": {"status": "queued"}})));
    project.write("20260303-080000/not-yet", "");
    assert_eq!(column(&sandbox, "title"), ["linked"]);
    fs::remove_file(project.path("latest")).unwrap();
    assert_eq!(column(&sandbox, "title"), ["newest"]);
    assert_eq!(sandbox.view()["problems"], json!([]));
}

#[test]
fn a_corrupt_or_newer_file_is_a_problem_while_the_rest_draw() {
    let sandbox = Sandbox::new();
    let (shop, blog) = (Project::new(&sandbox, "shop"), Project::new(&sandbox, "blog"));
    let slots = json!({"a1": {"status": "review"}});
    blog.ledger("running", slots.clone());
    let ledger_file = format!("{}/{RUN}/ledger.json", shop.runs);
    for (file, text, hint) in [
        (&*ledger_file, r#"{"schema_version":2,"slots":{"a1":"#, "ledger.json is damaged"),
        (&ledger_file, "", "ledger.json is damaged"),
        (&ledger_file, r#"{"schema_version":3,"slots":[]}"#, "schema_version 3"),
        (".koryph/registry.d/shop.json", r#"{"schema_version":2}"#, "shop.json has schema_version 2"),
    ] {
        shop.ledger("running", slots.clone());
        assert_eq!(column(&sandbox, "id"), ["blog.a1", "shop.a1"]);
        sandbox.write(file, text);
        assert_eq!(column(&sandbox, "id"), ["blog.a1"]);
        let problem = &sandbox.view()["problems"][0];
        assert!(
            problem["source"] == "koryph" && problem["message"].as_str().unwrap().contains(hint),
            "{problem}"
        );
    }
}

#[test]
fn another_home_comes_from_the_config_or_the_variable_last_seen() {
    let sandbox = Sandbox::new();
    let project = Project::new(&sandbox, "shop");
    project.ledger("running", json!({"a1": {"status": "queued"}}));
    fs::rename(sandbox.path(".koryph"), sandbox.path("moved")).unwrap();
    assert_eq!(sandbox.view()["sessions"], json!([]));
    sandbox.burgee(&["status"]).env("KORYPH_HOME", sandbox.path("moved")).output().unwrap();
    assert_eq!(column(&sandbox, "id"), ["shop.a1"]);
    sandbox.config("[koryph]\nhome = '~/again'");
    assert_eq!(sandbox.view()["problems"][0]["source"], "koryph");
    fs::rename(sandbox.path("moved"), sandbox.path("again")).unwrap();
    assert_eq!(column(&sandbox, "id"), ["shop.a1"]);
}

#[test]
fn with_no_koryph_nothing_is_stored() {
    let sandbox = Sandbox::unwatched();
    sandbox.run(&["report", "job", "idle"]);
    assert_eq!(sandbox.view()["problems"], json!([]));
    let state = sandbox.read(".local/state/burgee/state.json");
    assert!(state.contains("job") && !state.contains("koryph"), "{state}");
}

#[test]
fn the_watcher_sees_a_ledger_that_comes_after_its_folder() {
    let sandbox = Sandbox::unwatched();
    let mut project = Project::new(&sandbox, "shop");
    // A live engine would be checked on a timer, and the ledger found that way.
    project.engine.kill();
    let _watcher = sandbox.watch();
    for (run, bead) in [(RUN, "linked"), ("20260302-080000", "unlinked")] {
        fs::create_dir(project.path(run)).unwrap();
        // Lets the watcher find the folder empty.
        std::thread::sleep(Duration::from_millis(500));
        project.write(&format!("{run}/ledger.json"), ledger("done", json!({bead: {"status": "merged"}})));
        wait_until(bead, || sandbox.read(".local/state/burgee/state.json").contains(bead));
        _ = fs::remove_file(project.path("latest"));
    }
}

#[test]
fn the_watcher_follows_the_ledger_and_notices_the_engine_die() {
    let sandbox = Sandbox::unwatched();
    let mut project = Project::new(&sandbox, "shop");
    let _watcher = sandbox.watch();
    // Asking for the status would read the ledger itself.
    let stored = |text| wait_until(text, || sandbox.read(".local/state/burgee/state.json").contains(text));
    for stage in ["review", "conflict"] {
        project.ledger("running", json!({"a1": {"status": stage}}));
        stored(stage);
    }
    project.engine.kill();
    stored("dead-run");
}

#[test]
fn in_a_shared_home_another_hosts_run_is_not_judged_by_its_pids() {
    let sandbox = Sandbox::new();
    sandbox.write(".local/state/burgee/machines/1/owner.json", r#"{"version":1,"data":{"machine":"other"}}"#);
    let project = Project::new(&sandbox, "shop");
    project.ledger("running", json!({"a": {"status": "running", "pid": project.engine.pid()}}));
    assert_eq!(sandbox.view()["sessions"], json!([]));
    let host = rustix::system::uname().nodename().to_string_lossy().into_owned();
    project.write("koryph.lock", format!("{} {host}\n", project.engine.pid()));
    crate::harness::wait_until("the run is listed", || sandbox.view()["counts"]["working"] != 0);
}
