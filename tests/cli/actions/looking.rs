use serde_json::json;

use super::{finish, new_pane};
use crate::harness::{BURGEE, Sandbox, Tmux, wait_until};

/// Sends what a terminal sends when its window gains or loses focus, and waits for tmux to take it in.
fn focus(tmux: &Tmux, terminal: &Tmux, gained: bool) {
    terminal.run(&["send-keys", "-H", "1b", "5b", if gained { "49" } else { "4f" }]);
    wait_until("tmux hears of it", || {
        let client = tmux.run(&[
            "list-clients",
            "-F",
            "#{client_flags} #{==:#{client_name},#{@burgee_focused_client}}",
        ]);
        (client.contains("focused") && client.ends_with('1')) == gained
    });
}

fn set_up(tmux: &Tmux, sandbox: &Sandbox, binary: &str) {
    let setup = sandbox.program(binary).args(["tmux", "setup"]).env("TMUX", tmux.variable()).status();
    assert!(setup.unwrap().success());
}

#[test]
fn seen_clears_a_result_and_never_a_prompt() {
    let sandbox = Sandbox::new();
    let [asking, done, failed] = ["asking", "done", "failed"].map(|id| sandbox.claude(id, "shop"));
    asking.ask_to_run("ls");
    finish(&done);
    failed.prompt("go").hook("StopFailure", json!({"error": "rate_limit"})).becomes("error");
    let states = || [&asking, &done, &failed].map(|agent| agent.row()["state"].clone());
    sandbox.run(&["session", "seen", "asking"]);
    sandbox.run(&["session", "seen", "fail"]);
    assert_eq!(states(), ["permission", "done", "idle"]);
    sandbox.run(&["session", "seen", "--all"]);
    assert_eq!(states(), ["permission", "idle", "idle"]);
    sandbox.fail(&["session", "seen"]);
}

#[test]
#[ignore = "needs tmux"]
fn passing_through_panes_clears_results_and_leaves_prompts() {
    let sandbox = Sandbox::new();
    let tmux = sandbox.tmux("t");
    let awkward = sandbox.path("it's #S ##[x] $(y);");
    std::fs::create_dir(&awkward).unwrap();
    assert!(sandbox.program("cp").arg(BURGEE).arg(&awkward).status().unwrap().success());
    tmux.run(&["set-hook", "-g", "pane-focus-in", "set -g @mine 1"]);
    for _ in 0..2 {
        set_up(&tmux, &sandbox, awkward.join("burgee").to_str().unwrap());
    }
    assert_eq!(tmux.run(&["show-hooks", "-g", "pane-focus-in"]).lines().count(), 2);
    let terminal = tmux.attach();
    focus(&tmux, &terminal, true);
    let panes = ["new-window", "new-window", "split-window"].map(|how| new_pane(&tmux, &[how]));
    let [asking, done, beside] =
        [0, 1, 2].map(|n| sandbox.claude(&format!("s{n}"), "shop").in_pane(&tmux, &panes[n]));
    asking.ask_to_run("ls");
    [&done, &beside].into_iter().for_each(finish);
    for pane in &panes[..2] {
        tmux.run(&["select-window", "-t", pane]);
    }
    done.becomes("idle");
    assert_eq!((&asking.row()["state"], &beside.row()["state"]), (&json!("permission"), &json!("done")));
}

#[test]
#[ignore = "needs tmux"]
fn a_pane_is_in_view_only_while_its_client_is_known_to_have_focus() {
    let sandbox = Sandbox::new();
    let tmux = sandbox.tmux("t");
    set_up(&tmux, &sandbox, BURGEE);
    let agent = sandbox.claude("a", "shop").in_pane(&tmux, "%0");
    let stays_unseen = |why: &str| {
        finish(&agent);
        sandbox.run(&["session", "seen", "--in-view"]);
        assert_eq!(agent.row()["state"], "done", "{why}");
    };
    stays_unseen("no client");
    let terminal = tmux.attach();
    stays_unseen("its terminal has never reported focus");
    focus(&tmux, &terminal, true);
    agent.becomes("idle");
    focus(&tmux, &terminal, false);
    stays_unseen("its window is in the background");
    focus(&tmux, &terminal, true);
    agent.becomes("idle");
    drop(terminal);
    wait_until("the client is forgotten", || {
        tmux.run(&["show", "-gqv", "@burgee_focused_client"]).is_empty()
    });
}

#[test]
#[ignore = "needs tmux"]
fn a_result_that_arrives_in_view_is_seen_at_the_next_key() {
    let sandbox = Sandbox::unwatched();
    let tmux = sandbox.tmux("t");
    set_up(&tmux, &sandbox, BURGEE);
    let terminal = tmux.attach();
    focus(&tmux, &terminal, true);
    let _watcher = sandbox.watch();
    let elsewhere = sandbox.claude("a", "shop").in_pane(&tmux, &new_pane(&tmux, &["split-window"]));
    let watched = sandbox.claude("b", "shop").in_pane(&tmux, "%0");
    finish(&elsewhere);
    watched.prompt("go").becomes("working");
    watched.stop().becomes("done");
    wait_until("a key counts as a look", || {
        terminal.run(&["send-keys", "Space"]);
        watched.row()["state"] == "idle"
    });
    assert_eq!(elsewhere.row()["state"], "done");
}
