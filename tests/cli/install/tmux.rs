//! Real tmux servers under the kinds of config that people have.

use std::os::unix::fs::PermissionsExt;

use super::assert_has;
use crate::harness::{BURGEE, Sandbox, Tmux, wait_for, wait_until};

/// A home whose tmux.conf is `config`, with burgee installed.
fn installed(config: &str) -> Sandbox {
    let sandbox = Sandbox::unwatched();
    sandbox.config("[alerts]\nenabled = false\n");
    sandbox.write(".tmux.conf", config);
    sandbox.run(&["install", "--yes"]);
    sandbox
}

fn load(sandbox: &Sandbox, tmux: &Tmux) -> String {
    tmux.run(&["source-file", sandbox.path(".tmux.conf").to_str().unwrap()])
}

fn inside(sandbox: &Sandbox, tmux: &Tmux, args: &[&str]) -> String {
    let output = sandbox.burgee(args).env("TMUX", tmux.variable()).output().unwrap();
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

#[track_caller]
fn bar(terminal: &Tmux, accept: impl Fn(&str) -> bool) -> String {
    let look = || terminal.screen().lines().last().unwrap_or_default().to_owned();
    wait_for("the bar is right", look, |bar| accept(bar))
}

/// The 256-colour foreground and background of each `glyph` on the screen.
fn colours(terminal: &Tmux, glyph: &str) -> Vec<[String; 2]> {
    let screen = terminal.run(&["capture-pane", "-ep", "-t", "%0"]);
    let last = |before: &str, code: &str| {
        before.rsplit(code).next().unwrap().chars().take_while(char::is_ascii_digit).collect()
    };
    screen
        .match_indices(glyph)
        .map(|(at, _)| ["38;5;", "48;5;"].map(|code| last(&screen[..at], code)))
        .collect()
}

const SCRIPT: &str = r#"# : << 'TMUX_PART'
run 'cut -c3- ~/.tmux.conf | sh -s paint'
# TMUX_PART
# set -e
# paint() { tmux set -g status-right clock; }
# "$@"
"#;

#[test]
#[ignore = "needs tmux"]
fn a_config_that_is_also_a_script_is_left_alone_and_the_watcher_connects_its_servers() {
    let sandbox = installed(SCRIPT);
    assert_eq!(sandbox.read(".tmux.conf"), SCRIPT);
    assert!(!sandbox.path(".config/tmux").exists());
    let tmux = sandbox.tmux("t");
    load(&sandbox, &tmux);
    let (terminal, _watcher) = (tmux.attach(), sandbox.watch());
    let agent = sandbox.claude("a", "shop").in_pane(&tmux, "%0");
    agent.ask_to_run("ls");
    bar(&terminal, |bar| bar.ends_with("clock ◆ 1") && bar.matches('◆').count() == 2);
    assert_eq!(load(&sandbox, &tmux), "");
    agent.prompt("go");
    bar(&terminal, |bar| bar.ends_with("clock ● 1"));
    sandbox.run(&["uninstall", "--yes"]);
    assert!(!sandbox.path(".config/burgee/tmux.conf").exists());
}

#[test]
fn the_first_releases_line_is_taken_out_of_a_script() {
    let sandbox = installed(&format!("{SCRIPT}run-shell '{BURGEE} tmux setup'\n"));
    assert_eq!(sandbox.read(".tmux.conf"), SCRIPT);
    assert_has(&sandbox.read(".config/burgee/tmux.conf"), "tmux setup");
    assert!(!sandbox.run(&["install", "--yes"]).contains("Change"));
}

#[test]
fn a_read_only_config_is_no_obstacle() {
    let sandbox = Sandbox::new();
    std::fs::set_permissions(sandbox.write(".tmux.conf", ""), PermissionsExt::from_mode(0o444)).unwrap();
    sandbox.run(&["install", "--yes"]);
    assert_has(&sandbox.read(".config/burgee/tmux.conf"), "tmux setup");
}

#[test]
#[ignore = "needs tmux"]
fn the_line_is_silent_where_there_is_no_burgee() {
    let sandbox = installed("");
    sandbox.write(".tmux.conf", sandbox.read(".tmux.conf").replace("/burgee", "/gone/burgee"));
    assert_eq!(load(&sandbox, &sandbox.tmux("t")), "");
}

#[test]
#[ignore = "needs tmux"]
fn marks_and_counts_take_no_colour_from_the_theme() {
    let capped = "#[fg=colour245,bg=colour232] #I #W#[fg=colour232,bg=colour232,reverse]";
    let sandbox = installed(&format!(
        "set -g status-style fg=colour232,bg=colour232\nset -g window-status-current-format '{capped}'\n\
         set -g status-right '{capped}'\n"
    ));
    let tmux = sandbox.tmux("t");
    load(&sandbox, &tmux);
    let (terminal, _watcher) = (tmux.attach(), sandbox.watch());
    let agent = sandbox.claude("a", "shop").in_pane(&tmux, "%0");
    agent.prompt("go");
    bar(&terminal, |bar| bar.matches('●').count() == 2);
    assert_eq!(colours(&terminal, "●"), [["253", "238"]; 2]);
}

#[test]
#[ignore = "needs tmux"]
fn a_theme_that_loads_later_or_again_wipes_nothing() {
    let sandbox = installed("run -b 'sh ~/theme.sh'\n");
    let theme = "tmux wait-for late; tmux set -g status-right \"$(cat ~/text)\" \\; \
                 set -g status-right-length 6 \\; set -g window-status-current-format '<#I>'";
    sandbox.write("theme.sh", theme);
    let tmux = sandbox.tmux("t");
    let (terminal, _watcher) = (tmux.attach(), sandbox.watch());
    let agent = sandbox.claude("a", "shop").in_pane(&tmux, "%0");
    agent.ask_to_run("ls");
    for text in ["first", "second"] {
        sandbox.write("text", text);
        load(&sandbox, &tmux);
        tmux.run(&["wait-for", "-S", "late"]);
        let shown = bar(&terminal, |bar| bar.ends_with(&format!("{text} ◆ 1")) && bar.contains("<0> ◆"));
        assert_eq!(shown.matches('◆').count(), 2);
    }
    tmux.run(&[
        "set",
        "-g",
        "status-left",
        "#{@burgee}",
        ";",
        "set",
        "-g",
        "window-status-current-format",
        "#{@burgee_window}<>",
    ]);
    let shown = bar(&terminal, |bar| bar.starts_with(" ◆ 1  ◆ <>"));
    assert_eq!(shown.matches('◆').count(), 2, "what the user places is not doubled");
}

#[test]
#[ignore = "needs tmux"]
fn what_needs_you_is_the_last_thing_to_go_from_a_narrow_bar() {
    let sandbox = installed("set -g status-right 'a theme with plenty to say for itself'\n");
    let tmux = sandbox.tmux("t");
    load(&sandbox, &tmux);
    let (terminal, _watcher) = (tmux.attach(), sandbox.watch());
    for (id, state) in [("a", "permission"), ("b", "error"), ("c", "working"), ("d", "done")] {
        sandbox.run(&["report", id, state]);
    }
    for (width, end) in
        [("160", "itself ◆ 1  ✕ 1  ● 1  ✓ 1"), ("60", "itself ✕ 1  ◆ 1"), ("13", "[main]   ◆ 1")]
    {
        terminal.run(&["resize-window", "-x", width]);
        bar(&terminal, |bar| bar.ends_with(end));
    }
}

#[test]
#[ignore = "needs tmux"]
fn install_connects_a_running_server_and_uninstall_puts_it_back() {
    let sandbox = Sandbox::unwatched();
    let tmux = sandbox.tmux("t");
    tmux.run(&["set", "-g", "status-left", "$USER #{burgee}", ";", "set", "-g", "@burgee-menu-key", "w"]);
    tmux.run(&["set", "-ga", "status-format[0]", "#(echo $HOME)"]);
    tmux.run(&["bind", "-r", "-N", "it's mine", "w", "run", "echo \"$HOME\"", "\\;", "clock-mode"]);
    tmux.run(&["bind", "g", "clock-mode", ";", "set-hook", "-g", "pane-focus-in", "set -g @mine 1"]);
    let everything = || {
        let lists = [
            "show -s",
            "show -g",
            "show -gw",
            "show -w",
            "show -p",
            "show-hooks -g",
            "show-hooks -gw",
            "list-keys",
            "list-keys -N",
        ];
        lists.map(|list| tmux.run(&list.split(' ').collect::<Vec<_>>())).join("\n")
    };
    let before = everything();
    inside(&sandbox, &tmux, &["install", "--dry-run"]);
    assert_eq!(everything(), before);

    let printed = inside(&sandbox, &tmux, &["install", "--yes"]);
    assert_has(&printed, "t.sock is connected");
    assert_has(&printed, "prefix g is taken");
    assert_has(&inside(&sandbox, &tmux, &["tmux", "setup"]), "@burgee-jump-key");
    assert_has(&tmux.run(&["list-keys", "-T", "prefix", "w"]), "burgee");
    let _watcher = sandbox.watch();
    let agent = sandbox.claude("a", "shop").in_pane(&tmux, "%0");
    agent.prompt("go");
    wait_until("it is marked", || everything().contains("@burgee_pane \""));

    sandbox.run(&["uninstall", "--yes"]);
    let after = everything();
    let differing: Vec<_> =
        after.lines().zip(before.lines()).filter(|(now, then)| now != then).take(1).collect();
    assert!(after == before, "{differing:#?}");
}

#[test]
#[ignore = "needs tmux"]
fn install_from_outside_tmux_finds_the_servers_of_this_home_only() {
    let (sandbox, neighbour) = (Sandbox::new(), Sandbox::new());
    let servers = [&sandbox, &neighbour].map(|home| {
        let tmux = home.tmux("t");
        let config = home.write(".tmux.conf", "");
        // A second server, which ends with the first.
        let socket = home.path("own.sock");
        let line = format!(
            "exec tmux -f {} -S {} new 'sleep 60' \\; set destroy-unattached on",
            config.display(),
            socket.display()
        );
        tmux.run(&["new-window", &format!("TMUX= {line}")]);
        wait_until("it starts", || socket.exists());
        tmux
    });
    let printed = sandbox.run(&["install", "--yes"]);
    assert_has(&printed, &format!("{} is connected", sandbox.path("own.sock").display()));
    assert_eq!(printed.matches("is connected").count(), 1, "{printed}");
    drop(servers);
}

#[test]
#[ignore = "needs tmux"]
fn a_client_that_was_attached_before_install_clears_what_it_visits() {
    let sandbox = Sandbox::new();
    let tmux = sandbox.tmux("t");
    tmux.run(&["set", "-as", "terminal-features", "*:focus", ";", "new-window", "-d", "sh"]);
    let terminal = tmux.attach();
    terminal.run(&["send-keys", &format!("{BURGEE} install --yes"), "Enter"]);
    wait_for("it is done", || terminal.screen(), |screen| screen.contains("burgee doctor"));
    let agent = sandbox.claude("a", "shop").in_pane(&tmux, "%1");
    agent.prompt("go").stop().becomes("done");
    terminal.run(&["send-keys", "C-b", "n"]);
    agent.becomes("idle");
}

#[test]
#[ignore = "needs tmux"]
fn doctor_judges_what_the_running_server_shows() {
    let sandbox = installed("");
    let tmux = sandbox.tmux("t");
    let doctor = || inside(&sandbox, &tmux, &["doctor"]);
    assert_has(&doctor(), "FAULT  burgee is not in its bar");
    load(&sandbox, &tmux);
    let healthy = doctor();
    assert_has(&healthy, "ok     its bar shows the counts\n  ok     its bar shows the window marks\n");
    assert_eq!(tmux.run(&["show", "-p"]), "");
    tmux.run(&["bind", "g", "clock-mode"]);
    assert_has(&doctor(), "note   prefix g is taken");
    tmux.run(&["set", "-g", "status-right", &format!("{}#{{@burgee}}", "x".repeat(50))]);
    assert_has(&doctor(), "FAULT  its bar does not show the counts");
    tmux.run(&["set", "-g", "status-format[0]", "#S"]);
    assert_has(&doctor(), "FAULT  its bar does not show the window marks");
}

#[test]
#[ignore = "needs tmux"]
fn the_users_own_focus_events_stands() {
    for (config, expected) in [
        ("set -g focus-events off\n", "off"),
        ("if true 'source -q ~/parts/*.conf'\n", "off"),
        ("# set -g focus-events off\n", "on"),
    ] {
        let sandbox = installed(config);
        sandbox.write("parts/mine.conf", "set-option -s focus-events 0\n");
        let tmux = sandbox.tmux("t");
        load(&sandbox, &tmux);
        if tmux.run(&["display", "-p", "#{version}"]).starts_with("3.2") {
            return;
        }
        assert_eq!(tmux.run(&["show", "-sv", "focus-events"]), expected, "{config}");
        tmux.run(&["set", "-s", "focus-events", "off"]);
        load(&sandbox, &tmux);
        assert_has(&inside(&sandbox, &tmux, &["doctor"]), "you have turned focus-events off");
    }
}

#[test]
#[ignore = "needs tmux"]
fn sessions_are_marked_and_named_and_a_click_on_the_counts_leads_somewhere() {
    let sandbox = installed("set -g mouse on\nbind w display mine\n");
    let tmux = sandbox.tmux("work");
    load(&sandbox, &tmux);
    let (_watcher, terminal) = (sandbox.watch(), tmux.attach());
    let start = |name: &str| {
        let pane = tmux.run(&["new-session", "-d", "-s", name, "-P", "-F", "#{pane_id}", "sh"]);
        sandbox.claude(&format!("id-{name}"), "shop").in_pane(&tmux, &pane)
    };
    let (first, second) = (start("api"), start("api2"));
    first.prompt("go");
    second.prompt("go").ask_to_run("ls");
    wait_until("it goes by its tmux session", || first.row()["label"] == "shop:api");
    assert_has(&sandbox.run(&["show", "api2"]), "command: ls");
    bar(&terminal, |bar| bar.contains("◆ 1"));

    let keys = |keys: &[&str]| terminal.run(&[&["send-keys", "-t", "%0"], keys].concat());
    keys(&["C-b", "s"]);
    let has =
        |screen: &str, name, mark| screen.lines().any(|line| line.contains(name) && line.contains(mark));
    wait_for("the tree has marks", || terminal.screen(), |it| has(it, "api2:", "◆") && has(it, "api:", "●"));
    keys(&["q"]);
    wait_until("the tree closes", || !terminal.screen().contains("api2:"));
    assert_has(&tmux.run(&["list-keys", "-T", "prefix", "w"]), "mine");

    // tmux 3.2a sizes the terminal in a way of its own.
    let corner = tmux.run(&["list-clients", "-F", "#{e|-:#{client_width},2};#{client_height}"]);
    let click = || keys(&["-l", &format!("\x1b[<0;{corner}M\x1b[<0;{corner}m")]);
    click();
    wait_until("a click goes to the one that waits", || tmux.run(&["list-clients", "-F", "#S"]) == "api2");
    first.ask_to_run("pwd");
    bar(&terminal, |bar| bar.contains("◆ 2"));
    // A second click within 300 ms would be a double one.
    std::thread::sleep(std::time::Duration::from_millis(400));
    click();
    wait_for(
        "a click lists both",
        || terminal.screen(),
        |it| it.contains("shop:api2") && it.contains("$ pwd"),
    );
}
