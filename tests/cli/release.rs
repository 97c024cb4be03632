//! What was written against the first release keeps working. `fixtures/release/` came from that build: never edit it.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::harness::{BURGEE, Sandbox, feed, wait_until};

fn path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/release").join(name)
}

fn fixture(name: &str) -> String {
    fs::read_to_string(path(name)).unwrap()
}

/// `--help` comes last, so the words before it are parsed and nothing is run.
fn is_accepted(sandbox: &Sandbox, words: &[&str]) -> bool {
    sandbox.burgee(words).arg("--help").output().unwrap().status.success()
}

fn with_ejected_templates() -> Sandbox {
    let sandbox = Sandbox::unwatched();
    let config = sandbox.config_dir();
    fs::create_dir_all(&config).unwrap();
    assert!(sandbox.program("cp").arg("-R").arg(path("templates")).arg(&config).status().unwrap().success());
    fs::rename(config.join("templates/themes"), config.join("themes")).unwrap();
    sandbox
}

/// Objects may gain fields. All else must be equal.
#[track_caller]
fn assert_keeps(released: &Value, now: &Value, at: &str) {
    match (released, now) {
        (Value::Object(fields), Value::Object(present)) => {
            for (name, value) in fields {
                let kept = present.get(name).unwrap_or_else(|| panic!("{at}.{name} is gone"));
                assert_keeps(value, kept, &format!("{at}.{name}"));
            }
        }
        (Value::Array(items), Value::Array(present)) if items.len() == present.len() => {
            items.iter().zip(present).for_each(|(item, kept)| assert_keeps(item, kept, &format!("{at}[]")));
        }
        _ => assert_eq!(released, now, "{at}"),
    }
}

/// The changelog's table of old and new spellings.
fn spellings() -> impl Iterator<Item = (&'static str, &'static str)> {
    let table = include_str!("../../CHANGELOG.md").split_once("| Was | Is |").unwrap().1;
    table
        .lines()
        .skip(2)
        .map_while(|row| row.trim().strip_prefix("| `")?.strip_suffix("` |")?.split_once("` | `"))
        .flat_map(|(old, new)| old.split("`, `").zip(new.split("`, `")))
}

fn respelled(line: &str) -> String {
    let line = format!("^{line} ");
    let respell = |line: String, (old, new)| match ["--colour", "needs-you"].contains(&old) {
        true => line.replace(old, new),
        false => line.replace(&format!("^{old} "), &format!("{new} ")),
    };
    spellings().fold(line, respell).trim_matches(['^', ' ']).into()
}

#[test]
fn an_old_command_is_refused_with_the_spelling_that_the_changelog_gives() {
    let sandbox = Sandbox::new();
    let verbs: Vec<_> =
        spellings().filter(|(old, _)| !old.contains([' ', '-']) || *old == "test-alert").collect();
    assert_eq!(verbs.len(), 25);
    for (old, new) in verbs {
        assert!(sandbox.fail(&[old]).contains(&format!("`burgee {old}` is now `burgee {new}`")), "{old}");
    }
}

#[test]
fn commands_and_flags() {
    let sandbox = Sandbox::new();
    let commands = fixture("commands.txt");
    let refused: Vec<_> = commands
        .lines()
        .map(respelled)
        .filter(|line| !is_accepted(&sandbox, &line.split(' ').collect::<Vec<_>>()))
        .collect();
    assert_eq!(refused, [""; 0]);
    for wrong in [&["nonsense"][..], &["jump", "--nonsense"], &["folder", "order", "ID", "sideways"]] {
        assert!(!is_accepted(&sandbox, wrong), "{wrong:?} passes, so this check proves nothing");
    }
    let wrapped = feed(&mut sandbox.burgee(&["statusline", "--wrap", "echo mine"]), "{}");
    assert!(wrapped.status.success() && !wrapped.stdout.is_empty());
}

#[test]
fn config_keys() {
    let schema: Value = serde_json::from_str(&Sandbox::new().run(&["config", "schema"])).unwrap();
    for key in fixture("config-keys.txt").lines() {
        let found = key.split('.').fold(&schema, |shape, step| match step.strip_suffix("[]") {
            Some(list) => &shape["properties"][list]["items"],
            None => &shape["properties"][step],
        });
        assert!(found.is_object(), "{key} is gone");
    }
}

#[test]
fn template_variables_and_helpers() {
    let reference = Sandbox::new().run(&["template", "vars", "--markdown", "--sample", "typical"]);
    let listed: Vec<_> =
        reference.lines().filter_map(|row| row.strip_prefix("- `")?.split('`').next()).collect();
    for released in fixture("template-names.txt").lines() {
        // A helper may gain optional arguments.
        let keeps = |name: &&str| {
            name.split(' ').next() == released.split(' ').next()
                && released.split(' ').all(|word| name.split(' ').any(|kept| kept == word))
        };
        assert!(listed.iter().any(keeps), "{released} is gone");
    }
}

#[test]
fn view_and_feed_fields() {
    let sandbox = Sandbox::new();
    let parse = |text: String| serde_json::from_str::<Value>(&text).unwrap();
    let view = parse(fixture("rendered/view.json"));
    let template = path("view.hbs").display().to_string();
    let sample =
        sandbox.run(&["render", "view", "--host", "json", "--template", &template, "--sample", "typical"]);
    assert_keeps(&view, &parse(sample), "view");
    let feed = sandbox.run(&["render", "widget", "--sample", "typical"]);
    assert_keeps(&parse(fixture("rendered/feed.json")), &parse(feed), "feed");

    let agent = sandbox.claude("a", "shop");
    agent.prompt("go");
    for (released, now) in [(&view, sandbox.view()), (&view["sessions"][0], agent.row())] {
        for name in released.as_object().unwrap().keys() {
            assert!(now.get(name).is_some(), "`status --json` has no {name}");
        }
    }
}

#[test]
fn ejected_templates_draw_the_same() {
    let sandbox = with_ejected_templates();
    assert_eq!(sandbox.run(&["template", "check"]), "No faults.\n");
    let draw = |name: &str| sandbox.run(&["render", name, "--sample", "typical"]);
    for name in
        ["alert", "status", "statusline", "tmux", "tmux-menu", "tmux-pane", "tmux-window", "usage", "waybar"]
    {
        assert_eq!(draw(name), fixture(&format!("rendered/{name}.txt")), "{name}");
    }
    let parse = |text: String| serde_json::from_str::<Value>(&text).unwrap();
    assert_keeps(&parse(fixture("rendered/feed.json")), &parse(draw("widget")), "feed");

    // New themes add lines to its settings.
    let menu = draw("swiftbar");
    let mut titles = menu.lines().map(|line| line.split('|').next().unwrap().trim_end());
    for released in fixture("rendered/swiftbar-titles.txt").lines() {
        assert!(titles.any(|title| title == released.trim_end()), "the menu has lost {released:?}");
    }
}

#[test]
fn the_clicks_of_an_ejected_menu_still_act() {
    let sandbox = with_ejected_templates();
    let agent = sandbox.claude("a", "shop");
    agent.prompt("go").stop().becomes("done");
    let menu = sandbox.run(&["render", "swiftbar"]);
    let arguments = |line: &str| -> Vec<String> {
        let values = line.split(' ').filter_map(|word| word.strip_prefix("param")?.split_once('='));
        values.map(|(_, value)| value.trim_matches('"').into()).collect()
    };
    let clicks: Vec<_> = menu.lines().map(arguments).filter(|words| !words.is_empty()).collect();
    assert!(clicks.len() > 30);
    for click in &clicks {
        assert!(is_accepted(&sandbox, &click.iter().map(String::as_str).collect::<Vec<_>>()), "{click:?}");
    }
    let seen = clicks.iter().find(|click| click[..].starts_with(&["session".into(), "seen".into()])).unwrap();
    sandbox.run(&[&seen[0], &seen[1], &seen[2]]);
    agent.becomes("idle");

    sandbox.run(&["render", "swiftbar"]);
    let backups = fs::read_dir(sandbox.state("backups")).unwrap();
    let backups: Vec<_> = backups.map(|file| fs::read_to_string(file.unwrap().path()).unwrap()).collect();
    assert_eq!(backups.len(), 8);
    assert!(backups.contains(&fixture("templates/swiftbar/list-settings.hbs")));
}

#[test]
fn a_linked_template_is_migrated_in_place_and_a_read_only_one_names_its_line() {
    let sandbox = Sandbox::new();
    let old = "\u{feff}Mine\r\nQuiet | {{run \"mute\"}}\r\n";
    let read_only = sandbox.write(".config/burgee/templates/swiftbar/extra.hbs", old);
    fs::set_permissions(&read_only, PermissionsExt::from_mode(0o444)).unwrap();
    let link = read_only.with_file_name("mine.hbs");
    std::os::unix::fs::symlink(sandbox.write("dotfiles/mine.hbs", old), &link).unwrap();
    sandbox.run(&["install", "--dry-run"]);
    assert_eq!(sandbox.read("dotfiles/mine.hbs"), old);

    for command in [&["doctor"][..], &["template", "check"], &["mute"]] {
        let output = sandbox.burgee(command).output().unwrap();
        let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(said.contains(r#"extra.hbs:2: change `run "mute"` to `run "alerts" "mute"`"#), "{said}");
    }
    assert!(link.is_symlink() && fs::read_to_string(read_only).unwrap() == old);
    assert_eq!(sandbox.read("dotfiles/mine.hbs"), old.replace("run ", "run \"alerts\" "));
}

#[test]
#[ignore = "needs tmux"]
fn a_running_tmux_server_is_migrated_by_the_watcher_or_by_its_old_hook() {
    for has_watcher in [true, false] {
        let sandbox = Sandbox::unwatched();
        let tmux = sandbox.tmux("t");
        let known = json!({"version": 1, "data": {"sockets": [tmux.socket]}});
        sandbox.write(".local/state/burgee/tmux.json", known.to_string());
        let look = format!("run-shell -b '{BURGEE} seen --in-view >/dev/null 2>&1; :'");
        tmux.run(&["set-hook", "-g", "pane-focus-in[287]", &look]);
        tmux.run(&["set", "-g", "status-right", "#{?@burgee,#{@burgee} ,}mine"]);
        tmux.run(&["bind", "G", "run-shell", "-b", &format!("{BURGEE} menu --client #{{q:client_name}}")]);
        let _watcher = has_watcher.then(|| sandbox.watch());
        if !has_watcher {
            tmux.run(&["set-hook", "-R", "pane-focus-in"]);
        }
        wait_until("the key is bound anew", || {
            tmux.run(&["list-keys", "-T", "prefix", "G"]).contains(" pick ")
        });
        assert!(tmux.run(&["show-hooks", "-gw"]).contains("burgee session seen --in-view"));
        assert_eq!(tmux.run(&["show", "-gv", "status-right"]), "mine");
    }
}

#[test]
fn installed_lines_run_and_are_recognised() {
    let sandbox = Sandbox::new();
    sandbox.script("claude", "echo 2.1.358");
    std::os::unix::fs::symlink(BURGEE, sandbox.path("bin/burgee")).unwrap();
    let restore = |name: &str, to: &str| {
        let text =
            fixture(&format!("installed/{name}")).replace("/home/dev", sandbox.home().to_str().unwrap());
        sandbox.write(to, &text);
        text
    };
    let files = [
        ("claude", ".claude/settings.json", "UserPromptSubmit"),
        ("codex", ".codex/hooks.json", "UserPromptSubmit"),
        ("gemini", ".gemini/settings.json", "BeforeAgent"),
    ];
    for (agent, file, event) in files {
        let settings: Value = serde_json::from_str(&restore(&format!("{agent}.json"), file)).unwrap();
        let shell = |command: &Value| {
            let input = json!({"session_id": agent, "hook_event_name": event, "prompt": "go", "cwd": "/"});
            feed(sandbox.program("sh").args(["-c", command.as_str().unwrap()]), input.to_string())
        };
        let ran = shell(&settings["hooks"][event][0]["hooks"][0]["command"]);
        assert!(ran.status.success() && ran.stdout.is_empty() && ran.stderr.is_empty(), "{ran:?}");
        assert_eq!(sandbox.row(agent)["state"], "working");
        if agent == "claude" {
            assert!(!shell(&settings["statusLine"]["command"]).stdout.is_empty());
        }
    }
    restore("tmux.conf", ".tmux.conf");

    let burgee = |args: &[&str]| {
        let mut command = sandbox.program(sandbox.path("bin/burgee"));
        assert!(command.args(args).env("PATH", sandbox.path("bin")).output().unwrap().status.success());
    };
    // Codex asks for trust again if a hook changes.
    let trusted = sandbox.read(".codex/hooks.json");
    burgee(&["install", "--yes"]);
    assert_eq!(sandbox.read(".codex/hooks.json"), trusted);
    assert_eq!(sandbox.read(".claude/settings.json").matches("hook claude").count(), 18);
    burgee(&["uninstall", "--yes"]);
    for file in files.map(|(_, file, _)| file).into_iter().chain([".tmux.conf"]) {
        assert!(!sandbox.read(file).contains("bin/burgee"), "{file}");
    }
}
