//! Terminals and multiplexers other than tmux, through stand-ins for their programs.

use serde_json::json;

use super::{recorder, runs};
use crate::harness::{IS_MACOS, Sandbox, wait_for};

#[test]
fn herdr_is_asked_for_the_tab_and_then_the_pane_and_its_refusal_shows() {
    let sandbox = Sandbox::new();
    recorder(&sandbox, "herdr", r#"[ "$HERDR_SOCKET_PATH" = /h.sock ]"#);
    let agent =
        sandbox.claude("a", "shop").with("TERM_PROGRAM", "Apple_Terminal").with("HERDR_PANE_ID", "w1:p2");
    let agent = agent.with("HERDR_TAB_ID", "w1:t1").with("HERDR_SOCKET_PATH", "/h.sock");
    agent.prompt("go");
    assert_eq!((agent.row()["host"].take(), sandbox.run(&["jump", "a"])), (json!("herdr"), String::new()));
    assert_eq!(runs(&sandbox, "herdr", 2), ["tab|focus|w1:t1", "agent|focus|w1:p2"]);
    sandbox.script("herdr", "echo 'no such pane' >&2; exit 1");
    let said = if IS_MACOS { sandbox.run(&["jump", "a"]) } else { sandbox.fail(&["jump", "a"]) };
    assert!(said.contains("herdr failed: no such pane"), "{said}");
}

#[test]
fn what_embeds_ghostty_is_not_called_ghostty() {
    let sandbox = Sandbox::new();
    for (id, bundle, host) in [
        ("a", "com.cmuxterm.app", json!("cmux")),
        ("b", "com.mitchellh.ghostty", json!("Ghostty")),
        ("c", "com.ameba.SwiftBar", json!("Ghostty")),
        ("d", "app.embeds.it", json!(null)),
    ] {
        let agent =
            sandbox.claude(id, "shop").with("TERM_PROGRAM", "ghostty").with("__CFBundleIdentifier", bundle);
        assert_eq!(agent.prompt("go").row()["host"], host, "{bundle}");
    }
}

#[test]
fn a_terminal_that_a_click_opens_does_not_inherit_the_menus_bundle_id() {
    let sandbox = Sandbox::new();
    sandbox.script("claude", "");
    sandbox.script("own-terminal", r#"echo "[$__CFBundleIdentifier]" >"$HOME/bundle""#);
    sandbox.config("[sessions]\nterminal = ['own-terminal']");
    let mut click = sandbox.burgee(&["new", "."]);
    assert!(click.env("__CFBundleIdentifier", "com.ameba.SwiftBar").status().unwrap().success());
    wait_for("it opens", || sandbox.read("bundle"), |bundle| bundle == "[]\n");
}

#[test]
fn wezterm_with_several_windows_says_which_one_it_could_not_raise() {
    let sandbox = Sandbox::new();
    sandbox.script("wezterm", r#"cat "$HOME/panes""#);
    let agent = sandbox.claude("a", "shop").with("TERM_PROGRAM", "WezTerm").with("WEZTERM_PANE", 7);
    agent.prompt("go");
    let jump = |other_window: u32| {
        let own = json!({"pane_id": 7, "window_id": 1, "window_title": "Fix it", "workspace": "work"});
        sandbox.write("panes", json!([{"pane_id": 1, "window_id": other_window}, own]).to_string());
        sandbox.run(&["jump", "a"])
    };
    assert_eq!(jump(1), "");
    assert!(jump(0).ends_with("It is in 'Fix it' in the workspace work.\n"));
}
