//! What the watcher keeps of its starter's, what it writes, and what is never written over.

use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::process::Stdio;
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use crate::harness::{BURGEE, Running, Sandbox, wait_for, wait_until};

const FEED: &str = ".local/state/burgee/widget/feed.json";

#[test]
fn a_started_watcher_keeps_no_descriptor_or_colour_setting_and_alerts_of_what_started_it() {
    let sandbox = Sandbox::unwatched();
    sandbox.config("[alerts]\ncommand = [\"sh\", \"-c\", \"cat >> alerts\"]\n[[outputs]]\ntemplate = \"tmux\"\nfile = \"bar\"");
    let mut job = sandbox.program("sh");
    job.args(["-c", "\"$0\" report backup error --message 'disk full' 7>&1", BURGEE])
        .env("BURGEE_AUTOSTART", "1")
        .env("NO_COLOR", "1");
    let mut job = Running::start(job.stdout(Stdio::piped()));
    let mut pipe = job.0.stdout.take().unwrap();
    let reader = std::thread::spawn(move || std::io::copy(&mut pipe, &mut std::io::sink()));
    wait_until("the caller's pipe closes", || reader.is_finished());
    wait_until("the alert", || sandbox.read("alerts").contains("disk full"));
    wait_until("the output has its colours", || sandbox.read("bar").contains("#["));
}

#[test]
fn a_watcher_started_with_no_desktop_uses_the_one_last_seen() {
    let sandbox = Sandbox::unwatched();
    sandbox.config("[alerts]\ncommand = [\"sh\", \"-c\", \"echo $DISPLAY > display\"]");
    let mut watch = sandbox.burgee(&["watch"]);
    watch.env("DISPLAY", ":77");
    let first = sandbox.watch_with(watch);
    wait_until("it is noted", || sandbox.state("desktop.json").exists());
    drop(first);
    assert!(
        sandbox.burgee(&["report", "job", "error"]).env("BURGEE_AUTOSTART", "1").status().unwrap().success()
    );
    wait_until("the alert has it", || sandbox.read("display") == ":77\n");
}

#[test]
fn damaged_choices_are_never_written_over_nor_is_what_depends_on_them() {
    let sandbox = Sandbox::unwatched();
    let (filed, other) = (sandbox.claude("a", "shop"), sandbox.claude("b", "api"));
    other.prompt("go");
    filed.prompt("go");
    sandbox.run(&["folder", "put", "a", "Work"]);
    sandbox.run(&["alerts", "mute", "b"]);
    filed.hook("SessionEnd", json!({}));
    sandbox.run(&["session", "pin", "api"]);
    let kept = fs::read(sandbox.state("kept.json")).unwrap();
    for (name, command) in
        [("tidy.json", ["session", "hide", "b"]), ("alerts.json", ["alerts", "unmute", "b"])]
    {
        let (path, good) = (sandbox.state(name), fs::read_to_string(sandbox.state(name)).unwrap());
        for damaged in [&good[..good.len() - 1], ""] {
            fs::write(&path, damaged).unwrap();
            assert!(sandbox.fail(&command).contains(&format!("{name} is damaged")));
            assert_eq!(fs::read_to_string(&path).unwrap(), damaged);
        }
        fs::write(&path, format!("\u{feff}{good}\r\n")).unwrap();
    }
    assert_eq!(fs::read(sandbox.state("kept.json")).unwrap(), kept);
    fs::remove_file(sandbox.state("state.json")).unwrap();
    assert_eq!(filed.row()["folder"]["name"], "Work");
}

#[test]
fn privacy_fails_closed_while_the_config_has_a_mistake() {
    let sandbox = Sandbox::new();
    let agent = sandbox.claude("a", "shop");
    agent.prompt("plan the takeover");
    let shows = || sandbox.run(&["render", "widget"]).contains("takeover");
    assert!(shows());
    for config in [
        &b"# caf\xe9\n[widget]\nprivate = true\n"[..],
        b"[widget\nprivate = true\n",
        b"[widget]\nprivat = true\n",
    ] {
        sandbox.write(".config/burgee/config.toml", config);
        assert!(!shows(), "{}", String::from_utf8_lossy(config));
    }
    let path = sandbox.config_dir().join("config.toml");
    fs::remove_file(&path).unwrap();
    symlink(sandbox.path("dotfiles/config.toml"), path).unwrap();
    assert!(!shows(), "a link that leads nowhere");
}

#[test]
fn old_temporary_files_are_swept_and_new_ones_left() {
    let sandbox = Sandbox::new();
    let [old, in_feed, new] = [".burgee-aaaaaa", "widget/.burgee-bbbbbb", ".burgee-cccccc"]
        .map(|name| sandbox.write(&format!(".local/state/burgee/{name}"), ""));
    for path in [&old, &in_feed] {
        fs::File::open(path).unwrap().set_modified(SystemTime::now() - Duration::from_secs(600)).unwrap();
    }
    sandbox.view();
    assert_eq!([old, in_feed, new].map(|path| path.exists()), [false, false, true]);
}

#[test]
fn an_output_file_keeps_its_link_and_mode() {
    let sandbox = Sandbox::unwatched();
    let real = sandbox.write("dotfiles/bar", "");
    fs::set_permissions(&real, fs::Permissions::from_mode(0o644)).unwrap();
    symlink(&real, sandbox.path("bar")).unwrap();
    sandbox.config("[[outputs]]\ntemplate = \"status\"\nfile = \"bar\"");
    let _watcher = sandbox.watch();
    wait_until("it is written", || sandbox.read("dotfiles/bar").contains("No sessions"));
    assert!(sandbox.path("bar").is_symlink());
    assert_eq!(real.metadata().unwrap().mode() & 0o777, 0o644);
}

#[test]
fn a_record_with_an_unknown_signal_loses_only_that_and_is_counted() {
    let sandbox = Sandbox::new();
    let signals = json!([{"teleported": {"to": "mars"}}, {"prompted": {"text": "go"}}]);
    let event = json!({"key": {"agent": "claude", "id": "a"}, "at": 1, "via": "hook", "signals": signals});
    sandbox.write(".local/state/burgee/spool/1.json", json!({"version": 1, "data": [event]}).to_string());
    sandbox.write(".local/state/burgee/spool/2.json", "{");
    assert_eq!(sandbox.row("a")["state"], "working");
    let report = String::from_utf8(sandbox.burgee(&["doctor"]).output().unwrap().stdout).unwrap();
    assert!(report.contains("event dropped: 2 in the last day"), "{report}");
}

#[test]
fn a_branch_switched_from_outside_shows_with_no_event() {
    let sandbox = Sandbox::unwatched();
    let head = sandbox.write("src/shop/.git/HEAD", "ref: refs/heads/main\n");
    let _watcher = sandbox.watch();
    let agent = sandbox.claude("a", "shop");
    agent.prompt("go");
    // Each would take a sweep if HEAD were not watched, and three do not fit the time allowed.
    let mut branches = ["main", "one", "two", "three"].into_iter().peekable();
    wait_until("every switch shows", || {
        if branches
            .next_if(|branch| sandbox.read(FEED).contains(&format!("\"branch\":\"{branch}\"")))
            .is_some()
            && let Some(next) = branches.peek()
        {
            fs::rename(sandbox.write("src/shop/.git/HEAD.lock", format!("ref: refs/heads/{next}\n")), &head)
                .unwrap();
        }
        branches.peek().is_none()
    });
}

#[test]
fn activity_is_never_lost_while_it_is_gathered() {
    let sandbox = Sandbox::unwatched();
    let mut watcher = sandbox.watch();
    let agent = sandbox.claude("a", "shop");
    let read =
        |name: &str| json!({"tool_name": "Read", "tool_use_id": name, "tool_input": {"file_path": name}});
    agent.prompt("go").hook("PreToolUse", read("one.rs"));
    assert!(sandbox.run(&["render", "widget"]).contains("reading one.rs"));
    agent.statusline(json!({"cost": {"total_cost_usd": 2.5}}));
    assert_eq!(agent.row()["cost_usd"], 2.5);
    agent.hook("PreToolUse", read("two.rs"));
    wait_until("the feed follows", || sandbox.read(FEED).contains("reading two.rs"));
    agent.hook("PreToolUse", read("three.rs"));
    watcher.kill();
    assert_eq!(agent.row()["activity"], "reading three.rs");
}

#[test]
fn the_status_line_is_the_same_whoever_draws_it() {
    let sandbox = Sandbox::unwatched();
    sandbox.write(".config/burgee/templates/statusline.hbs", "{{session.label}} {{session.cost_usd}} {{claude.version}} {{len others}} {{#paint \"done\"}}{{clock 1000 \"%H\"}}{{/paint}}");
    let agents = [
        sandbox.claude("a", "shop"),
        sandbox.claude("b", "api").with("NO_COLOR", 1),
        sandbox.claude("c", "web").with("TZ", "JST-9"),
    ];
    agents.iter().for_each(|agent| _ = agent.prompt("go"));
    let draw = || {
        agents
            .each_ref()
            .map(|agent| agent.statusline(json!({"version": "9", "cost": {"total_cost_usd": 1.5}})))
    };
    let alone = draw();
    assert!(
        alone[0].contains('\x1b') && alone[1] == "api 1.5 9 2 00\n" && alone[2].contains("09"),
        "{alone:?}"
    );
    let _watcher = sandbox.watch();
    wait_until("it runs", || sandbox.path(FEED).exists());
    assert_eq!(draw(), alone);
}

#[test]
fn follow_ends_when_its_reader_has_gone() {
    let sandbox = Sandbox::new();
    let mut follower =
        Running::start(sandbox.burgee(&["status", "--json", "--follow"]).stdout(Stdio::piped()));
    let first = BufReader::new(follower.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    assert_eq!(serde_json::from_str::<Value>(&first).unwrap()["schema"], 1);
    wait_for("it ends", || follower.0.try_wait().unwrap(), Option::is_some);
}

#[test]
fn uninstall_takes_only_its_own_files_from_a_shared_directory() {
    let sandbox = Sandbox::unwatched();
    let theirs = ["widget/index.html", "requests/2026.txt", "spool/mail"]
        .map(|name| sandbox.write(&format!("shared/{name}"), "mine"));
    for args in [&["report", "job", "done"][..], &["uninstall", "--yes"]] {
        assert!(
            sandbox
                .burgee(args)
                .env("BURGEE_HOME", sandbox.path("shared"))
                .output()
                .unwrap()
                .status
                .success()
        );
    }
    assert!(theirs.iter().all(|path| path.exists()));
    assert_eq!(fs::read_dir(sandbox.path("shared/spool")).unwrap().count(), 1);
}
