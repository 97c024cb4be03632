use serde_json::{Value, json};

use super::{template, uncolored};
use crate::harness::{Agent, BURGEE, Sandbox, feed, wait_for, wait_until};

fn figures() -> Value {
    json!({"model": {"id": "claude-opus-5-6", "display_name": "Opus 5.6"}, "effort": {"level": "high"},
        "cost": {"total_cost_usd": 3.42, "total_lines_added": 12, "total_lines_removed": 3, "total_duration_ms": 1},
        "context_window": {"used_percentage": 42, "context_window_size": 200_000}})
}

fn line(agent: &Agent, args: &[&str], columns: &str, fields: Value) -> String {
    let mut command = agent.burgee(&[&["statusline"], args].concat());
    let output = feed(command.env("COLUMNS", columns), agent.payload(fields).to_string());
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    uncolored(&String::from_utf8(output.stdout).unwrap())
}

#[test]
fn it_shows_this_session_and_names_the_others_that_need_you() {
    let sandbox = Sandbox::new();
    let (own, other) = (sandbox.claude("own", "shop"), sandbox.claude("other", "api"));
    sandbox.write("src/shop/.git/HEAD", "ref: refs/heads/coupons\n");
    own.prompt("go");
    assert_eq!(
        line(&own, &[], "100", figures()),
        "Opus 5.6 · shop coupons · 42% ▰▰▰▱▱▱▱▱ · $3.42 · +12 -3\n"
    );
    other.prompt("go").ask_to_run("cargo test").becomes("permission");
    let both = line(&own, &[], "100", figures());
    let second = both.lines().nth(1).unwrap();
    assert!(second.starts_with("◆ api ") && second.ends_with("s $ cargo test"), "{both}");
    assert!(!line(&other, &[], "100", figures()).contains('◆'));
}

#[test]
fn whole_segments_go_as_the_terminal_narrows() {
    let sandbox = Sandbox::new();
    let own = sandbox.claude("own", "日本語");
    let at = |columns| line(&own, &[], columns, figures());
    assert_eq!(at("44"), "Opus 5.6 · 日本語 · 42% ▰▰▰▱▱▱▱▱ · $3.42\n");
    assert_eq!(at("43"), "Opus 5.6 · 日本語 · 42% · $3.42\n");
    assert_eq!(at("20"), "日本語 · 42%\n");
    assert_eq!(at("9"), "日本…\n");
    ["0", "", "wide"].iter().for_each(|unusable| assert_eq!(at(unusable), at("120")));
}

#[test]
fn an_unknown_context_is_not_drawn_as_zero() {
    let sandbox = Sandbox::new();
    let own = sandbox.claude("own", "shop");
    let with =
        |percent: Value| line(&own, &[], "80", json!({"context_window": {"used_percentage": percent}}));
    assert_eq!(with(Value::Null), "shop\n");
    assert_eq!(with(0.into()), "shop · 0% ▱▱▱▱▱▱▱▱\n");
}

#[test]
fn bad_input_still_prints_a_line() {
    let sandbox = Sandbox::new();
    sandbox.write("shop/file", "");
    let huge = format!("{{\"cwd\":\"/shop\",\"x\":\"{}\"}}", "a".repeat(5_000_000));
    let retyped =
        json!({"session_id": 7, "model": [], "cost": "a", "context_window": {"used_percentage": "?"}})
            .to_string();
    for input in [&b""[..], b"\xff\x00garbage", b"[1]", b"{\"a\":", huge.as_bytes(), retyped.as_bytes()] {
        let output = feed(sandbox.burgee(&["statusline", "--what"]).current_dir(sandbox.path("shop")), input);
        assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
        assert_eq!(uncolored(&String::from_utf8(output.stdout).unwrap()), "shop\n");
    }
}

#[test]
fn templates_get_claudes_json_without_secrets_or_controls() {
    let sandbox = Sandbox::new();
    template(&sandbox, "statusline", "{{claude.effort.level}} {{claude.session_name}}");
    let mut fields = figures();
    fields["session_name"] = "a\n\x1b[31mghp_abcdefghijklmnopqrstuvwxyz".into();
    assert_eq!(sandbox.claude("own", "shop").statusline(fields), "high a [redacted]\n");
}

#[test]
fn a_wrapped_command_gets_the_input_and_runs_again_only_when_that_changes() {
    let sandbox = Sandbox::new();
    let own = sandbox.claude("own", "shop");
    let wrap = ["--wrap", "cat > got; echo run >> runs; printf '\\033[31mmine\\033[0m\\ntwo\\n'"];
    wait_until("its output shows", || {
        line(&own, &wrap, "80", figures()).starts_with("mine\ntwo\nOpus 5.6 · shop")
    });
    assert_eq!(sandbox.read("got"), own.payload(figures()).to_string());
    let mut later = figures();
    later["cost"]["total_duration_ms"] = 5000.into();
    assert!(line(&own, &wrap, "80", later.clone()).starts_with("mine\n"));
    assert_eq!(sandbox.read("runs"), "run\n");
    later["cost"]["total_cost_usd"] = 4.into();
    wait_until("it runs again", || {
        !line(&own, &wrap, "80", later.clone()).is_empty() && sandbox.read("runs") == "run\nrun\n"
    });
}

#[test]
fn a_wrapped_output_does_not_go_stale_while_the_session_is_idle() {
    let sandbox = Sandbox::new();
    let (own, path) = (sandbox.claude("own", "shop"), ".local/state/burgee/wrapped/own.json");
    let shows = |start: &str| {
        wait_until(start, || line(&own, &["--wrap", "cat time"], "80", json!({})).starts_with(start))
    };
    let pass_a_minute = || {
        let mut kept: serde_json::Value = serde_json::from_str(&sandbox.read(path)).unwrap();
        for time in ["ran_at", "failing_since"] {
            kept[time] = kept[time].as_i64().map(|at| at - 61_000).into();
        }
        sandbox.write(path, kept.to_string());
    };
    sandbox.write("time", "12:00");
    shows("12:00");
    sandbox.write("time", "12:01");
    pass_a_minute();
    shows("12:01");
    std::fs::remove_file(sandbox.path("time")).unwrap();
    pass_a_minute();
    wait_until("it has failed once", || {
        shows("12:01");
        !sandbox.read(path).contains(r#""failing_since":null"#)
    });
    pass_a_minute();
    shows("shop");
}

#[test]
fn a_slow_wrapped_command_holds_nothing_up_and_shows_once_it_ends() {
    let sandbox = Sandbox::new();
    let own = sandbox.claude("own", "shop");
    let wrap =
        ["--wrap", "echo run >> runs; while [ ! -e go ] && [ -e runs ]; do sleep 0.05; done; echo late"];
    assert!(line(&own, &wrap, "80", figures()).starts_with("Opus 5.6"));
    wait_until("it starts", || sandbox.path("runs").exists());
    assert!(line(&own, &wrap, "80", figures()).starts_with("Opus 5.6"));
    sandbox.write("go", "");
    wait_until("its output shows", || line(&own, &wrap, "80", figures()).starts_with("late\nOpus 5.6"));
    assert_eq!(sandbox.read("runs"), "run\n");
}

#[test]
fn a_wrapped_command_that_fails_or_leads_back_to_burgee_leaves_the_line() {
    let sandbox = Sandbox::new();
    let own = sandbox.claude("own", "shop");
    let circular = sandbox.script("circular", &format!("exec '{BURGEE}' statusline --wrap circular"));
    for command in ["exit 3", "no-such-program", circular.to_str().unwrap()] {
        assert_eq!(line(&own, &["--wrap", command], "80", json!({})), "shop\n");
    }
}

#[test]
fn a_kept_wrapped_output_of_the_first_format_still_shows() {
    let sandbox = Sandbox::new();
    sandbox.write(".local/state/burgee/wrapped/own.json", include_str!("../../fixtures/v1/wrapped/own.json"));
    assert_eq!(line(&sandbox.claude("own", "shop"), &["--wrap", "exit 1"], "80", json!({})), "kept\nshop\n");
}

#[test]
fn it_runs_no_program_and_is_true_while_the_watcher_is_stopped() {
    let sandbox = Sandbox::unwatched();
    template(&sandbox, "statusline", "{{session.title}}");
    let own = sandbox.claude("own", "shop");
    sandbox.write("src/shop/.git/HEAD", "ref: refs/heads/main\n");
    let watcher = sandbox.watch();
    own.prompt("first");
    wait_for("the watcher has it", || own.statusline(figures()), |line| line == "first\n");
    let pid = rustix::process::Pid::from_child(&watcher.0);
    rustix::process::kill_process(pid, rustix::process::Signal::STOP).unwrap();
    sandbox.script("git", "touch \"$HOME/git-ran\"");
    own.log(json!({"type": "custom-title", "customTitle": "second", "sessionId": "own"}));
    assert_eq!(own.statusline(figures()), "second\n");
    assert!(!sandbox.path("git-ran").exists());
}
