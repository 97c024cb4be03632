//! The first format of the core's stored files, and of what users write.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::harness::{Sandbox, wait_for};

fn fixture(sandbox: &Sandbox, name: &str) -> String {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/v1").join(name);
    fs::read_to_string(path).unwrap().replace("/home/dev", sandbox.home().to_str().unwrap())
}

fn restore(sandbox: &Sandbox, folder: &str, names: &[&str]) {
    names.iter().for_each(|name| _ = sandbox.write(&format!("{folder}/{name}"), fixture(sandbox, name)));
}

#[test]
fn the_state_and_the_spool_open_whole() {
    let sandbox = Sandbox::new();
    fs::create_dir(sandbox.path(".claude")).unwrap();
    sandbox.config("[sessions]\nhide_after_hours = 0");
    restore(&sandbox, ".local/state/burgee", &["state.json", "spool/1798236000000000-1-0.json"]);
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
    let limits =
        |text: &str| serde_json::from_str::<Value>(text).unwrap()["data"]["board"]["limits"].to_string();
    assert!(limits(&sandbox.read(".local/state/burgee/state.json")).contains("31"));
    assert_eq!(sandbox.view()["problems"], json!([]));
}

#[test]
fn a_config_a_theme_and_a_template_still_mean_the_same() {
    let sandbox = Sandbox::new();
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
    let sandbox = Sandbox::new();
    let tmux = sandbox.tmux("a");
    restore(&sandbox, ".local/state/burgee", &["tmux.json", "helpers.json"]);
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
