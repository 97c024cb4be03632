//! koryph's quota, from a script that stands in for its command.

use super::*;

fn period(spent: f64, ceiling: f64, source: &str) -> Value {
    json!({"spent_usd": spent, "ceiling_usd": ceiling, "source": source, "approx": source == "jsonl-scan"})
}

fn account(name: &str, level: &str, five_hours: Value, weekly: Value) -> Value {
    let calibrated = weekly["ceiling_usd"] != 0.0;
    json!({"account": name, "level": level, "calibrated": calibrated, "usage": {"window_5h": five_hours, "weekly": weekly}})
}

fn with_koryph(accounts: &[Value]) -> Sandbox {
    let sandbox = Sandbox::unwatched();
    sandbox.write(".koryph/answer", json!(accounts).to_string());
    sandbox.script("koryph", r#"echo "$*" >> "$HOME/calls"; cat "$KORYPH_HOME/answer""#);
    sandbox
}

fn busy() -> Value {
    account("personal", "throttle", period(47.5, 50.0, "ccusage"), period(82.0, 200.0, "jsonl-scan"))
}

fn refresh(sandbox: &Sandbox) -> Value {
    usage_from(&mut sandbox.burgee(&["usage", "--refresh", "--json"]))
}

#[test]
fn level_and_spend_are_cached_and_no_render_asks() {
    let sandbox = with_koryph(&[busy()]);
    assert_eq!(usage(&sandbox), json!([]));
    refresh(&sandbox);
    let_pass(&sandbox, 600);
    let shown = &sandbox.view()["usage"][0];
    assert_eq!(
        json!([shown["agent"], shown["account"], shown["level"]]),
        json!(["koryph", "personal", "high"])
    );
    assert_eq!((figures(shown).as_str(), &shown["quota"]["level"]), ("5h 95, 7d 41", &json!("throttle")));
    let spend = [0, 1].map(|index| shown["quota"]["spend"][index]["text"].clone());
    assert_eq!(spend, ["$47.50 of $50.00", "~$82.00 of $200.00"]);
    let menu = sandbox.run(&["render", "swiftbar"]);
    assert!(menu.contains("throttle") && menu.contains("$47.50 of $50.00"), "{menu}");
    assert_eq!(sandbox.read("calls"), "quota show --json\n");
}

#[test]
fn unmeasured_or_uncalibrated_is_unknown() {
    let all = refresh(&with_koryph(&[
        account("blind", "stop", period(0.0, 50.0, "unavailable"), period(20.0, 200.0, "ccusage")),
        account("new", "ok", period(3.0, 0.0, "ccusage"), period(9.0, 0.0, "ccusage")),
    ]));
    assert_eq!([0, 1].map(|index| figures(&all[index])), ["7d 10", ""]);
    assert!(
        [0, 1].iter().all(|index| all[index]["quota"]["level"].is_null() && all[index]["exhausted"] == false)
    );
    assert_eq!(all[1]["quota"]["spend"][0]["text"], "$3.00");
}

#[test]
fn a_failure_keeps_the_last_figures_and_says_why() {
    let sandbox = with_koryph(&[busy()]);
    refresh(&sandbox);
    for (script, why) in [("exit 3", "koryph failed"), ("echo nonsense", "not a list in JSON")] {
        sandbox.script("koryph", script);
        let shown = &refresh(&sandbox)[0];
        assert!(figures(shown) == "5h 95, 7d 41" && error(shown).contains(why), "{shown}");
    }
}

#[test]
fn its_folder_is_remembered_for_a_menu_that_lacks_the_variable() {
    let sandbox = with_koryph(&[busy()]);
    std::fs::rename(sandbox.path(".koryph"), sandbox.path("elsewhere")).unwrap();
    usage_from(sandbox.burgee(&["usage", "--json"]).env("KORYPH_HOME", sandbox.path("elsewhere")));
    assert_eq!(figures(&refresh(&sandbox)[0]), "5h 95, 7d 41");
}

#[test]
fn it_can_be_switched_off() {
    let sandbox = with_koryph(&[busy()]);
    refresh(&sandbox);
    sandbox.config("[usage]\nkoryph = false");
    assert_eq!((refresh(&sandbox), sandbox.read("calls").lines().count()), (json!([]), 1));
}

#[test]
fn the_watcher_asks_while_a_bead_is_running() {
    let sandbox = with_koryph(&[busy()]);
    sandbox.run(&["usage", "--due"]);
    assert_eq!(sandbox.read("calls"), "");

    let engine = crate::harness::Running::start(sandbox.program("sleep").arg("600"));
    let project =
        json!({"schema_version": 1, "project_id": "shop", "name": "shop", "root": sandbox.path("shop")});
    sandbox.write(".koryph/registry.d/shop.json", project.to_string());
    let slot =
        json!({"phase_id": "shop-a1", "status": "running", "pid": engine.pid(), "updated_at": date(now())});
    let ledger = json!({"schema_version": 2, "run_id": "1", "status": "running", "slots": {"shop-a1": slot}});
    sandbox.write("shop/.plan-logs/koryph/1/ledger.json", ledger.to_string());
    let host = rustix::system::uname().nodename().to_string_lossy().into_owned();
    sandbox.write("shop/.plan-logs/koryph/koryph.lock", format!("{} {host}", engine.pid()));
    std::os::unix::fs::symlink("1", sandbox.path("shop/.plan-logs/koryph/latest")).unwrap();
    let _watcher = sandbox.watch();
    crate::harness::wait_for("it is known", || usage(&sandbox), |all| figures(&all[0]) == "5h 95, 7d 41");
    sandbox.run(&["usage", "--due"]);
    assert_eq!(sandbox.read("calls").lines().count(), 1);
}

#[test]
fn koryph_is_told_to_download_nothing() {
    let sandbox = with_koryph(&[]);
    sandbox.script("koryph", r#"echo "$KORYPH_NO_NPX" > "$HOME/told"; echo null"#);
    refresh(&sandbox);
    assert_eq!(sandbox.read("told"), "1\n");
}
