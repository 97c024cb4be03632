//! The first format of the core's stored files, and of what users write.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::harness::{Sandbox, wait_for};

const STATE: &str = ".local/state/burgee";

fn fixture(sandbox: &Sandbox, name: &str) -> String {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/v1").join(name);
    fs::read_to_string(path).unwrap().replace("/home/dev", sandbox.home().to_str().unwrap())
}

fn restore(sandbox: &Sandbox, folder: &str, names: &[&str]) {
    names.iter().for_each(|name| _ = sandbox.write(&format!("{folder}/{name}"), fixture(sandbox, name)));
}

/// `whole` has every value of `part`, and may have more members.
#[track_caller]
fn assert_holds(whole: &Value, part: &Value) {
    match part {
        Value::Object(members) => members.iter().for_each(|(name, it)| assert_holds(&whole[name], it)),
        Value::Array(items) => items.iter().enumerate().for_each(|(at, it)| assert_holds(&whole[at], it)),
        _ => assert_eq!(whole, part),
    }
}

#[test]
fn the_journal_its_totals_and_the_timeline_open_whole() {
    let sandbox = Sandbox::unwatched();
    let lines = "journal/2026-12-30.jsonl";
    restore(&sandbox, STATE, &[lines, "journal/2026-12-29.json", "today.json", "timeline.json"]);
    let parsed = |text: String| text.lines().map(|line| line.parse::<Value>().unwrap()).collect();
    let since = |command| parsed(sandbox.run(&[command, "--json", "--since", "2026-12-29"]));
    assert_holds(&since("log"), &parsed(fixture(&sandbox, lines).replace("\"version\":1,", "")));
    restore(&sandbox, STATE, &["journal/2026-12-30.notes"]);
    let told = sandbox.run(&["log", "--since", "2026-12-29"]);
    assert!(told.contains("you      fix the login test") && told.contains("allowed  $ cargo test"), "{told}");
    let day = |date| json!({"date": date, "turns": 1, "working": 6, "waiting": 5, "cost_usd": 1.5});
    assert_holds(&since("stats"), &json!([{"days": [day("2026-12-29"), day("2026-12-30")]}]));

    // The timeline is drawn only while its day lasts.
    let endless = fixture(&sandbox, "today.json").replace("1798675200000", "9798675200000");
    sandbox.write(&format!("{STATE}/today.json"), endless);
    let wait = json!({"from": 1_798_611_236, "to": 1_798_611_241, "state": "permission"});
    let spans = json!([{"state": "working"}, wait, {"state": "working"}]);
    assert_holds(&since("stats"), &json!([{"timeline": [{"label": "shop", "spans": spans}]}]));
}

#[test]
fn the_desktop_and_the_last_push_are_remembered() {
    let sandbox = Sandbox::unwatched();
    restore(&sandbox, STATE, &["desktop.json", "push.json"]);
    sandbox.config(
        "alerts.push.url = 'http://127.0.0.1:9/topic'\n[[values]]\nname = 'v'\ncommand = 'echo $DISPLAY >seen'",
    );
    let doctor = String::from_utf8(sandbox.burgee(&["doctor"]).output().unwrap().stdout).unwrap();
    assert!(doctor.contains("the server answered 403 Forbidden"), "{doctor}");
    let agent = sandbox.claude("a", "shop").with("BURGEE_AUTOSTART", 1);
    agent.prompt("go");
    wait_for("the watcher has the display", || sandbox.read("seen"), |seen| seen == ":71\n");
}

#[test]
fn the_last_good_config_is_in_force() {
    let sandbox = Sandbox::unwatched();
    restore(&sandbox, STATE, &["last-config.json"]);
    assert_eq!(sandbox.burgee(&["config", "show", "theme"]).output().unwrap().stdout, b"nord\n");
}

#[test]
fn another_machines_claim_is_kept() {
    let sandbox = Sandbox::unwatched();
    restore(&sandbox, STATE, &["owner.json"]);
    sandbox.run(&["report", "job", "working"]);
    // One that could not be read would be written over.
    let claims = ["", "machines/1/"].map(|dir| sandbox.read(&format!("{STATE}/{dir}owner.json")));
    assert!(claims.contains(&fixture(&sandbox, "owner.json")), "{claims:?}");
}

#[test]
fn a_refused_template_stays_refused() {
    let sandbox = Sandbox::unwatched();
    sandbox.write(".config/burgee/templates/waybar.hbs", "{{> loop}}");
    sandbox.write(".config/burgee/templates/loop.hbs", "{{> loop}}");
    sandbox.run(&["report", "job", "working"]);
    sandbox.run(&["render", "waybar"]);
    // The digest is of the templates' inodes, so it has to be this home's.
    let own: Value = serde_json::from_str(&sandbox.read(&format!("{STATE}/refused.json"))).unwrap();
    let stored = fixture(&sandbox, "refused.json")
        .replace("5325712278886151232", &own["data"]["style"].to_string())
        .replace("without end", "as stored");
    sandbox.write(&format!("{STATE}/refused.json"), stored);
    assert!(
        sandbox.run(&["render", "waybar"]).contains("waybar.hbs:1:1: partials include each other as stored")
    );
}

#[test]
fn the_state_and_the_spool_open_whole() {
    let sandbox = Sandbox::unwatched();
    fs::create_dir(sandbox.path(".claude")).unwrap();
    sandbox.config("[sessions]\nhide_after_hours = 0");
    restore(&sandbox, STATE, &["state.json", "spool/1798236000000000-1-0.json"]);
    let fields = |id: &str, names: &[&str]| {
        json!(names.iter().map(|name| sandbox.row(id)[name].clone()).collect::<Vec<_>>())
    };
    assert_eq!(
        fields(
            "asking",
            &["state", "title", "branch", "host", "detail", "context_percent", "cost_usd", "subagent_names"]
        ),
        json!(["permission", "Fix the login test", "main", "tmux", "cargo test", 42, 1.25, ["Explore"]])
    );
    let asking = sandbox.row("asking");
    assert_eq!(json!([asking["plan"]["current"], asking["loop"]["cycle"]]), json!(["Two", 2]));
    assert_eq!(fields("failed", &["error", "detail"]), json!(["rate_limit", "Slow down"]));
    for (id, state, title) in [
        ("closed", "ended", "Old work"),
        ("deploy", "working", "Deploy"),
        ("spooled", "working", "From the spool"),
    ] {
        assert_eq!(fields(id, &["state", "title"]), json!([state, title]));
    }
    let limits = |text: &str| serde_json::from_str::<Value>(text).unwrap()["data"]["board"]["limits"].take();
    let (stored, written) = (fixture(&sandbox, "state.json"), sandbox.read(&format!("{STATE}/state.json")));
    assert_ne!(stored, written);
    assert_holds(&limits(&written), &limits(&stored));
    assert_eq!(sandbox.view()["problems"], json!([]));
}

#[test]
fn a_config_a_theme_and_a_template_still_mean_the_same() {
    let sandbox = Sandbox::unwatched();
    fs::create_dir(sandbox.path(".claude-acme")).unwrap();
    restore(&sandbox, ".config/burgee", &["config.toml", "themes/mine.toml", "templates/tmux.hbs"]);
    let agent = sandbox.claude("a", "shop").with("CLAUDE_CONFIG_DIR", sandbox.path(".claude-acme").display());
    agent.ask_to_run("ls #1");
    assert_eq!(sandbox.view()["problems"], json!([]));
    // The template's first line is indented, which tmux output keeps as one space.
    assert_eq!(sandbox.run(&["render", "tmux"]).trim_end(), " #[fg=colour99]P#[default] Acme shop $ ls ##1");
}

#[test]
#[ignore = "needs tmux"]
fn remembered_servers_and_helpers_are_used() {
    let sandbox = Sandbox::unwatched();
    let tmux = sandbox.tmux("a");
    restore(&sandbox, STATE, &["tmux.json", "helpers.json"]);
    let link = r#"mkdir elsewhere && printf '#!/bin/sh\n: >"$HOME/used"; exec %s "$@"' "$(command -v tmux)" >elsewhere/tmux && chmod +x elsewhere/tmux"#;
    assert!(sandbox.program("sh").args(["-c", link]).status().unwrap().success());
    let mut watch = sandbox.burgee(&["watch"]);
    watch.env("PATH", sandbox.path("bin"));
    let _watcher = sandbox.watch_with(watch);
    let agent = sandbox.claude("a", "shop");
    agent.prompt("go");
    wait_for("the counts arrive", || tmux.run(&["show", "-gqv", "@burgee"]), |counts| counts.contains('1'));
    assert!(sandbox.path("used").exists());
}

#[test]
fn a_narrow_table_drops_whole_columns_and_cuts_no_line() {
    let sandbox = Sandbox::new();
    for columns in (60..=80).step_by(4) {
        let mut status = sandbox.burgee(&["render", "status", "--sample", "typical"]);
        let table =
            String::from_utf8(status.env("COLUMNS", columns.to_string()).output().unwrap().stdout).unwrap();
        let first = table.lines().next().unwrap();
        assert!(first.contains("$ cargo") && !table.contains("……"), "{table}");
    }
}
