//! The scripts that OpenCode and Pi load.

use serde_json::{Value, json};

use super::{Setup, assert_has, succeeds};
use crate::harness::{feed, wait_for};

const TUI: &str = ".config/opencode/tui.json";
const SCRIPTS: [(&str, &str); 2] =
    [("opencode", ".config/opencode/burgee.js"), ("pi", ".pi/agent/extensions/burgee.js")];
const HOST: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/install/host.js");

fn with(opencode: &str, pi: &str) -> Setup {
    let setup = Setup::bare();
    setup.script("opencode", &format!("echo {opencode}"));
    setup.script("pi", &format!("echo {pi}"));
    setup
}

fn installed() -> Setup {
    let setup = with("1.19.5", "1.11.0");
    setup.install();
    setup
}

fn doctor(setup: &Setup) -> String {
    String::from_utf8(setup.command(&["doctor"]).output().unwrap().stdout).unwrap()
}

#[test]
fn uninstall_leaves_no_file_or_directory_that_install_made() {
    let setup = installed();
    assert_eq!(setup.json(TUI), json!({"plugin": ["./burgee.js"]}));
    assert!(SCRIPTS.iter().all(|(_, path)| setup.read(path).starts_with("// burgee for ")));
    assert!(!setup.path(".claude").exists());
    assert_eq!(setup.install().matches("is up to date").count(), 3);
    assert_has(&succeeds(&mut setup.command(&["doctor"])), "it names the plugin");
    setup.uninstall();
    assert!(!setup.path(".config").exists() && !setup.path(".pi").exists());
}

#[test]
fn the_users_plugins_comments_and_commas_survive() {
    for theirs in [
        "\u{feff}{\r\n  // mine\r\n  \"plugin\": [\"a\", [\"b\", {}]],\r\n}\r\n",
        "{\"plugin\": []}",
        "{\n  \"theme\": \"x\"\n}\n",
    ] {
        let setup = Setup::bare();
        setup.write(TUI, theirs);
        setup.install();
        assert_has(&setup.read(TUI), "\"./burgee.js\"");
        setup.write(TUI, setup.read(TUI) + "// later");
        setup.uninstall();
        assert_eq!(setup.read(TUI), theirs.to_owned() + "// later");
    }
}

#[test]
fn a_file_that_was_not_edited_since_comes_back_byte_for_byte() {
    let setup = Setup::bare();
    setup.write(TUI, "{\"theme\":\"x\", \"plugin\":[\"a\",],}");
    let files = setup.files();
    setup.install();
    setup.uninstall();
    assert_eq!(setup.files(), files);
}

#[test]
fn a_new_tui_json_gets_what_opencode_would_have_moved_there() {
    let older = r#"{"theme": "gruvbox", /* mine */ "keybinds": {"leader": "ctrl+o"}, "model": "m",
        "tui": {"scroll_speed": 2, "other": 1},}"#;
    let moved = json!({"theme": "gruvbox", "keybinds": {"leader": "ctrl+o"}, "scroll_speed": 2, "plugin": ["./burgee.js"]});
    for name in ["opencode.json", "opencode.jsonc"] {
        let setup = Setup::bare();
        setup.write(&format!(".config/opencode/{name}"), older);
        let files = setup.files();
        assert_has(&setup.install(), "+ copy your keybinds");
        assert_eq!(setup.json(TUI), moved);
        setup.uninstall();
        assert_eq!(setup.files(), files);
    }

    // As an earlier release left it.
    let setup = installed();
    setup.write(".config/opencode/opencode.json", older);
    assert_has(&doctor(&setup), "it hides your settings");
    setup.install();
    assert_eq!(setup.json(TUI), moved);
    setup.write(TUI, r#"{"theme": "nord"}"#);
    setup.install();
    assert_eq!(setup.json(TUI), json!({"theme": "nord", "plugin": ["./burgee.js"]}));
}

#[test]
fn a_dry_run_writes_nothing_even_through_the_agents_that_it_asks() {
    let setup = Setup::bare();
    for (agent, version) in [("claude", "2.1.358"), ("opencode", "1.19.5"), ("pi", "0.73.1")] {
        let writes = r#"for dir in . "$HOME" "${XDG_DATA_HOME:-$HOME}"; do : >"$dir/made"; done"#;
        setup.script(agent, &format!("{writes}; echo {version}"));
    }
    setup.write(".local/state/burgee/tidy.json", r#"{"version": 1, "data": {}}"#);
    let files = setup.files();
    let run = |verb| succeeds(setup.command(&[verb, "--dry-run"]).env("XDG_DATA_HOME", setup.path("bin")));
    let said = run("install") + &run("uninstall");
    assert_has(&said, "Interrupt");
    assert_has(&said, "version 0.73.1 has another");
    assert_eq!(setup.files(), files);
}

#[test]
fn what_cannot_be_added_to_is_left_alone() {
    let setup = Setup::bare();
    setup.write(TUI, "{\"plugin\": \"a\"}");
    setup.write(SCRIPTS[0].1, "mine");
    let files = setup.files();
    let refusal = setup.refused();
    assert_has(&refusal, "plugin is not a list");
    assert_has(&refusal, "it is not burgee's");
    setup.uninstall();
    assert_eq!(setup.files(), files);
}

#[test]
fn moved_config_directories_are_followed() {
    let setup = with("1.19.5", "1.11.0");
    let moved = [("XDG_CONFIG_HOME", setup.path("xdg")), ("PI_CODING_AGENT_DIR", setup.path("work"))];
    succeeds(setup.command(&["install", "--yes"]).envs(moved));
    for path in ["xdg/opencode/burgee.js", "xdg/opencode/tui.json", "work/extensions/burgee.js"] {
        assert!(setup.path(path).exists(), "{path}");
    }
    assert!(!setup.path(".config").exists() && !setup.path(".pi").exists());
    setup.uninstall();
    assert!(!setup.path("xdg").exists() && !setup.path("work").exists());
}

#[test]
fn a_version_with_another_interface_is_left_out_and_named() {
    let setup = with("2.0.1", "0.73.1");
    for said in [setup.install(), doctor(&setup)] {
        assert_has(&said, "version 2.0.1 has another plugin interface");
        assert_has(&said, "version 0.73.1 has another extension interface");
    }
    assert!(!setup.path(".config").exists() && !setup.path(".pi").exists());

    let setup = installed();
    setup.script("opencode", "echo 2.0.1");
    assert_has(&doctor(&setup), "version 2.0.1 has another plugin interface");
    setup.uninstall();
    assert!(!setup.path(TUI).exists());
}

#[test]
fn doctor_finds_a_lost_entry_and_an_edited_script() {
    let setup = installed();
    setup.write(TUI, "{}");
    setup.write(SCRIPTS[1].1, setup.read(SCRIPTS[1].1) + "// more\n");
    let report = doctor(&setup);
    assert_has(&report, "burgee was taken out since it was installed");
    assert_has(&report, "the extension is edited");
}

#[test]
fn an_absent_agent_gets_no_line_no_file_and_no_watch() {
    let setup = Setup::new();
    std::fs::create_dir_all(setup.config_dir()).unwrap();
    setup.write(".claude/sessions/.keep", "");
    let _watcher = setup.watch();
    let said = [setup.install(), doctor(&setup), setup.read(".local/state/burgee/state.json")].concat();
    #[cfg(all(target_os = "linux", not(feature = "darwin-rules")))]
    {
        use std::collections::BTreeSet;
        use std::os::unix::fs::MetadataExt;
        let needed =
            [setup.state(""), setup.state("spool"), setup.config_dir(), setup.path(".claude/sessions")];
        let needed = needed.map(|dir| format!("ino:{:x}", dir.metadata().unwrap().ino())).into();
        let watched = || -> BTreeSet<String> {
            let descriptors =
                std::fs::read_dir(format!("/proc/{}/fdinfo", _watcher.pid())).unwrap().flatten();
            let text: String =
                descriptors.filter_map(|entry| std::fs::read_to_string(entry.path()).ok()).collect();
            let watches = text.lines().filter(|line| line.starts_with("inotify "));
            watches.filter_map(|line| line.split(' ').nth(2)).map(Into::into).collect()
        };
        wait_for("it watches these alone", watched, |watched| *watched == needed);
    }
    let said = (said + &setup.uninstall()).to_lowercase();
    let words: Vec<_> = said.split(|c: char| !c.is_alphanumeric()).collect();
    for name in ["codex", "copilot", "gemini", "opencode", "pi", "qwen"] {
        assert!(!words.contains(&name), "{name} in {said}");
        assert!(!setup.path(&format!(".{name}")).exists() && !setup.path(".config").join(name).exists());
    }
}

/// Loads the installed script in Node, gives it the events, and requires it to print and throw nothing.
fn play(setup: &Setup, agent: &str, version: &str, events: &[Value]) {
    let (_, script) = SCRIPTS.iter().find(|(name, _)| *name == agent).unwrap();
    let package = "node_modules/@earendil-works/pi-coding-agent";
    setup.write(&format!("{package}/package.json"), "{\"type\": \"module\", \"exports\": \"./index.js\"}");
    setup.write(&format!("{package}/index.js"), format!("export const VERSION = '{version}';"));
    let [host, module] =
        [("host.mjs", std::fs::read_to_string(HOST).unwrap()), ("script.mjs", setup.read(script))]
            .map(|(name, text)| setup.write(name, text));
    let output =
        feed(setup.program("node").arg(host).arg(module).args([agent, version]), json!(events).to_string());
    assert!(output.status.success() && output.stdout.is_empty() && output.stderr.is_empty(), "{output:?}");
}

fn recorded(agent: &str, name: &str) -> Vec<Value> {
    let path = format!("{}/tests/recordings/{agent}/{name}.jsonl", env!("CARGO_MANIFEST_DIR"));
    let text = std::fs::read_to_string(path).unwrap();
    let lines = text.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    lines.filter(|line| line["src"] == "hook").map(|mut line| line["payload"].take()).collect()
}

fn stand_in_for_burgee(setup: &Setup, body: &str) {
    setup.write(".local/state/burgee/bin-path", format!("{}\n", setup.script("recorder", body).display()));
}

#[test]
#[ignore = "needs node"]
fn the_scripts_send_what_was_recorded_in_order() {
    for (agent, field) in [("opencode", "properties"), ("pi", "context")] {
        let setup = installed();
        // The first to start is the slowest.
        stand_in_for_burgee(
            &setup,
            "mkdir \"$HOME/first\" 2>&- && sleep 0.3\n{ cat; echo; } >>\"$HOME/sent\"",
        );
        let events = recorded(agent, "subagent");
        play(&setup, agent, "1.19.5", &events);
        let essence = |events: Vec<Value>| -> Vec<_> {
            let is_kept = |event: &&Value| {
                !["observer.route", "agent_end"].map(Value::from).contains(&event["type"])
                    && event["mode"] != "json"
            };
            events
                .iter()
                .filter(is_kept)
                .map(|event| json!([event["type"], event[field], event["args"]]))
                .collect()
        };
        let sent = setup.read("sent").lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        assert_eq!(essence(sent), essence(events));
    }
}

#[test]
#[ignore = "needs node"]
fn a_hook_that_waits_holds_up_no_event_and_its_answer_reaches_opencode() {
    let setup = installed();
    let hook = r#"case $(cat) in
        *permission.asked*'"input":{"command":"sleep 8'*)
            exec 2>&-
            for _ in $(seq 300); do [ -e "$HOME/later" ] && exec echo '{"reply": "once"}'; sleep 0.1; done ;;
        *'"idle"'*) touch "$HOME/later" ;;
        esac"#;
    stand_in_for_burgee(&setup, hook);
    let events = recorded("opencode", "approval_approved");
    play(&setup, "opencode", "1.19.5", &events);
    let asked = events.iter().find(|event| event["type"] == "permission.asked").unwrap();
    assert_eq!(setup.json("replied"), json!({"reply": "once", "requestID": asked["properties"]["id"]}));
}

#[test]
#[ignore = "needs node"]
fn the_scripts_are_silent_when_burgee_is_absent_or_broken() {
    let setup = installed();
    let play_both =
        || SCRIPTS.map(|(agent, _)| play(&setup, agent, "1.19.5", &recorded(agent, "plain_quit")));
    stand_in_for_burgee(&setup, "echo noise; echo noise >&2; exit 2");
    play_both();
    std::fs::remove_file(setup.path("bin/recorder")).unwrap();
    play_both();
    std::fs::remove_dir_all(setup.state("")).unwrap();
    play_both();
}

#[test]
#[ignore = "needs node"]
fn on_another_interface_the_scripts_do_nothing_and_doctor_says_so() {
    for (agent, version) in [("opencode", "2.0.0"), ("pi", "0.80.4")] {
        let setup = installed();
        play(&setup, agent, version, &recorded(agent, "plain_quit"));
        let told = format!("{agent} hook says that this version's plugin interface is not");
        wait_for("doctor says so", || doctor(&setup), |report| report.contains(&told));
        assert_eq!(setup.view()["sessions"], json!([]));
    }
}
