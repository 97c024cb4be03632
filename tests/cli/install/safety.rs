//! Asking, refusing, backing up and leaving no trace.

use std::fs::{self, Permissions};
use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use serde_json::json;

use super::{SETTINGS, Setup, assert_has, succeeds};
use crate::harness::wait_until;

#[test]
fn a_dry_run_shows_the_diff_without_secrets_and_writes_nothing() {
    let setup = Setup::new();
    setup
        .write(SETTINGS, "{\n  \"env\": {\"ANTHROPIC_API_KEY\": \"sk-ant-api03-0123456789abcdefghij\"}\n}\n");
    let files = setup.files();
    let printed = succeeds(&mut setup.command(&["install", "--dry-run", "--yes"]));
    assert_has(&printed, "+    \"SessionStart\": [");
    assert!(!printed.contains("0123456789"), "{printed}");
    assert_eq!(setup.files(), files);

    setup.install();
    let files = setup.files();
    assert_has(&succeeds(&mut setup.command(&["uninstall", "--dry-run"])), "-    \"SessionStart\": [");
    assert_eq!(setup.files(), files);
}

#[test]
fn nothing_is_written_without_a_yes() {
    let setup = Setup::new();
    setup.write(SETTINGS, "{}");
    let files = setup.files();
    assert!(setup.answering("install", "n\n").status.success());
    assert!(setup.answering("install", "\n").status.success());
    let unasked = setup.answering("install", "");
    assert!(!unasked.status.success());
    assert_has(&String::from_utf8_lossy(&unasked.stderr), "--yes");
    assert_eq!(setup.files(), files);
}

#[test]
fn each_file_is_asked_about_separately() {
    let setup = Setup::new();
    setup.write(".tmux.conf", "set -g mouse on\n");
    assert!(setup.answering("install", " Yes\r\nn\n").status.success());
    assert_eq!(setup.events(SETTINGS).len(), 18);
    assert_eq!(setup.read(".tmux.conf"), "set -g mouse on\n");
}

#[test]
fn the_opt_in_asks_again_until_it_has_the_whole_word_yes() {
    let setup = Setup::new();
    setup.install();
    let printed = |answers: &str| String::from_utf8(setup.answering("install", answers).stdout).unwrap();
    let refused = printed(&"y\n".repeat(100));
    assert_has(&refused, "type the whole word yes");
    assert_has(&refused, "Left off");
    assert!(!setup.path(".config").exists());

    setup.config("# mine\n");
    assert_has(&printed("y\nyes\nyes\n"), "any program running as you");
    let config = setup.read(".config/burgee/config.toml");
    assert_eq!(toml::from_str::<serde_json::Value>(&config).unwrap(), json!({"answers": {"enabled": true}}));
    assert_has(&config, "# mine");
    assert!(!printed("yes\n").contains('?'));
}

#[test]
fn a_change_is_summed_up_and_its_diff_comes_on_request() {
    let setup = Setup::new();
    setup.write(SETTINGS, r#"{"statusLine": {"type": "command", "command": "my-line"}}"#);
    let printed = |command, answers| String::from_utf8(setup.answering(command, answers).stdout).unwrap();
    let short = printed("install", "n\n");
    assert_has(&short, "+ add 18 hooks that run burgee\n+ add burgee's status line; yours (`my-line`) stays");
    assert!(short.lines().count() < 8, "{short}");

    let long = printed("install", "sure\nd\ny\n");
    assert_has(&long, "Please answer y or n");
    assert_has(&long, "\"SessionStart\": [");
    assert_eq!(setup.events(SETTINGS).len(), 18);
    assert_has(
        &printed("uninstall", "n\n"),
        "- remove 18 hooks that run burgee\n- remove burgee's status line;",
    );
    setup.set_claude("2.1.332");
    assert_has(&printed("install", "n\n"), "settings.json\n- remove 1 hook that runs burgee\nChange");
}

#[test]
fn a_file_that_does_not_parse_is_refused_by_line() {
    let deep = format!("{{\"a\":{}", "[".repeat(100_000));
    let huge = format!("{{\"a\":\"{}\"}}", "x".repeat(5 << 20));
    for (text, cause) in [
        (&b"{\n  \"a\": 1,\n  // note\n  \"b\": 2\n}"[..], "line 3"),
        (b"{\n  \"a\": 1,\n}", "line 2"),
        (b"{\n  \"a\": 1\n  \"b\": 2\n}", "line 2"),
        (b"{\"a\": ", "line 1"),
        (b"[]", "JSON object"),
        (b"{\"hooks\": []}", "hooks is not an object"),
        (b"{\"hooks\": {\"Stop\": {}}}", "hooks.Stop is not a list"),
        (b"{\"statusLine\": \"date\"}", "statusLine is not an object"),
        (b"{\"a\": \"caf\xe9\"}", "UTF-8"),
        (deep.as_bytes(), "depth"),
        (huge.as_bytes(), "over the limit"),
    ] {
        let setup = Setup::new();
        let path = setup.write(SETTINGS, text);
        let message = setup.refused();
        assert_has(&message, "~/.claude/settings.json");
        assert_has(&message, cause);
        assert!(fs::read(path).unwrap() == text && !setup.state("").exists());
    }
}

#[test]
fn one_broken_file_does_not_hold_up_the_others() {
    let setup = Setup::new();
    setup.write(SETTINGS, "{,}");
    setup.write(".claude-work/settings.json", "{}");
    setup.refused();
    assert_eq!(setup.events(".claude-work/settings.json").len(), 18);
}

#[test]
fn a_file_that_changes_during_the_question_is_not_overwritten() {
    let setup = Setup::new();
    setup.write(SETTINGS, "{}");
    let mut install = setup.command(&["install"]);
    let mut install =
        install.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    BufReader::new(install.stdout.as_mut().unwrap()).read_until(b'?', &mut Vec::new()).unwrap();
    setup.write(SETTINGS, r#"{"model": "opus"}"#);
    install.stdin.take().unwrap().write_all(b"y\n").unwrap();
    let output = install.wait_with_output().unwrap();
    assert!(!output.status.success());
    assert_has(&String::from_utf8_lossy(&output.stderr), "changed it meanwhile");
    assert_eq!(setup.read(SETTINGS), r#"{"model": "opus"}"#);
}

#[test]
fn a_link_and_its_targets_mode_survive() {
    let setup = Setup::new();
    let real = setup.write("dotfiles/claude.json", "{}\n");
    fs::set_permissions(&real, Permissions::from_mode(0o640)).unwrap();
    let link = setup.link("../dotfiles/claude.json", SETTINGS);
    setup.link(&link, ".claude-work/settings.json");
    let files = setup.files();
    assert_eq!(setup.install().matches("Claude Code: ").count(), 1);
    assert!(link.is_symlink());
    assert_eq!(setup.events("dotfiles/claude.json").len(), 18);
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o640);
    setup.uninstall();
    assert_eq!(setup.files(), files);
}

#[test]
fn a_read_only_target_is_refused_by_name() {
    let setup = Setup::new();
    let real = setup.write("store/claude.json", "{}");
    fs::set_permissions(&real, Permissions::from_mode(0o444)).unwrap();
    setup.link(&real, SETTINGS);
    assert_has(&setup.refused(), "store/claude.json is read-only");
    assert_eq!(setup.read(SETTINGS), "{}");
}

#[test]
fn the_backup_is_private_and_holds_the_old_bytes() {
    let setup = Setup::new();
    setup.write(SETTINGS, "{ \"a\": 1 }");
    let printed = setup.install();
    let backup = printed.lines().find_map(|line| line.split_once("is kept as ~/")).unwrap().1;
    assert_eq!(setup.read(backup), "{ \"a\": 1 }");
    assert_eq!(setup.path(backup).metadata().unwrap().permissions().mode() & 0o077, 0);
}

#[test]
fn nothing_is_changed_when_no_backup_can_be_made() {
    let setup = Setup::new();
    setup.write(SETTINGS, "{}");
    setup.write(".local/state/burgee/backups", "in the way");
    assert_has(&setup.refused(), "backups");
    assert_eq!(setup.read(SETTINGS), "{}");
}

#[test]
fn a_closed_pipe_does_not_stop_it_halfway() {
    let setup = Setup::new();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    assert!(setup.command(&["install", "--yes"]).stdout(writer).status().unwrap().success());
    assert_eq!(setup.events(SETTINGS).len(), 18);
}

#[test]
fn uninstall_stops_the_watcher_and_leaves_only_the_users_data() {
    let setup = Setup::new();
    setup.write(SETTINGS, "{}");
    setup.config("# mine\n");
    let mut expected: Vec<_> = setup.files().into_keys().collect();
    setup.install();
    let mut watcher = setup.watch();
    let agent = setup.claude("a", "api");
    agent.prompt("hello").ask_to_run("make").statusline(json!({}));
    setup.run(&["session", "rename", "a", "Mine"]);
    setup.run(&["config", "set", "widget.private", "true"]);
    setup.run(&["statusline", "--wrap", "echo mine"]);
    wait_until("the feed is written", || setup.state("widget/feed.json").exists());

    assert_has(&setup.uninstall(), "What is yours stays in ~/.local/state/burgee");
    watcher.0.wait().unwrap();
    expected.push(".local/state/burgee/tidy.json".into());
    expected.sort();
    assert_eq!(setup.files().into_keys().collect::<Vec<_>>(), expected);

    agent.prompt("a session that was still open");
    assert_eq!(setup.read(SETTINGS), "{}");
}

#[test]
fn of_every_stored_format_only_the_users_choices_stay() {
    let setup = Setup::new();
    let fixtures = format!("{}/tests/fixtures/v1/.", env!("CARGO_MANIFEST_DIR"));
    fs::create_dir_all(setup.state("")).unwrap();
    succeeds(setup.program("cp").args(["-R", &fixtures]).arg(setup.state("")));
    fs::create_dir_all(setup.path(".config/burgee")).unwrap();
    for name in ["config.toml", "templates", "themes"] {
        fs::rename(setup.state(name), setup.path(".config/burgee").join(name)).unwrap();
    }
    setup.uninstall();
    let files = setup.files();
    let kept = |folder| files.keys().filter_map(|path| path.strip_prefix(folder)).collect::<Vec<_>>();
    assert_eq!(kept(".local/state/burgee/"), ["alerts.json", "kept.json", "tidy.json"]);
    assert_eq!(kept(".config/burgee/"), ["config.toml", "templates/tmux.hbs", "themes/mine.toml"]);
}

#[test]
fn the_first_receipt_format_still_opens() {
    let setup = Setup::new();
    let receipt = include_str!("../../fixtures/v1/install.json");
    setup.write(
        ".local/state/burgee/install.json",
        receipt.replace("/home/dev", setup.home().to_str().unwrap()),
    );
    setup.write(".local/state/burgee/backups/work-settings.json.20260301-080000-1a2b3c4d", "{ }");
    setup.write("work/settings.json", r#"{"statusLine":{"type":"command","command":"burgee statusline"}}"#);
    setup.uninstall();
    assert_eq!(setup.read("work/settings.json"), "{ }");
}
