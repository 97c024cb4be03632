use percent_encoding::percent_decode_str;

use super::*;

const AWKWARD: &str = r#"-e it's c++ \n <b>&amp; "x" bash=/bin/evil #S ## #[fg=red] #(touch pwned) %H 100%;"#;

/// Every alert has [`AWKWARD`] for both its title and its body.
fn awkward() -> Sandbox {
    let home = listening("");
    home.write(".config/burgee/templates/alert.hbs", format!("{AWKWARD}\n{AWKWARD}\n"));
    home
}

#[test]
fn swiftbar_gets_inert_text_and_a_click_that_jumps() {
    let home = awkward();
    home.write("Library/.keep", "");
    ["pgrep", "open"].iter().for_each(|name| record(&home, name, 0));
    let notify = |binary: &str| {
        home.write(".local/state/burgee/bin-path", format!("{}\n", home.script(binary, "").display()));
        home.run(&["alerts", "test"]);
        let [option, url] = &calls(&home, "open").pop().unwrap()[..] else { panic!() };
        assert!(option == "-g" && url.bytes().all(|b| b.is_ascii_alphanumeric() || b"%&=:/?".contains(&b)));
        let fields = url.strip_prefix("swiftbar://notify?").unwrap().split('&');
        fields.map(|field| percent_decode_str(field).decode_utf8().unwrap().into_owned()).collect::<Vec<_>>()
    };
    let text = "\u{200b}-e it’s c＋＋ ∖n <b>&amp; \"x\" bash=/bin/evil #S ## #[fg=red] #(touch pwned) %H 100%;\u{200b} ";
    let shown = ["plugin=burgee", &format!("title={text}"), &format!("body={text}"), "silent=true"];
    let bash = format!("bash={}", home.path("bin/my burgée").display());
    let click = [&bash, "param1=jump", "param2=claude/test-alert", "terminal=false"];
    assert_eq!(notify("my burgée"), [shown, click].concat());
    assert_eq!(notify("it's"), shown, "SwiftBar cannot carry this path, so there is no click");
    assert!(calls(&home, "osascript").is_empty());
}

#[test]
fn osascript_gets_the_text_as_arguments_when_swiftbar_is_not_running() {
    let home = awkward();
    home.write("Library/.keep", "");
    record(&home, "pgrep", 1);
    record(&home, "open", 0);
    assert!(home.run(&["alerts", "test"]).contains("desktop  sent: osascript\n"));
    let show = "display notification (item 2 of argv) with title (item 1 of argv)";
    assert_eq!(
        calls(&home, "osascript"),
        [["-e", "on run argv", "-e", show, "-e", "end run", "--", AWKWARD, AWKWARD]]
    );
    assert!(calls(&home, "open").is_empty());
}

#[test]
#[cfg(all(target_os = "linux", not(feature = "darwin-rules")))]
fn notify_send_gets_a_body_with_no_markup() {
    let home = awkward();
    std::fs::remove_file(home.path("bin/osascript")).unwrap();
    home.run(&["alerts", "test"]);
    let body =
        r#"-e it's c++ \\n &lt;b&gt;&amp;amp; "x" bash=/bin/evil #S ## #[fg=red] #(touch pwned) %H 100%;"#;
    let tag = "--hint=string:x-canonical-private-synchronous:burgee-test-alert";
    let expected = ["--app-name=burgee", "--hint=boolean:suppress-sound:true", tag, "--", AWKWARD, body];
    assert_eq!(calls(&home, "notify-send"), [expected]);
}

#[test]
fn each_way_can_be_turned_off() {
    let home = listening("desktop = false\nsound = false\ntmux = false");
    let _watcher = watching(&home);
    let _agent = blocked(&home, "a");
    assert_eq!(drain(&home), ["a permission"]);
    assert_eq!(
        home.run(&["alerts", "test"]),
        "sound    off\ndesktop  off\ntmux     off\ncommand  sent: sh\n"
    );
    assert!(calls(&home, "osascript").is_empty() && calls(&home, "afplay").is_empty());
}

#[test]
fn a_way_that_hangs_or_fails_holds_up_nothing_else() {
    let home = listening("");
    // It hangs for as long as the home exists.
    home.script("osascript", "touch \"$HOME/hung\"; while [ -d \"$HOME\" ]; do sleep 0.1; done");
    PLAYERS.iter().for_each(|player| record(&home, player, 1));
    let _watcher = watching(&home);
    let _agent = blocked(&home, "a");
    wait_until("the notifier hangs", || home.path("hung").exists());
    assert_eq!(drain(&home), ["a permission"]);
    wait_until("the failure is logged", || {
        home.read(".local/state/burgee/burgee.log").contains("aplay failed")
    });

    let home = Sandbox::unwatched();
    home.config("[alerts]\nsound = false\ndesktop = false\ncommand = ['nonesuch']");
    let outcome = home.burgee(&["alerts", "test"]).output().unwrap();
    assert!(!outcome.status.success());
    assert!(
        String::from_utf8_lossy(&outcome.stdout)
            .contains("command  failed: [alerts] command: cannot find nonesuch")
    );
}

#[test]
#[ignore = "needs tmux"]
fn tmux_shows_the_text_as_it_is() {
    let home = listening("");
    home.write(".config/burgee/templates/alert.hbs", format!("### a#\n##[x] #,}} {AWKWARD}"));
    let tmux = home.tmux("work");
    let terminal = tmux.attach();
    // tmux 3.2a does not keep the size that a detached session was given.
    terminal.run(&["resize-window", "-x", "160", "-y", "30"]);
    let agent = home.claude("a", "shop").in_pane(&tmux, "%0");
    agent.prompt("go");
    let message = format!("### a# · ##[x] #,}} {AWKWARD}");
    let shown = || {
        assert!(home.run(&["alerts", "test"]).contains("tmux     sent: 1 attached client\n"));
        terminal.screen()
    };
    wait_for("the message shows", shown, |screen| screen.lines().last() == Some(&message));
    assert!(!home.path("pwned").exists());
}

#[test]
#[ignore = "needs tmux"]
fn the_pane_in_view_raises_no_alert() {
    let home = listening("");
    let tmux = home.tmux("work");
    tmux.run(&["split-window", "-d"]);
    assert!(home.burgee(&["tmux", "setup"]).env("TMUX", tmux.variable()).status().unwrap().success());
    let terminal = tmux.attach();
    let _watcher = watching(&home);
    let [viewed, beside] =
        [("a", "%0"), ("b", "%1")].map(|(id, pane)| home.claude(id, "shop").in_pane(&tmux, pane));
    let focus = |sequence: &str, focused: bool| {
        terminal.run(&["send-keys", "-t", "%0", "-l", sequence]);
        let flags = || tmux.run(&["list-clients", "-F", "#{client_flags}"]);
        wait_for("the focus changes", flags, |flags| flags.contains("focused") == focused);
    };
    focus("\x1b[O", false);
    focus("\x1b[I", true);
    viewed.ask_to_run("ls");
    beside.ask_to_run("ls");
    assert_eq!(drain(&home), ["b permission"]);
    assert_eq!(viewed.row()["state"], "permission");

    focus("\x1b[O", false);
    viewed.finish_running("ls").ask_to_run("pwd");
    assert_eq!(drain(&home), ["a permission"]);
}
