//! The Claude Code plugin in `statusline/`.

use std::fs;

use serde_json::{Value, json};

use super::{SETTINGS, Setup, assert_has, handler, runs, succeeds};
use crate::harness::feed;

fn plugin_hooks() -> Value {
    serde_json::from_str(include_str!("../../../statusline/hooks/hooks.json")).unwrap()
}

/// Runs the plugin's hook as Claude Code would, and returns how many events wait in the spool.
fn deliver(setup: &Setup) -> usize {
    let mut shell = setup.program("sh");
    shell.args(["-c", handler(&plugin_hooks(), "Stop")["command"].as_str().unwrap()]);
    shell.env("CLAUDE_PLUGIN_ROOT", concat!(env!("CARGO_MANIFEST_DIR"), "/statusline"));
    let output = feed(&mut shell, json!({"hook_event_name": "Stop", "session_id": "a"}).to_string());
    assert!(output.status.success() && output.stdout.is_empty() && output.stderr.is_empty(), "{output:?}");
    fs::read_dir(setup.state("spool")).map_or(0, Iterator::count)
}

#[test]
fn it_has_the_events_timeouts_and_version_that_install_has() {
    let setup = Setup::new();
    setup.install();
    let (installed, plugin) = (setup.json(SETTINGS), plugin_hooks());
    assert!(plugin["hooks"].as_object().unwrap().keys().eq(&setup.events(SETTINGS)));
    for event in setup.events(SETTINGS) {
        assert_eq!(handler(&plugin, &event)["timeout"], handler(&installed, &event)["timeout"], "{event}");
    }
    let manifest = include_str!("../../../statusline/.claude-plugin/plugin.json");
    assert_eq!(serde_json::from_str::<Value>(manifest).unwrap()["version"], env!("CARGO_PKG_VERSION"));
}

#[test]
fn alone_it_delivers_and_without_burgee_it_is_silent() {
    let setup = Setup::new();
    setup.write(SETTINGS, json!({"permissions": {"allow": ["Bash(burgee hook claude)"]}}).to_string());
    assert_eq!(deliver(&setup), 1);
    setup.move_burgee("out of reach/burgee");
    assert_eq!(deliver(&setup), 1);
}

#[test]
fn it_steps_aside_for_installed_hooks() {
    for folder in ["plain", "with space", "it's", "a$b", "a!", "a^"] {
        let setup = Setup::new();
        let burgee = setup.move_burgee(&format!("{folder}/burgee"));
        succeeds(&mut setup.command_at(&burgee, &["install", "--yes"]));
        assert_eq!(deliver(&setup), 0, "{folder}");
    }
}

#[test]
fn install_leaves_the_hooks_to_an_enabled_plugin() {
    let setup = Setup::new();
    setup.install();
    setup.edit(SETTINGS, |settings| settings["enabledPlugins"] = json!({"burgee@burgee": true}));
    setup.install();
    let settings = setup.json(SETTINGS);
    assert_eq!(
        (settings.get("hooks"), &settings["statusLine"]["command"]),
        (None, &format!("{{ {}; }}", runs("statusline")).into())
    );
    assert_has(&succeeds(&mut setup.command(&["doctor"])), "hooks come from the burgee plugin");
    assert_eq!(deliver(&setup), 1);

    setup.edit(SETTINGS, |settings| settings["enabledPlugins"]["burgee@burgee"] = false.into());
    setup.install();
    assert_eq!(setup.events(SETTINGS).len(), 18);
}
