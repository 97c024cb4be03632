use serde_json::json;

use super::{end, finish, new_pane, pass_time, recorder, runs, shown_pane};
use crate::harness::{BURGEE, Sandbox, wait_until};

#[test]
#[ignore = "needs tmux"]
fn a_jump_lands_on_the_exact_pane_and_counts_as_a_look() {
    let sandbox = Sandbox::new();
    let tmux = sandbox.tmux("t");
    let panes = [&["split-window"][..], &["new-window"], &["new-session", "-s", "other"]]
        .map(|how| new_pane(&tmux, how));
    let _terminal = tmux.attach();
    let agents = [0, 1, 2].map(|n| sandbox.claude(&format!("s{n}-x"), "shop").in_pane(&tmux, &panes[n]));
    finish(&agents[0]);
    agents[1].ask_to_run("ls");
    agents[2].prompt("go").hook("StopFailure", json!({"error": "server_error"})).becomes("error");
    for (n, state) in [(2, "idle"), (0, "idle"), (1, "permission")] {
        assert_eq!(sandbox.run(&["jump", &format!("s{n}")]), "");
        assert_eq!(shown_pane(&tmux), panes[n]);
        assert_eq!(agents[n].row()["state"], state);
    }
}

#[test]
#[ignore = "needs tmux"]
fn the_key_goes_to_the_longest_wait_and_again_to_the_next() {
    let sandbox = Sandbox::unwatched();
    let tmux = sandbox.tmux("t");
    let terminal = tmux.attach();
    tmux.run(&["run-shell", &format!("{BURGEE} tmux setup")]);
    terminal.run(&["send-keys", "C-b", "g"]);
    wait_until("it says so", || terminal.screen().contains("Nothing is waiting for you."));

    let panes = [(); 4].map(|()| new_pane(&tmux, &["new-window"]));
    let agents = [0, 1, 2, 3].map(|n| sandbox.claude(&format!("s{n}"), "shop").in_pane(&tmux, &panes[n]));
    finish(&agents[3]);
    let unreachable = sandbox.claude("nowhere", "shop");
    for agent in [&unreachable, &agents[2], &agents[0], &agents[1]] {
        agent.ask_to_run("ls");
    }
    let press = |n: usize| {
        terminal.run(&["send-keys", "C-b", "g"]);
        wait_until(&format!("pane {n} shows"), || shown_pane(&tmux) == panes[n]);
    };
    [2, 0, 1, 2].into_iter().for_each(press);
    agents[2].finish_running("ls");
    press(0);
    tmux.run(&["select-window", "-t", "%0"]);
    pass_time(&sandbox, 61_000);
    press(0);
    for agent in [&unreachable, &agents[0], &agents[1]] {
        agent.finish_running("ls");
    }
    press(3);
}

#[test]
#[ignore = "needs tmux"]
fn a_pane_of_the_same_id_on_another_server_is_not_guessed() {
    let sandbox = Sandbox::new();
    let tmux = sandbox.tmux("t");
    let pane = new_pane(&tmux, &["new-window"]);
    let _terminal = tmux.attach();
    let earlier_server = format!("{},1,0", tmux.socket.display());
    let stale = sandbox.claude("stale", "shop").with("TMUX", earlier_server).with("TMUX_PANE", &pane);
    let gone = sandbox.claude("gone", "shop").in_pane(&tmux, "%99");
    for agent in [&stale, &gone] {
        finish(agent);
        assert!(sandbox.fail(&["jump", &agent.id]).contains("is gone"));
        assert_eq!((shown_pane(&tmux), &agent.row()["state"]), ("%0".into(), &json!("done")));
    }
}

#[test]
#[ignore = "needs tmux"]
fn an_editor_started_from_tmux_is_not_mistaken_for_that_pane() {
    let sandbox = Sandbox::new();
    recorder(&sandbox, "code", "");
    recorder(&sandbox, "open", "");
    let (tmux, editor) = (sandbox.tmux("t"), sandbox.tmux("editor"));
    let pane = new_pane(&tmux, &["new-window"]);
    let _terminal = tmux.attach();
    let agent = sandbox.claude("a", "shop").in_pane(&tmux, &pane).with("TERM_PROGRAM", "vscode");
    let agent = agent.with("CLAUDE_PID", editor.run(&["display", "-p", "#{pane_pid}"]));
    finish(&agent);
    sandbox.run(&["jump", "a"]);
    assert!((sandbox.read("code.log") + &sandbox.read("open.log")).contains("src/shop"));
    assert_eq!(shown_pane(&tmux), "%0");
}

#[test]
#[ignore = "needs tmux"]
fn the_terminal_around_the_client_is_raised_and_not_the_one_that_started_tmux() {
    let sandbox = Sandbox::new();
    recorder(&sandbox, "wezterm", "echo \"$WEZTERM_UNIX_SOCKET\" > socket");
    recorder(&sandbox, "open", "");
    let (tmux, terminal) = (sandbox.tmux("t"), sandbox.tmux("terminal"));
    let around = "env -u TMUX -u TMUX_PANE TERM_PROGRAM=WezTerm WEZTERM_PANE=7 WEZTERM_UNIX_SOCKET=/w";
    terminal.run(&["respawn-pane", "-k", &format!("exec {around} tmux -S {} attach", tmux.socket.display())]);
    wait_until("a client attaches", || !shown_pane(&tmux).is_empty());
    let agent = sandbox.claude("a", "shop").in_pane(&tmux, "%0").with("WEZTERM_PANE", 1);
    finish(&agent);
    sandbox.run(&["jump", "a"]);
    assert_eq!(runs(&sandbox, "wezterm", 2)[0], "cli|--no-auto-start|activate-pane|--pane-id|7");
    assert_eq!(sandbox.read("socket"), "/w\n");
}

#[test]
#[ignore = "needs tmux"]
fn a_jump_goes_out_through_a_nested_tmux_but_not_to_a_pane_that_its_client_only_inherited() {
    for nested in [true, false] {
        let sandbox = Sandbox::new();
        let (inner, outer) = (sandbox.tmux("inner"), sandbox.tmux("outer"));
        let _terminal = outer.attach();
        let inherited =
            if nested { String::new() } else { format!("TMUX={} TMUX_PANE=%0", inner.variable()) };
        let attach = format!("{inherited} exec tmux -S {} attach", inner.socket.display());
        let holder = outer.run(&["new-window", "-d", "-P", "-F", "#{pane_id}", &attach]);
        wait_until("a client attaches", || !shown_pane(&inner).is_empty());
        let pane = new_pane(&inner, &["new-window"]);
        let agent = sandbox.claude("a", "shop").in_pane(&inner, &pane);
        finish(&agent);
        sandbox.run(&["jump", "a"]);
        assert_eq!((shown_pane(&inner), shown_pane(&outer) == holder), (pane, nested));
    }
}

#[test]
#[ignore = "needs tmux"]
fn with_no_client_the_pane_is_selected_and_the_callers_terminal_attaches() {
    let sandbox = Sandbox::new();
    let (tmux, terminal) = (sandbox.tmux("t"), sandbox.tmux("terminal"));
    let pane = new_pane(&tmux, &["new-window"]);
    let agent = sandbox.claude("a", "shop").in_pane(&tmux, &pane);
    finish(&agent);
    sandbox.config("[sessions]\nterminal = ['false']");
    assert!(sandbox.run(&["jump", "a"]).contains("attach-session"));
    assert_eq!(tmux.run(&["display", "-p", "#{pane_id}"]), pane);
    sandbox.config("");
    terminal.run(&["respawn-pane", "-k", "env", "-u", "TMUX", BURGEE, "jump", "a"]);
    wait_until("it attaches", || shown_pane(&tmux) == pane);
}

#[test]
fn a_jump_that_goes_nowhere_says_why_and_is_not_a_look() {
    let sandbox = Sandbox::new();
    sandbox.script("wezterm", "echo 'no such pane' >&2; exit 1");
    sandbox.script("open", "exit 1");
    let bare = sandbox.claude("bare", "shop");
    let failing = sandbox.claude("failing", "shop").with("TERM_PROGRAM", "WezTerm").with("WEZTERM_PANE", 1);
    for (agent, cause) in [(&bare, "has not said which terminal"), (&failing, "wezterm failed: no such pane")]
    {
        finish(agent);
        assert!(sandbox.fail(&["jump", &agent.id]).contains(cause), "{cause}");
        assert_eq!(agent.row()["state"], "done");
    }
    end(&bare);
    assert!(sandbox.fail(&["jump", "bare"]).contains("`burgee resume bare`"));
}

#[test]
#[cfg(all(target_os = "linux", not(feature = "darwin-rules")))]
fn the_editors_extension_gets_its_window_first_and_then_the_link() {
    let sandbox = Sandbox::new();
    recorder(&sandbox, "code", "");
    recorder(&sandbox, "xdg-open", "");
    let agent = sandbox.claude("a1", "it's (a) dir").with("CLAUDE_CODE_ENTRYPOINT", "claude-vscode");
    finish(&agent);
    sandbox.run(&["jump", "a1"]);
    assert_eq!(runs(&sandbox, "code", 1), [agent.cwd.to_str().unwrap()]);
    assert_eq!(runs(&sandbox, "xdg-open", 1), ["vscode://anthropic.claude-code/open?session=a1"]);
}
