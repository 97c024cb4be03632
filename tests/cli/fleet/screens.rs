//! Waits that only a pane shows.

use serde_json::{Value, json};

use super::{assert_has, column};
use crate::harness::{BURGEE, Sandbox, Tmux, wait_for, wait_until};

const QUOTA: &str =
    "╭──╮\n│ Usage limit reached for all Pro models. │\n│ ● 1. Keep trying │\n│   2. Stop │\n╰──╯\n";

fn draw(sandbox: &Sandbox, tmux: &Tmux, title: &str, screen: &str) {
    let file = sandbox.write("screen", screen);
    tmux.run(&["respawn-pane", "-k", "-t", "%0", &format!("cat '{}'; exec sleep 600", file.display())]);
    tmux.run(&["select-pane", "-t", "%0", "-T", title]);
}

/// Returns a function that waits until the pane has been read twice more.
fn counting_reads(sandbox: &Sandbox) -> impl Fn() {
    let real = sandbox.program("sh").args(["-c", "command -v tmux"]).output().unwrap().stdout;
    let counted = r#"case "$*" in *capture-pane*) echo >> "$HOME/reads"; esac"#;
    sandbox.script("tmux", &format!("{counted}\nexec {} \"$@\"", String::from_utf8(real).unwrap().trim()));
    || {
        let before = sandbox.read("reads").len();
        wait_until("the pane has been read", || sandbox.read("reads").len() > before + 1);
    }
}

#[test]
#[ignore = "needs tmux"]
fn a_dialog_adds_a_wait_and_a_quotation_or_an_unknown_screen_changes_nothing() {
    let sandbox = Sandbox::unwatched();
    let (tmux, read_twice) = (sandbox.tmux("t"), counting_reads(&sandbox));
    let session = sandbox.agent("gemini", "g1", "shop").in_pane(&tmux, "%0");
    let _watcher = sandbox.watch();
    session.hook("BeforeAgent", json!({"prompt": "go"}));
    for screen in [format!("{QUOTA} > Type your message\n(press enter)"), format!("{QUOTA}Then it stopped.")]
    {
        draw(&sandbox, &tmux, "shop", &screen);
        read_twice();
        assert_eq!(session.row()["state"], "working", "{screen}");
    }
    draw(
        &sandbox,
        &tmux,
        "shop",
        &format!("private words\n{}", QUOTA.replace("models.", "models. token=Zq8vT3xK")),
    );
    let line = "Usage limit reached for all Pro models. token=[redacted]";
    assert_has(&session.becomes("question"), json!({"waiting_for": line, "request": null}));
    assert!(!sandbox.read(".local/state/burgee/state.json").contains("private words"));
    draw(&sandbox, &tmux, "shop", " > Type your message");
    session.becomes("working");
}

#[test]
#[ignore = "needs tmux"]
fn an_allowed_tools_form_takes_the_place_of_its_request() {
    let sandbox = Sandbox::unwatched();
    let (tmux, read_twice) = (sandbox.tmux("t"), counting_reads(&sandbox));
    let _watcher = sandbox.watch();
    let ask =
        json!({"session_id": "c1", "hook_event_name": "PermissionRequest", "tool_name": "mcp__demo__deploy"});
    let hook = format!("echo '{ask}' | '{BURGEE}' hook codex");
    sandbox.native("codex", &format!("{hook}; printf 'Allow the demo server?\\nenter to submit\\n'"));
    tmux.run(&["send-keys", "-t", "%0", "codex", "Enter"]);
    wait_until("it asks", || sandbox.row("c1")["state"] == "permission");
    read_twice();
    assert_eq!(sandbox.row("c1")["state"], "permission");
    tmux.run(&["send-keys", "-t", "%0", r"printf 'Server: demo\nWhich region?\nenter to submit\n'", "Enter"]);
    wait_until("the form shows", || sandbox.row("c1")["state"] == "question");
}

#[test]
#[ignore = "needs tmux"]
fn a_title_holds_back_a_turns_end_and_tells_of_a_halt() {
    let sandbox = Sandbox::unwatched();
    let tmux = sandbox.tmux("t");
    let session = sandbox.agent("gemini", "g1", "shop").in_pane(&tmux, "%0");
    let _watcher = sandbox.watch();
    draw(&sandbox, &tmux, "✦  Working… (shop)", "");
    session.hook("BeforeAgent", json!({"prompt": "go"})).hook("AfterAgent", json!({}));
    wait_until("the turn is held", || {
        sandbox.read(".local/state/burgee/state.json").contains(r#""stopping":true"#)
    });
    assert_eq!(session.row()["state"], "working");
    draw(&sandbox, &tmux, "◇  Ready (shop)", "");
    session.becomes("done");
    session.hook("BeforeAgent", json!({"prompt": "refused"})).becomes("idle");
}

#[test]
#[ignore = "needs tmux"]
fn the_request_that_is_named_is_the_one_that_shows() {
    let sandbox = Sandbox::unwatched();
    let tmux = sandbox.tmux("t");
    let session = sandbox.agent("qwen", "q1", "shop").in_pane(&tmux, "%0");
    let _watcher = sandbox.watch();
    for command in ["make", "make test", "make docs"] {
        let call = json!({"tool_name": "run_shell_command", "tool_input": {"command": command}});
        let notice =
            json!({"notification_type": "permission_prompt", "message": "needs to use run_shell_command"});
        session.hook("PermissionRequest", call).hook("Notification", notice);
    }
    assert_eq!(session.row()["detail"], "make");
    draw(
        &sandbox,
        &tmux,
        "✳ Qwen",
        "o Shell make\n? Shell make test ←\n› 1. Yes, allow once\n? Shell make docs",
    );
    wait_until("the second is named", || session.row()["detail"] == "make test");

    let session = sandbox.claude("a", "blog").in_pane(&tmux, "%0");
    let questions =
        json!([{"question": "Which database?"}, {"question": "Which region?", "options": ["Asia"]}]);
    session.hook(
        "PermissionRequest",
        json!({"tool_name": "AskUserQuestion", "tool_input": {"questions": questions}}),
    );
    draw(&sandbox, &tmux, "blog", "> Which database? Which region?\nWhich region?\n1. Asia");
    let row =
        wait_for("the second question is named", || session.row(), |row| row["detail"] == "Which region?");
    assert_eq!(row["options"], json!(["Asia"]));
}

#[test]
#[ignore = "needs tmux"]
fn an_agent_held_before_its_first_event_has_a_row_that_its_session_takes_over() {
    let sandbox = Sandbox::unwatched();
    let tmux = sandbox.tmux("t");
    let session = sandbox.agent("gemini", "g1", "shop").in_pane(&tmux, "%0");
    let _watcher = sandbox.watch();
    let trust = "│ Do you trust the files in this folder? │\\n│ 1. Trust folder │\\n";
    sandbox.native("gemini", &format!("touch \"$HOME/.gemini/state.json\"; printf '{trust}'"));
    tmux.run(&["send-keys", "-t", "%0", "cd src/shop; gemini", "Enter"]);
    let row = wait_for("it has a row", || sandbox.view()["sessions"][0].clone(), Value::is_object);
    let expected = json!({"agent": "gemini", "state": "question", "project": "shop",
        "waiting_for": "Do you trust the files in this folder?"});
    assert_has(&row, expected);
    tmux.run(&["send-keys", "-t", "%0", "clear", "Enter"]);
    session.hook("BeforeAgent", json!({"prompt": "go"})).becomes("working");
    assert_eq!(column(&sandbox, "id"), ["g1"]);
}

#[test]
#[ignore = "needs tmux"]
fn closing_a_terminal_is_no_death_and_a_crash_in_one_is() {
    let sandbox = Sandbox::unwatched();
    let tmux = sandbox.tmux("t");
    let _watcher = sandbox.watch();
    let [(closed, _), (_, crashed)] = ["closed", "crashed"].map(|id| {
        let pane = tmux.run(&["new-window", "-dP", "-F", "#{pane_id}", "sh"]);
        tmux.run(&["send-keys", "-t", &pane, &format!("sh -c 'echo $$ > ~/{id}; exec sleep 600'"), "Enter"]);
        let pid = wait_for("it runs", || sandbox.read(id), |pid| pid.ends_with('\n')).trim().to_owned();
        sandbox.claude(id, id).with("CLAUDE_PID", &pid).prompt("go").becomes("working");
        (pane, pid)
    });
    wait_until("both shells are known", || {
        sandbox.read(".local/state/burgee/state.json").matches(r#""shell":"#).count() == 2
    });
    tmux.run(&["kill-pane", "-t", &closed]);
    assert!(sandbox.program("sh").args(["-c", &format!("kill -9 {crashed}")]).status().unwrap().success());
    wait_until("both have ended", || column(&sandbox, "state") == ["ended", "ended"]);
    assert_eq!([&sandbox.row("closed")["died"], &sandbox.row("crashed")["died"]], [false, true]);
}

#[test]
#[ignore = "needs tmux"]
fn a_resume_that_asks_for_its_directory_is_a_wait() {
    for (agent, start_sign, line, keys) in [
        ("codex", ".codex/.tmp/new", "Working directory · resume", "enter continue"),
        ("pi", ".pi/agent/new", "Session cwd does not exist: /gone", "enter select"),
    ] {
        let sandbox = Sandbox::unwatched();
        let tmux = sandbox.tmux("t");
        std::fs::create_dir_all(sandbox.path(start_sign).parent().unwrap()).unwrap();
        let _watcher = sandbox.watch();
        sandbox.native(agent, &format!("touch \"$HOME/{start_sign}\"; printf '{line}\\n{keys}\\n'"));
        tmux.run(&["send-keys", "-t", "%0", agent, "Enter"]);
        let row = wait_for("it has a row", || sandbox.view()["sessions"][0].clone(), Value::is_object);
        assert_has(&row, json!({"agent": agent, "state": "question", "waiting_for": line}));
    }
}
