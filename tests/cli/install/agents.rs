//! Codex and Gemini CLI.

use serde_json::json;

use super::{Setup, assert_has, handler, runs, runs_at, succeeds};
use crate::harness::BURGEE;

const HOOKS: &str = ".codex/hooks.json";
const GEMINI: &str = ".gemini/settings.json";

#[test]
fn codex_hooks_go_last_and_trust_is_left_to_the_user() {
    let setup = Setup::bare();
    let theirs = json!({"hooks": [{"type": "command", "command": "say done"}]});
    setup.write(HOOKS, json!({"hooks": {"Stop": [theirs]}}).to_string());
    setup.write(".codex/config.toml", "model = 'x'\n");
    let files = setup.files();
    assert_has(&setup.install(), "/hooks");
    let hooks = setup.json(HOOKS);
    assert_eq!(hooks.as_object().unwrap().len(), 1, "any other key turns the file off");
    assert_eq!(hooks["hooks"]["Stop"][0], theirs);
    assert_eq!(setup.read(".codex/config.toml"), "model = 'x'\n");
    assert!(!setup.path(".claude").exists());
    setup.uninstall();
    assert_eq!(setup.files(), files);
}

/// Codex asks every user for trust again if any of this changes.
#[test]
fn codex_handlers_are_pinned() {
    let setup = Setup::bare();
    setup.script("codex", "");
    setup.install();
    let (hooks, command) = (setup.json(HOOKS), runs("hook codex"));
    assert_eq!(setup.events(HOOKS).len(), 13);
    for event in setup.events(HOOKS) {
        let expected = match event.as_str() {
            "SessionEnd" | "Interrupt" => json!({"type": "command", "command": command, "timeout": 3}),
            "PermissionRequest" => {
                json!({"type": "command", "command": command, "timeout": 10, "async": true})
            }
            _ => json!({"type": "command", "command": command, "timeout": 10}),
        };
        assert_eq!(hooks["hooks"][&event], json!([{"hooks": [expected]}]));
    }
}

#[test]
fn the_codex_command_stays_when_burgee_is_reached_another_way() {
    let setup = Setup::bare();
    setup.script("codex", "");
    setup.install();
    let hooks = setup.read(HOOKS);
    let other = setup.link(BURGEE, "other/burgee");
    succeeds(setup.command_at(&other, &["install", "--yes"]).env("PATH", setup.path("other")));
    assert_eq!(setup.read(HOOKS), hooks);
}

#[test]
fn a_moved_binary_is_mended_without_moving_later_hooks() {
    let setup = Setup::bare();
    setup.script("codex", "");
    setup.install();
    let theirs = json!({"hooks": [{"type": "command", "command": "say done"}]});
    setup.edit(HOOKS, |hooks| hooks["hooks"]["Stop"].as_array_mut().unwrap().push(theirs.clone()));
    let moved = setup.move_burgee("new/burgee");
    succeeds(&mut setup.command_at(&moved, &["install", "--yes"]));
    let stop = &setup.json(HOOKS)["hooks"]["Stop"];
    assert_eq!(stop[0]["hooks"][0]["command"], runs_at(r#""$HOME/new/burgee""#, "hook codex"));
    assert_eq!((&stop[1], stop.get(2)), (&theirs, None));
}

#[test]
fn codex_home_chooses_the_folder() {
    let setup = Setup::bare();
    setup.write("work/config.toml", "");
    succeeds(setup.command(&["install", "--yes"]).env("CODEX_HOME", setup.path("work")));
    assert_eq!(setup.events("work/hooks.json").len(), 13);
    assert!(!setup.path(".codex").exists());
}

#[test]
fn gemini_counts_in_milliseconds() {
    let setup = Setup::bare();
    setup.script("gemini", "");
    setup.install();
    let expected =
        json!({"type": "command", "command": runs("hook gemini"), "name": "burgee", "timeout": 10_000});
    assert_eq!(*handler(&setup.json(GEMINI), "Notification"), expected);
    assert_eq!(setup.events(GEMINI).len(), 7);
}

#[test]
fn gemini_comments_survive() {
    let setup = Setup::bare();
    let theirs = "{\n  // how I sign in\n  \"security\": {} /* later */\n}\n";
    setup.write(GEMINI, theirs);
    setup.install();
    setup.write(GEMINI, format!("// added since\n{}", setup.read(GEMINI)));
    setup.uninstall();
    assert_eq!(setup.read(GEMINI), format!("// added since\n{theirs}"));
}

#[test]
fn copilot_gets_a_file_of_its_own_with_no_hook_that_could_deny_a_tool() {
    let setup = Setup::bare();
    setup.script("copilot", "");
    setup.install();
    let mut events = setup.events(".copilot/hooks/burgee.json");
    events.sort();
    assert_eq!(events, ["SessionStart", "UserPromptSubmit"]);
    setup.uninstall();
    assert!(!setup.path(".copilot").exists());
}

#[test]
fn qwen_settings_come_back_exactly_and_doctor_sees_hooks_turned_off() {
    let setup = Setup::bare();
    let theirs = "{\n\t// for now\n\t\"disableAllHooks\": true\n}";
    setup.write(".qwen/settings.json", theirs);
    setup.write(".copilot/settings.json", r#"{"disableAllHooks": true}"#);
    setup.install();
    assert!(setup.read(".qwen/settings.json").contains("hook qwen"));
    let report = String::from_utf8(setup.burgee(&["doctor"]).output().unwrap().stdout).unwrap();
    assert_eq!(report.matches("FAULT  disableAllHooks").count(), 2, "{report}");
    setup.uninstall();
    assert_eq!(setup.read(".qwen/settings.json"), theirs);
}
