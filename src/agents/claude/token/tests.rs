//! The macOS path, against a script that stands in for `security`.

use std::fs;
use std::process::Command;

use super::keychain::Item;
use super::*;

fn login(token: &str) -> String {
    format!(r#"{{"claudeAiOauth":{{"accessToken":"{token}"}}}}"#)
}

/// Reads the token of an account that also has a file, and returns it with the script's arguments.
fn read_with(script: &str, timeout: Duration) -> (Result<String, Unavailable>, String) {
    let folder = tempfile::tempdir().unwrap();
    let dir = folder.path();
    fs::write(dir.join(".credentials.json"), login("from-file")).unwrap();
    fs::write(dir.join("source"), format!("#!/bin/sh\nprintf '%s|' \"$@\" > \"$0.args\"\n{script}\n"))
        .unwrap();
    // Copied by another process: a file that this one had open for writing can be "busy" when run.
    let mut install = Command::new("install");
    assert!(install.args(["-m", "755", "source", "security"]).current_dir(dir).status().unwrap().success());
    let variable = Some("/Users/me/.claude-work".into());
    let account = Account { agent: "claude".into(), label: "work".into(), dir: dir.into(), variable };
    let found = from_claude_code(&account, Some(&dir.join("security")), timeout);
    (
        found.map(|token| token.unwrap().secret().into()),
        fs::read_to_string(dir.join("security.args")).unwrap_or_default(),
    )
}

fn read(script: &str) -> Result<String, Unavailable> {
    read_with(script, Duration::from_secs(60)).0
}

#[test]
fn the_item_is_named_as_claude_code_names_it() {
    let service = |dir| Item::named(dir, "me").service;
    assert_eq!(service(None), "Claude Code-credentials");
    assert_eq!(service(Some("/Users/me/.claude-work")), "Claude Code-credentials-1e91dd84");
    assert_ne!(service(Some("/Users/me/.claude-work/")), "Claude Code-credentials-1e91dd84");
    assert_eq!(service(Some("/Users/e\u{301}")), service(Some("/Users/\u{e9}")));
    let users = ["a.b_c-1", "a b", "é", ""].map(|user| Item::named(None, user).user);
    assert_eq!(users, ["a.b_c-1", "claude-code-user", "claude-code-user", "claude-code-user"]);
}

#[test]
fn security_is_asked_once_for_one_service_and_user() {
    let (token, args) = read_with(&format!("echo '{}'", login("from-keychain")), Duration::from_secs(60));
    assert_eq!(token.unwrap(), "from-keychain");
    assert!(args.starts_with("find-generic-password|-s|Claude Code-credentials-1e91dd84|-a|"), "{args}");
    assert!(args.ends_with("|-w|") && args.matches('|').count() == 6, "{args}");
}

#[test]
fn hex_is_decoded() {
    assert_eq!(read(&format!("echo {}", hex::encode(login("in-hex") + "\n"))).unwrap(), "in-hex");
}

#[test]
fn the_file_serves_when_the_keychain_has_no_login() {
    assert_eq!(read("exit 44").unwrap(), "from-file");
    assert_eq!(read(r#"echo '{"mcpOAuth":{"a":{"accessToken":"mcp"}}}'"#).unwrap(), "from-file");
}

#[test]
fn a_locked_or_hanging_keychain_is_a_refusal() {
    assert!(read("exit 36").unwrap_err().refused);
    assert!(read_with("sleep 600", Duration::from_millis(100)).0.unwrap_err().refused);
}

#[test]
fn a_damaged_item_is_never_taken_for_a_bare_token() {
    let cut_short = r#"{"claudeAiOauth":{"refreshToken":"precious""#;
    for secret in [cut_short.to_owned(), hex::encode(cut_short)] {
        assert!(!read(&format!("echo '{secret}'")).unwrap_err().reason.contains("precious"));
    }
}
