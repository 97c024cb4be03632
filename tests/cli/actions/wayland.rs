//! Raising a Wayland terminal, and clicking a Linux notification.

use std::process::Stdio;

use serde_json::{Value, json};

use super::{new_pane, recorder};
use crate::harness::{BURGEE, Running, Sandbox, wait_for, wait_until};

/// A reported session whose process has `variables`, and whose parent is this test.
fn session_with(sandbox: &Sandbox, variables: &[(&str, &str)]) -> Running {
    let process = Running::start(sandbox.program("sleep").arg("600").envs(variables.iter().copied()));
    sandbox.run(&[
        "report",
        "job",
        "permission",
        "--title",
        "Fix login",
        "--pid",
        &process.pid().to_string(),
    ]);
    process
}

#[test]
fn hyprland_focuses_the_window_of_the_nearest_ancestor_in_either_syntax() {
    for (takes, last) in [
        ("focuswindow", "dispatch|focuswindow|address:0xb"),
        ("hl.dsp*", r#"dispatch|hl.dsp.focus({ window = "address:0xb" })"#),
    ] {
        let sandbox = Sandbox::new();
        let window = |address, pid: u32, title| json!({"address": address, "pid": pid, "title": title});
        let ours = std::process::id();
        let clients = [
            window("0xa", ours, "sh"),
            window("0xb", ours, "✳ Fix login"),
            window("0xc", ours, "vi"),
            window("0xd", 1, "Fix login"),
        ];
        sandbox.write("clients", json!(clients).to_string());
        let answer = format!(
            r#"case $2 in clients) cat "$HOME/clients" ;; {takes}) echo ok ;; *) echo Invalid dispatcher ;; esac"#
        );
        recorder(
            &sandbox,
            "hyprctl",
            &format!("[ \"$HYPRLAND_INSTANCE_SIGNATURE\" = one ] || exit 1\n{answer}"),
        );
        let _process = session_with(&sandbox, &[("HYPRLAND_INSTANCE_SIGNATURE", "one")]);
        sandbox.run(&["jump"]);
        assert_eq!(sandbox.read("hyprctl.log").lines().last(), Some(last));
        sandbox.write("clients", "[]");
        assert!(sandbox.fail(&["jump"]).contains("no window belongs to its terminal"));
    }
}

#[test]
fn a_notification_is_shown_without_actions_if_need_be_and_a_failed_click_says_why() {
    for (script, expected) in [("exit 1", "|--|"), ("echo default", "it has not said which terminal")] {
        let sandbox = Sandbox::unwatched();
        recorder(&sandbox, "notify-send", &format!("case $1 in --action=*) {script} ;; esac"));
        let _watcher = sandbox.watch();
        let agent = sandbox.claude("a", "shop");
        agent.prompt("go").ask_to_run("ls");
        let plain =
            |log: &String| log.lines().any(|run| run.starts_with("--app-name") && run.contains(expected));
        wait_for("a plain one is shown", || sandbox.read("notify-send.log"), plain);
    }
}

#[test]
#[ignore = "needs sway, foot, dunst, notify-send, dbus and tmux"]
fn under_sway_a_jump_or_a_click_on_the_notification_raises_the_terminal() {
    let sandbox = Sandbox::unwatched();
    sandbox.script("notify-send", r#"exec /usr/bin/notify-send "$@""#);
    let bus = format!("unix:path={}", sandbox.path("bus").display());
    let desktop = |program: &str| {
        let mut command = sandbox.program(program);
        command.env("XDG_RUNTIME_DIR", sandbox.home()).env("DBUS_SESSION_BUS_ADDRESS", &bus);
        command.env("SWAYSOCK", sandbox.path("sway.sock")).env("WAYLAND_DISPLAY", "wayland-1");
        command.stderr(Stdio::null());
        command
    };
    let ask = |program: &str, args: &[&str]| {
        String::from_utf8(desktop(program).args(args).output().unwrap().stdout).unwrap()
    };
    let rules = "<policy context='default'><allow send_destination='*'/><allow receive_sender='*'/><allow own='*'/></policy>";
    let config = sandbox.write("bus.conf", format!("<busconfig><listen>{bus}</listen>{rules}</busconfig>"));
    let _bus = Running::start(desktop("dbus-daemon").arg("--config-file").arg(config));

    // sway refuses to run as root.
    let mut sway = desktop("sway");
    if rustix::process::getuid().is_root() {
        std::os::unix::fs::chown(sandbox.home(), Some(65534), Some(65534)).unwrap();
        std::os::unix::process::CommandExt::uid(
            std::os::unix::process::CommandExt::gid(&mut sway, 65534),
            65534,
        );
    }
    sway.env_remove("WAYLAND_DISPLAY").env("WLR_BACKENDS", "headless").env("WLR_RENDERER", "pixman");
    let _sway = Running::start(
        sway.arg("-c").arg(sandbox.write("sway.conf", "xwayland disable\nswaybg_command -\n")),
    );
    let workspace = || {
        let all: Vec<Value> =
            serde_json::from_str(&ask("swaymsg", &["-r", "-t", "get_workspaces"])).unwrap_or_default();
        all.iter()
            .find(|workspace| workspace["focused"] == true)
            .and_then(|workspace| workspace["num"].as_u64())
    };
    wait_until("sway starts", || workspace().is_some());
    let open = |number: &str, line: &str| {
        ask("swaymsg", &["workspace", number]);
        let foot = Running::start(desktop("foot").args([
            "--term",
            "xterm-256color",
            "--app-id",
            number,
            "sh",
            "-c",
            line,
        ]));
        wait_until("it opens", || {
            ask("swaymsg", &["-r", "-t", "get_tree"]).contains(&format!("\"app_id\": \"{number}\""))
        });
        foot
    };

    let tmux = sandbox.tmux("t");
    let _plain = open("2", &format!("{BURGEE} report plain done --pid $$; exec sleep 600"));
    let _attached = open("3", &format!("exec tmux -S {} attach", tmux.socket.display()));
    wait_until("both are there", || {
        !sandbox.row("plain").is_null() && !tmux.run(&["list-clients"]).is_empty()
    });
    ask("swaymsg", &["workspace", "1"]);
    sandbox.run(&["jump", "plain"]);
    assert_eq!(workspace(), Some(2));

    let _dunst = Running::start(
        desktop("dunst").arg("-config").arg(sandbox.write("dunstrc", "[urgency_normal]\ntimeout = 0\n")),
    );
    wait_until("dunst starts", || ask("dunstctl", &["is-paused"]).trim() == "false");
    let mut watch = desktop(BURGEE);
    watch.arg("watch").env_remove("SWAYSOCK");
    let _watcher = sandbox.watch_with(watch);
    let pane = new_pane(&tmux, &["new-window"]);
    let agent = sandbox.claude("a", "shop").in_pane(&tmux, &pane);
    agent.prompt("go").ask_to_run("ls");
    wait_until("a click arrives", || {
        ask("dunstctl", &["action", "0"]);
        workspace() == Some(3)
    });
    assert_eq!(tmux.run(&["list-clients", "-F", "#{pane_id}"]), pane);

    ask("dunstctl", &["close-all"]);
    let other = sandbox.claude("b", "blog");
    other.prompt("go").ask_to_run("ls");
    wait_until("it shows", || ask("dunstctl", &["count", "displayed"]).trim() == "1");
    other.finish_running("ls");
    wait_until("it goes", || ask("dunstctl", &["count", "displayed"]).trim() == "0");
}
