use serde_json::{Value, json};

use super::{SETTINGS, Setup, assert_has, handler, runs, succeeds};
use crate::harness::BURGEE;

const THEIRS: &str = r#"{
    "zebra": 1.10,
    "big": 123456789012345678901234567890,
    "env": {"NAME": "caf\u00e9"},
    "hooks": {
        "Stop": [
            {"hooks": [{"type": "command", "command": "say done"}]}
        ],
        "Setup": [
            {"hooks": [{"type": "command", "command": "echo burgee hook claude"}]}
        ]
    },
    "apple": []
}
"#;

#[test]
fn other_keys_and_hooks_keep_their_order_and_spelling() {
    let setup = Setup::new();
    setup.write(SETTINGS, THEIRS);
    setup.install();
    let (text, settings) = (setup.read(SETTINGS), setup.json(SETTINGS));
    let mut lines = text.lines().map(|line| line.trim_end_matches(','));
    for theirs in THEIRS.lines() {
        assert!(lines.any(|line| line == theirs.trim_end_matches(',')), "{theirs} moved or changed:\n{text}");
    }
    assert_eq!(handler(&settings, "Stop")["command"], runs("hook claude"));
    assert_eq!(setup.events(SETTINGS).len(), 19);
}

#[test]
fn a_second_install_changes_nothing() {
    let setup = Setup::new();
    setup.write(SETTINGS, THEIRS);
    setup.install();
    let files = setup.files();
    assert_has(&setup.install(), "is up to date");
    assert_eq!(setup.files(), files);
}

#[test]
fn uninstall_gives_back_the_bytes_however_the_file_was_saved() {
    let (crlf, bom, tabs) =
        (THEIRS.replace('\n', "\r\n"), format!("\u{feff}{THEIRS}"), THEIRS.replace("    ", "\t"));
    let odd = [
        r#"{"hooks":{"Stop":[]},"statusLine":null}"#,
        r#"{"hooks":null}"#,
        r#"{"hooks":{},"hooks":{"A":[]}}"#,
    ];
    for text in [THEIRS, &crlf, &bom, &tabs, "", " \n", "{}"].into_iter().chain(odd) {
        let setup = Setup::new();
        setup.write(SETTINGS, text);
        let files = setup.files();
        setup.install();
        assert_eq!(handler(&setup.json(SETTINGS), "Stop")["command"], runs("hook claude"), "{text}");
        assert_eq!(setup.read(SETTINGS).replace("\r\n", "").contains('\n'), text != crlf);
        setup.uninstall();
        assert_eq!(setup.files(), files);
    }
}

#[test]
fn uninstall_keeps_what_was_added_since_and_removes_only_ours() {
    let setup = Setup::new();
    let theirs = json!({"type": "command", "command": "afplay ping"});
    let line = json!({"type": "command", "command": "my-line", "padding": 0});
    setup.write(SETTINGS, json!({"hooks": {"Notification": []}, "statusLine": line}).to_string());
    setup.install();
    setup.edit(SETTINGS, |settings| {
        settings["model"] = "opus".into();
        settings["hooks"]["Stop"][0]["hooks"].as_array_mut().unwrap().push(theirs.clone());
    });
    setup.uninstall();
    let hooks = json!({"Notification": [], "Stop": [{"hooks": [theirs]}]});
    assert_eq!(setup.json(SETTINGS), json!({"hooks": hooks, "statusLine": line, "model": "opus"}));
}

#[test]
fn an_edit_between_two_installs_survives_uninstall() {
    let setup = Setup::with_claude("2.1.100");
    setup.write(SETTINGS, "{}");
    setup.install();
    setup.edit(SETTINGS, |settings| settings["model"] = "opus".into());
    setup.set_claude(super::LATEST);
    setup.install();
    setup.uninstall();
    assert_eq!(setup.json(SETTINGS), json!({"model": "opus"}));
}

#[test]
fn uninstall_needs_no_receipt() {
    let setup = Setup::new();
    setup.write(SETTINGS, THEIRS);
    setup.install();
    std::fs::remove_dir_all(setup.state("")).unwrap();
    setup.uninstall();
    assert_eq!(setup.read(SETTINGS), THEIRS);
}

#[test]
fn hooks_newer_than_the_installed_version_are_left_out() {
    for (version, has, lacks) in [
        ("2.1.337", "Interrupt", "WorktreeCreate"),
        ("2.1.332", "PostToolBatch", "Interrupt"),
        ("2.1.77", "PostCompact", "StopFailure"),
        ("2.1.9", "PermissionRequest", "PostCompact"),
        ("2.0.30", "Stop", "PermissionRequest"),
        ("no idea", "PermissionRequest", "PostToolUseFailure"),
    ] {
        let setup = Setup::with_claude(version);
        setup.install();
        let events = setup.events(SETTINGS);
        assert!(events.contains(&has.into()) && !events.contains(&lacks.into()), "{version}: {events:?}");
    }
}

#[test]
fn a_downgrade_takes_newer_hooks_out_and_an_unknown_version_does_not() {
    let setup = Setup::new();
    setup.install();
    setup.script("claude", "exit 1");
    assert_has(&setup.install(), "is up to date");
    setup.set_claude("2.1.332");
    setup.install();
    assert!(setup.json(SETTINGS)["hooks"].get("Interrupt").is_none());
}

#[test]
fn a_home_with_no_agent_gets_the_established_hooks_and_loses_every_trace() {
    let setup = Setup::bare();
    let files = setup.files();
    setup.install();
    assert_eq!(setup.events(SETTINGS).len(), 11);
    setup.uninstall();
    assert_eq!(setup.files(), files);
    assert!(!setup.path(".claude").exists() && !setup.state("").exists());
}

#[test]
fn the_permission_hook_can_wait_for_an_answer() {
    let setup = Setup::new();
    setup.install();
    let expected = json!({"type": "command", "command": runs("hook claude"), "timeout": 86400});
    assert_eq!(*handler(&setup.json(SETTINGS), "PermissionRequest"), expected);
}

#[test]
fn hooks_written_by_hand_are_not_doubled() {
    let setup = Setup::new();
    let by_hand = |command: &str| json!({"hooks": [{"type": "command", "command": command}]});
    let mut filtered = by_hand("burgee hook claude");
    filtered["matcher"] = "Bash".into();
    let stop = [by_hand("burgee hook claude"), by_hand("~/.cargo/bin/burgee  hook claude")];
    setup.write(SETTINGS, json!({"hooks": {"Stop": stop, "PreToolUse": [filtered]}}).to_string());
    setup.install();
    let settings = setup.json(SETTINGS);
    let ours = json!([{"hooks": [{"type": "command", "command": runs("hook claude"), "timeout": 10}]}]);
    assert_eq!([&settings["hooks"]["Stop"], &settings["hooks"]["PreToolUse"]], [&ours, &ours]);
}

#[test]
fn an_existing_status_line_is_wrapped_once_and_still_shows() {
    let setup = Setup::new();
    let line =
        json!({"type": "command", "command": "echo \"it's $((20 + 3))\" | tr 3 7 # mine", "padding": 2});
    setup.write(SETTINGS, json!({"statusLine": line}).to_string());
    setup.install();
    let moved = setup.move_burgee("new place/burgee");
    succeeds(&mut setup.command_at(&moved, &["install", "--yes"]));
    let ours = setup.json(SETTINGS)["statusLine"].clone();
    let command = ours["command"].as_str().unwrap();
    assert_eq!(command.matches("statusline").count(), 1, "{command}");
    assert_has(command, r#"exec "$HOME"/'new place/burgee' statusline --wrap"#);
    assert_eq!((&ours["padding"], &ours["refreshInterval"]), (&json!(2), &json!(5)));
    assert_has(&String::from_utf8(setup.shell(&ours["command"], "{}").stdout).unwrap(), "it's 27");
    succeeds(&mut setup.command_at(&moved, &["uninstall", "--yes"]));
    assert_eq!(setup.json(SETTINGS), json!({"statusLine": line}));
}

#[test]
fn a_refresh_interval_of_the_users_stays() {
    for seconds in [5, 60] {
        let setup = Setup::new();
        let line = json!({"type": "command", "command": "my-line", "refreshInterval": seconds});
        setup.write(SETTINGS, json!({"statusLine": line}).to_string());
        setup.install();
        setup.edit(SETTINGS, |settings| settings["model"] = "opus".into());
        setup.uninstall();
        assert_eq!(setup.json(SETTINGS)["statusLine"], line);
    }
}

#[test]
fn a_status_line_that_is_not_ours_is_left_by_uninstall() {
    for command in ["another-tool", "burgee statusline | head -1"] {
        let setup = Setup::new();
        setup.install();
        let line = json!({"type": "command", "command": command});
        setup.edit(SETTINGS, |settings| settings["statusLine"] = line.clone());
        if command.starts_with("burgee") {
            assert_has(&setup.install(), "is up to date");
        }
        setup.uninstall();
        assert_eq!(setup.json(SETTINGS), json!({"statusLine": line}));
    }
}

#[test]
fn claude_config_dir_chooses_the_file_and_uninstall_finds_it_again() {
    let setup = Setup::new();
    succeeds(setup.command(&["install", "--yes"]).env("CLAUDE_CONFIG_DIR", setup.path("work/claude")));
    assert_eq!(setup.events("work/claude/settings.json").len(), 18);
    assert!(!setup.path(".claude").exists());
    setup.uninstall();
    assert!(!setup.path("work/claude").exists());
}

#[test]
fn each_account_is_installed_into_separately() {
    let setup = Setup::new();
    for account in [".claude", ".claude-work", "named"] {
        setup.write(
            &format!("{account}/settings.json"),
            json!({"statusLine": {"command": account}}).to_string(),
        );
    }
    setup.write(".claude-worktrees/notes", "");
    setup.config("[[accounts]]\ndir = '~/named'");
    setup.claude("a", "api").with("CLAUDE_CONFIG_DIR", setup.path("seen").display()).prompt("hello");
    setup.install();
    for account in [".claude", ".claude-work", "named"] {
        let command = &setup.json(&format!("{account}/settings.json"))["statusLine"]["command"];
        assert_has(command.as_str().unwrap(), &format!("own_line='{account}';"));
    }
    assert_eq!(setup.events("seen/settings.json").len(), 18);
    assert!(!setup.path(".claude-worktrees/settings.json").exists());
}

#[test]
fn a_versioned_folder_gives_way_to_the_stable_link() {
    let setup = Setup::new();
    let versioned = setup.link(BURGEE, "Cellar/burgee/0.1.0/bin/burgee");
    let stable = setup.move_burgee("it's (my) $bin/burgee");
    let folders = [versioned.parent().unwrap(), stable.parent().unwrap()];
    let mut install = setup.command_at(&versioned, &["install", "--yes"]);
    let printed = succeeds(install.env("PATH", std::env::join_paths(folders).unwrap()));
    assert!(!printed.contains("An upgrade"), "{printed}");
    assert_eq!(setup.read(".local/state/burgee/bin-path"), format!("{}\n", stable.display()));

    std::fs::remove_dir_all(setup.path("Cellar")).unwrap();
    let event = json!({"hook_event_name": "UserPromptSubmit", "session_id": "a", "prompt": "hello"});
    let command = handler(&setup.json(SETTINGS), "UserPromptSubmit")["command"].clone();
    assert!(setup.shell(&command, &event.to_string()).status.success());
    assert_eq!(setup.row("a")["state"], Value::from("working"));
}

#[test]
fn a_path_that_will_not_last_is_warned_of() {
    let setup = Setup::new();
    let versioned = setup.move_burgee("burgee-0.1.0/burgee");
    assert_has(
        &succeeds(&mut setup.command_at(&versioned, &["install", "--yes"])),
        "An upgrade or a clean may remove",
    );
}
