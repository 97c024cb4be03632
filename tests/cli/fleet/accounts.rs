use serde_json::json;

use super::column;
use crate::harness::{Agent, Sandbox};

/// A session that only the registry of this folder knows, so it shows only if burgee finds the folder.
fn registered<'a>(sandbox: &'a Sandbox, id: &str, folder: &str) -> Agent<'a> {
    let session = sandbox.claude(id, id).with("CLAUDE_CONFIG_DIR", sandbox.path(folder).display());
    session.register("idle", json!({}));
    session
}

#[test]
fn one_account_for_each_agent_needs_no_labels() {
    let sandbox = Sandbox::new();
    let _session = registered(&sandbox, "a", ".claude");
    sandbox.agent("codex", "b", "b").prompt("hello");
    // Not accounts: another tool's folder, and a file.
    sandbox.write(".claude-worktrees/shop/README.md", "");
    sandbox.write(".claude-notes", "");
    assert_eq!(column(&sandbox, "account"), ["default", "default"]);
    assert_eq!(sandbox.view()["several_accounts"], false);
}

#[test]
fn siblings_are_found_and_named_by_their_suffix() {
    let sandbox = Sandbox::new();
    let _sessions = [registered(&sandbox, "a", ".claude"), registered(&sandbox, "b", ".claude-work")];
    assert_eq!(column(&sandbox, "account"), ["default", "work"]);
    assert_eq!(sandbox.view()["several_accounts"], true);
}

#[test]
fn a_folder_that_a_hook_has_named_is_remembered_until_it_goes() {
    let sandbox = Sandbox::new();
    let first = registered(&sandbox, "a", "clients/acme/.claude");
    assert_eq!(sandbox.view()["sessions"], json!([]));
    first.prompt("hello");
    assert_eq!(column(&sandbox, "account"), ["acme"]);
    let _second = registered(&sandbox, "b", "clients/acme/.claude");
    assert_eq!(column(&sandbox, "account"), ["acme", "acme"]);
    std::fs::remove_dir_all(sandbox.path("clients")).unwrap();
    assert_eq!(sandbox.view()["several_accounts"], false);
}

#[test]
fn the_config_adds_folders_and_labels_any() {
    let sandbox = Sandbox::new();
    let _sessions = [registered(&sandbox, "a", ".claude"), registered(&sandbox, "b", "other/place")];
    sandbox.config("[[accounts]]\ndir = '~/.claude/'\nlabel = 'Home'\n[[accounts]]\nagent = 'Claude'\ndir = '~/other/place'");
    assert_eq!(column(&sandbox, "account"), ["Home", "place"]);
}

#[test]
fn a_link_or_another_spelling_is_the_same_account() {
    let sandbox = Sandbox::new();
    let _session = registered(&sandbox, "a", ".claude");
    std::os::unix::fs::symlink(".claude", sandbox.path(".claude-main")).unwrap();
    sandbox.claude("b", "b").with("CLAUDE_CONFIG_DIR", sandbox.path(".claude/").display()).prompt("hello");
    assert_eq!(column(&sandbox, "account"), ["default", "default"]);
    assert_eq!(sandbox.view()["several_accounts"], false);
}

#[test]
fn two_folders_never_share_a_label() {
    let sandbox = Sandbox::new();
    let sessions = [registered(&sandbox, "a", "acme/config"), registered(&sandbox, "b", "globex/config")];
    sessions.iter().for_each(|session| _ = session.prompt("hello"));
    assert_eq!(column(&sandbox, "account"), ["acme/config", "globex/config"]);
}

#[test]
fn a_mistake_in_the_config_is_a_problem() {
    let sandbox = Sandbox::new();
    for (entry, hint) in [
        ("dir = '~/nowhere'", "nowhere is not a folder"),
        ("dir = 'relative'", "start it with / or ~"),
        ("dir = '~'\nagent = 'cladue'", "claude or codex"),
    ] {
        sandbox.config(&format!("[[accounts]]\n{entry}"));
        let problems = &sandbox.view()["problems"];
        assert!(problems[0]["message"].as_str().is_some_and(|message| message.contains(hint)), "{problems}");
    }
}

#[test]
fn codex_home_is_an_account() {
    let sandbox = Sandbox::new();
    sandbox
        .agent("codex", "a", "a")
        .with("CODEX_HOME", sandbox.path(".codex-work").display())
        .prompt("hello");
    assert_eq!(column(&sandbox, "account"), ["work"]);
}
