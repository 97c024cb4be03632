use serde_json::json;

use super::{assert_has, column};
use crate::harness::{BURGEE, Running, Sandbox, feed, wait_for};

#[test]
fn a_script_sets_and_updates_its_row() {
    let sandbox = Sandbox::new();
    sandbox.write("src/site/.git/HEAD", "ref: refs/heads/release\n");
    let first =
        ["report", "deploy", "working", "--title", "Deploy", "--message", "uploading", "--cwd", "src/site"];
    assert_eq!(sandbox.run(&first), "");
    assert_has(
        &sandbox.row("deploy"),
        json!({"agent": "script", "state": "working", "title": "Deploy", "activity": "uploading",
            "project": "site", "branch": "release"}),
    );
    sandbox.run(&["report", "deploy", "error", "--message", "- disk full"]);
    assert_has(
        &sandbox.row("deploy"),
        json!({"needs_you": true, "title": "Deploy", "detail": "- disk full"}),
    );
    sandbox.run(&["report", "deploy", "done"]);
    assert_has(&sandbox.row("deploy"), json!({"state": "done", "activity": null, "detail": null}));
}

#[test]
fn every_state_can_be_given_in_any_case_and_after_an_end() {
    let sandbox = Sandbox::new();
    for state in
        ["permission", "Question", "ERROR", "working", "compacting", "done", "idle", "ended", "working"]
    {
        sandbox.run(&["report", "job", state]);
        assert_has(&sandbox.row("job"), json!({"state": state.to_lowercase(), "title": "job"}));
    }
}

#[test]
fn rows_end_with_their_process_and_not_with_each_other() {
    let sandbox = Sandbox::new();
    let mut script = Running::start(sandbox.program("sleep").arg("600"));
    let pid = script.pid().to_string();
    for id in ["one", "two"] {
        sandbox.run(&["report", id, "working", "--pid", &pid]);
    }
    assert_eq!(column(&sandbox, "state"), ["working", "working"]);
    script.kill();
    assert_eq!(column(&sandbox, "state"), ["ended", "ended"]);
    assert!(sandbox.fail(&["report", "one", "working", "--pid", &pid]).contains("no process has the pid"));
}

#[test]
fn a_scripts_outcome_outlives_it() {
    let sandbox = Sandbox::unwatched();
    let _watcher = sandbox.watch();
    let script = format!(r#"'{BURGEE}' report "$1" working --pid $$ && '{BURGEE}' report "$1" "$1""#);
    for state in ["done", "error", "working"] {
        assert!(sandbox.program("sh").args(["-c", &script, "sh", state]).status().unwrap().success());
    }
    assert_eq!(column(&sandbox, "state"), ["done", "ended", "error"]);
}

#[test]
fn two_agents_may_use_one_id() {
    let sandbox = Sandbox::new();
    sandbox.run(&["report", "1", "working", "--agent", "Aider"]);
    sandbox.run(&["report", "1", "idle"]);
    assert_eq!(column(&sandbox, "agent"), ["aider", "script"]);
}

#[test]
fn text_is_flattened_and_redacted() {
    let sandbox = Sandbox::new();
    sandbox.run(&["report", "job", "working", "--title", "a\n\x1b[31mb ghp_abcdefghijklmnopqrstuvwxyz"]);
    assert_eq!(sandbox.row("job")["title"], "a b [redacted]");
}

#[test]
fn a_bad_report_is_refused_with_the_way_out() {
    let sandbox = Sandbox::new();
    let long = "x".repeat(40_000);
    for (args, hint) in [
        (&["my job", "working"][..], "letters, digits"),
        (&["../job", "working"], "cannot be an id"),
        (&["job", "workin"], "working"),
        (&["job", "working", "--pid", "0"], "--pid"),
        (&["job", "working", "--agent", "Claude"], "another name"),
        (&["job", "working", "--agent", "a/b"], "cannot be an agent's name"),
        (&["job", "working", "--title", &long], "32 KiB"),
    ] {
        let message = sandbox.fail(&[&["report"], args].concat());
        assert!(message.contains(hint), "{message}");
    }
    assert_eq!(sandbox.view()["sessions"], json!([]));
}

#[test]
fn old_outcomes_make_way_and_failures_stay() {
    let sandbox = Sandbox::new();
    sandbox.run(&["report", "failed", "error"]);
    for run in 0..203 {
        sandbox.run(&["report", &format!("run-{run:03}"), "done"]);
    }
    let view: serde_json::Value = serde_json::from_str(&sandbox.run(&["status", "--json"])).unwrap();
    assert_has(&view["counts"], json!({"done": 200, "error": 1, "total": 201}));
    assert!(!view.to_string().contains("run-000") && view.to_string().contains("run-202"));
    sandbox.run(&["report", "run-000", "working"]);
    assert_has(&sandbox.row("run-000"), json!({"state": "working"}));
}

#[test]
fn reports_never_crowd_out_live_or_ended_sessions() {
    let sandbox = Sandbox::new();
    sandbox.claude("closed", "shop").prompt("Go").hook("SessionEnd", json!({})).becomes("ended");
    let script = Running::start(sandbox.program("sleep").arg("600"));
    let runs = format!(
        r#"report() {{ '{BURGEE}' report "$@"; }}
        for n in $(seq 330); do report e$n error; report w$n working; report p$n question --pid {}; done
        '{BURGEE}' status >/dev/null
        for n in $(seq 20); do report late$n error; done
        for n in $(seq 60); do report over$n ended; done"#,
        script.pid()
    );
    assert!(sandbox.program("sh").args(["-ec", &runs]).status().unwrap().success());
    let agent = sandbox.claude("open", "shop");
    assert_eq!(agent.ask_to_run("make").row()["state"], "permission");
    assert_eq!(sandbox.row("closed")["state"], "ended");
    let view = sandbox.view();
    assert_has(&view["counts"], json!({"question": 330, "total": 501}));
    assert_eq!(view["problems"], json!([]));
}

#[test]
fn a_report_from_another_terminal_leaves_the_old_pane() {
    let sandbox = Sandbox::unwatched();
    let report = |variables: &[(&str, &str)]| {
        let mut command = sandbox.burgee(&["report", "job", "working"]);
        assert!(command.envs(variables.iter().copied()).status().unwrap().success());
        (
            sandbox.row("job")["host"].clone(),
            sandbox.read(".local/state/burgee/state.json").contains("\"pane\""),
        )
    };
    let server = format!("{},1,0", sandbox.path("socket").display());
    let in_tmux = [("TMUX", server.as_str()), ("TMUX_PANE", "%3")];
    assert_eq!(report(&in_tmux), (json!("tmux"), true));
    assert_eq!(report(&[("TERM_PROGRAM", "iTerm.app")]), (json!("iTerm"), false));
    assert_eq!(report(&in_tmux), (json!("tmux"), true));
    assert_eq!(report(&[]), (json!(null), false));
}

#[test]
fn a_session_resumed_in_another_terminal_leaves_the_old_pane() {
    for (program, host) in [("iTerm.app", json!("iTerm")), ("", json!(null))] {
        let sandbox = Sandbox::unwatched();
        let server = format!("{},1,0", sandbox.path("socket").display());
        let first = sandbox.claude("a", "shop").with("TMUX", server).with("TMUX_PANE", "%3");
        assert_eq!(first.prompt("Go").stop().row()["host"], "tmux");
        let second = sandbox.claude("a", "shop").with("TERM_PROGRAM", program);
        second.hook("SessionStart", json!({"source": "resume"})).ask_to_run("make");
        first.hook("SessionEnd", json!({}));
        assert_has(&second.row(), json!({"state": "permission", "host": host}));
        assert!(!sandbox.read(".local/state/burgee/state.json").contains("\"pane\""));
    }
}

#[test]
fn the_names_of_agents_added_since_the_first_release_still_work() {
    let sandbox = Sandbox::new();
    let names = ["copilot", "opencode", "pi", "qwen"];
    // With the agents on the machine, so that their own sources are read too.
    for dir in [".copilot/session-state", ".config/opencode", ".pi/agent", ".qwen/sessions"] {
        std::fs::create_dir_all(sandbox.path(dir)).unwrap();
    }
    let pid = std::process::id().to_string();
    for state in ["working", "permission", "done", "ended"] {
        for name in names {
            sandbox.run(&["report", "job", state, "--agent", name, "--pid", &pid]);
        }
        assert_eq!(column(&sandbox, "agent"), names);
        assert_eq!(column(&sandbox, "state"), [state; 4]);
    }
    assert_eq!(sandbox.view()["recently_closed"], json!([]));
    assert!(sandbox.fail(&["resume", "pi/job"]).contains("is not a conversation"));
}

#[test]
fn a_session_that_a_script_reported_takes_its_row_over() {
    let sandbox = Sandbox::new();
    sandbox.run(&["report", "a", "error", "--agent", "pi", "--message", "stuck"]);
    let session = super::pi::Session::start(&sandbox, "a");
    session.event("agent_start");
    assert_has(&sandbox.row("a"), json!({"state": "working", "activity": "thinking"}));
}

/// The manual's first block of code that holds `mark`.
fn recipe(mark: &str) -> String {
    let manual = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/agents.md")).unwrap();
    let block = manual.split("```").skip(1).step_by(2).find(|block| block.contains(mark)).unwrap();
    block.split_once('\n').unwrap().1.into()
}

/// The events are made up from the agents' documentation.
#[test]
#[ignore = "needs jq and node"]
fn the_manuals_recipes_report_each_state() {
    let sandbox = Sandbox::new();
    sandbox.script("burgee", &format!("exec '{}' \"$@\"", BURGEE));
    let script = sandbox.script("burgee-from", &recipe("usage: burgee-from"));
    for (agent, event, mut fields, state) in [
        ("cursor", "beforeSubmitPrompt", json!({}), "working"),
        ("cursor", "stop", json!({"status": "aborted"}), "idle"),
        ("cursor", "stop", json!({"status": "completed"}), "done"),
        ("kimi", "PermissionRequest", json!({}), "permission"),
        ("kimi", "StopFailure", json!({}), "error"),
        ("droid", "Notification", json!({"message": "Droid needs your permission"}), "permission"),
        ("droid", "Stop", json!({}), "done"),
        ("droid", "Notification", json!({"message": "Droid is waiting for your input"}), "done"),
        ("droid", "SessionEnd", json!({}), "ended"),
    ] {
        fields["hook_event_name"] = event.into();
        fields[if agent == "cursor" { "conversation_id" } else { "session_id" }] = agent.into();
        let output = feed(sandbox.program(&script).arg(agent), fields.to_string());
        assert!(output.status.success() && output.stdout.is_empty());
        assert_has(&sandbox.row(agent), json!({"agent": agent, "state": state}));
    }

    sandbox.write("plugin.mjs", recipe("amp.on("));
    let host = "const { default: plugin } = await import('./plugin.mjs');
        plugin({ on: (_, handler) => handler({ thread: { id: 'T-1' }, status: 'error' }) });
        process.stdin.resume();";
    let mut node = sandbox.program("node");
    let _amp =
        Running::start(node.args(["--input-type=module", "-e", host]).stdin(std::process::Stdio::piped()));
    wait_for("its turn fails", || sandbox.row("T-1"), |row| row["state"] == "error");
}
