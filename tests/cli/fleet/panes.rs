//! What pane titles tell, with a real tmux and stand-ins for the agents.

use serde_json::json;

use super::gemini::ask;
use crate::harness::{Agent, BURGEE, Sandbox, Tmux, wait_for, wait_until};

/// Opens a window that runs `command` under this title, and returns its pane.
fn open(tmux: &Tmux, command: &str, title: &str) -> String {
    let pane = tmux.run(&["new-window", "-dP", "-F", "#{pane_id}", &format!("{command}; exec sh")]);
    retitle(tmux, &pane, title);
    pane
}

fn retitle(tmux: &Tmux, pane: &str, title: &str) {
    tmux.run(&["select-pane", "-t", pane, "-T", title]);
}

/// The panes that show a glyph.
fn marked(tmux: &Tmux) -> Vec<String> {
    let panes = tmux.run(&["list-panes", "-a", "-F", "#{?@burgee_pane,#{pane_id},}"]);
    panes.split_whitespace().map(Into::into).collect()
}

/// A session of a server that was started in pane `%0`. The stand-in client runs until it reads a line.
fn hosted<'a>(sandbox: &'a Sandbox, tmux: &Tmux, id: &str, project: &str) -> Agent<'a> {
    let index = sandbox.read(".codex/session_index.jsonl")
        + &format!("{}\n", json!({"id": id, "thread_name": "Tidy up"}));
    sandbox.write(".codex/session_index.jsonl", index);
    let session = sandbox.agent("codex", id, project).in_pane(tmux, "%0");
    session.prompt("tidy up");
    session
}

fn connected(sandbox: &Sandbox) -> Tmux<'_> {
    sandbox.native("codex", "");
    let tmux = sandbox.tmux("t");
    assert!(sandbox.burgee(&["tmux", "setup"]).env("TMUX", tmux.variable()).status().unwrap().success());
    tmux
}

#[test]
#[ignore = "needs tmux"]
fn a_shared_session_is_linked_by_its_title_only_where_codex_runs_and_nothing_else_fits() {
    let sandbox = Sandbox::unwatched();
    let tmux = connected(&sandbox);
    open(&tmux, "true", "Tidy up | docs");
    open(&tmux, "codex", "Tidy up | blog");
    let shop = open(&tmux, "codex", "⠹ Tidy up | shop");
    let _sessions = [("killed", "docs"), ("twin1", "blog"), ("twin2", "blog"), ("sure", "shop")]
        .map(|(id, project)| hosted(&sandbox, &tmux, id, project));
    let _watcher = sandbox.watch();
    assert_eq!(wait_for("a pane is marked", || marked(&tmux), |panes| !panes.is_empty()), [shop]);
    for id in ["killed", "twin1", "twin2"] {
        assert_eq!(sandbox.row(id)["host"], json!(null), "{id}");
    }
}

#[test]
#[ignore = "needs tmux"]
fn quitting_the_client_ends_a_finished_session_and_only_unlinks_a_busy_one() {
    let sandbox = Sandbox::unwatched();
    let tmux = connected(&sandbox);
    let panes = ["shop", "blog"].map(|project| open(&tmux, "codex", &format!("Tidy up | {project}")));
    let (finished, busy) = (hosted(&sandbox, &tmux, "c1", "shop"), hosted(&sandbox, &tmux, "c2", "blog"));
    finished.stop();
    let _watcher = sandbox.watch();
    wait_until("both are linked", || marked(&tmux) == panes);
    panes.iter().for_each(|pane| _ = tmux.run(&["send-keys", "-t", pane, "Enter"]));
    finished.becomes("ended");
    wait_until("no glyph is left", || marked(&tmux).is_empty());
    assert_eq!(busy.row()["state"], "working");
}

#[test]
#[ignore = "needs tmux"]
fn a_pane_that_moves_to_another_conversation_takes_its_glyph() {
    let sandbox = Sandbox::unwatched();
    let tmux = connected(&sandbox);
    let pane = open(&tmux, "codex", "Tidy up | shop");
    let old = hosted(&sandbox, &tmux, "old", "shop");
    let _watcher = sandbox.watch();
    wait_until("it is linked", || old.row()["host"] == "tmux");
    let id = "01a2aee9-e486-71b0-b5d3-b151b5e32c9a";
    retitle(&tmux, &pane, &format!("{}... | shop", &id[..29]));
    let new = hosted(&sandbox, &tmux, id, "shop");
    wait_until("the link moves", || new.row()["host"] == "tmux" && old.row()["host"].is_null());
}

#[test]
#[ignore = "needs tmux"]
fn codex_with_no_server_is_in_the_pane_that_its_hooks_name() {
    let sandbox = Sandbox::unwatched();
    let tmux = connected(&sandbox);
    let payload = json!({"session_id": "c1", "hook_event_name": "UserPromptSubmit"});
    sandbox.native("codex", &format!("echo '{payload}' | '{BURGEE}' hook codex"));
    let _watcher = sandbox.watch();
    let pane = open(&tmux, "codex", "anything");
    assert_eq!(wait_for("a pane is marked", || marked(&tmux), |panes| !panes.is_empty()), [pane]);
}

#[test]
#[ignore = "needs tmux"]
fn gemini_is_working_once_its_title_has_shown_the_dialog_and_moved_on() {
    let sandbox = Sandbox::unwatched();
    let tmux = sandbox.tmux("t");
    let real = sandbox.program("sh").args(["-c", "command -v tmux"]).output().unwrap().stdout;
    let real = String::from_utf8(real).unwrap();
    let counted = r#"case "$*" in *pane_title*) echo >> "$HOME/looks"; esac"#;
    sandbox.script("tmux", &format!("{counted}\nexec {} \"$@\"", real.trim()));
    let show = |title: &str| {
        retitle(&tmux, "%0", title);
        let before = sandbox.read("looks").len();
        wait_until("the title has been read", || sandbox.read("looks").len() > before + 3);
    };
    let session = sandbox.agent("gemini", "g1", "shop").in_pane(&tmux, "%0");
    let _watcher = sandbox.watch();
    ask(&session, json!({"type": "exec", "command": "make"}));
    for title in ["✦  Working… (shop)", "✋  Action Required (shop)"] {
        show(title);
        assert_eq!(session.row()["state"], "permission", "{title}");
    }
    retitle(&tmux, "%0", "✦  Working… (shop)");
    session.becomes("working");
}

/// A thread that began as a copy of `parent`, and so has its name.
fn forked<'a>(sandbox: &'a Sandbox, tmux: &Tmux, id: &str, parent: &str, side_panel: bool) -> Agent<'a> {
    let header = json!({"id": id, "forked_from_id": parent, "attached_thread": side_panel});
    sandbox.agent("codex", id, "shop").log(json!({"type": "session_meta", "payload": header}));
    hosted(sandbox, tmux, id, "shop")
}

#[test]
#[ignore = "needs tmux"]
fn a_fork_takes_its_parents_pane_until_the_parent_is_used_again() {
    let sandbox = Sandbox::unwatched();
    let tmux = connected(&sandbox);
    open(&tmux, "codex", "Tidy up | shop");
    let parent = hosted(&sandbox, &tmux, "parent", "shop");
    let _watcher = sandbox.watch();
    wait_until("it is linked", || parent.row()["host"] == "tmux");
    parent.stop();
    let fork = forked(&sandbox, &tmux, "fork", "parent", false);
    wait_until("the link moves", || fork.row()["host"] == "tmux" && parent.row()["host"].is_null());
    fork.stop().becomes("done");
    parent.prompt("back again");
    wait_until("it moves back", || parent.row()["host"] == "tmux" && fork.row()["host"].is_null());
}

#[test]
#[ignore = "needs tmux"]
fn a_side_panel_shares_its_parents_pane_whichever_title_shows() {
    let sandbox = Sandbox::unwatched();
    let tmux = connected(&sandbox);
    open(&tmux, "codex", "A side question | shop");
    let parent = hosted(&sandbox, &tmux, "parent", "shop");
    let panel = forked(&sandbox, &tmux, "panel", "parent", true);
    let index = ".codex/session_index.jsonl";
    sandbox.write(
        index,
        format!("{}{}\n", sandbox.read(index), json!({"id": "panel", "thread_name": "A side question"})),
    );
    let _watcher = sandbox.watch();
    wait_until("both are linked", || parent.row()["host"] == "tmux" && panel.row()["host"] == "tmux");
}
