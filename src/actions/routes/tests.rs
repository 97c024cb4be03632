//! The exact command line of every route. An AppleScript stands as the name of its constant.

use std::path::Path;

use serde_json::json;

use super::step::{BUNDLE, CODE, CURSOR};
use super::*;
use crate::session::{Session, Terminal};

const DIR: &str = "/Users/dev/it's (a) \"dir\" $(x) `y`; 日本語";
const TTY: &str = "/dev/ttys004";
const BINARY: &str = "/Users/dev/it's $(my) bin/burgee";
const LINE: &str = r#""/Users/dev/it's "'$(my) bin/burgee' launch resume-claude-a1"#;

fn terminal(variables: &str) -> Terminal {
    let pairs = variables.split(' ').filter_map(|pair| pair.split_once('='));
    Terminal { vars: pairs.map(|(name, value)| (name.into(), value.into())).collect() }
}

/// Words are joined by `|`, alternatives by ` or `; `&` marks a program that is not waited for.
fn spelled(steps: &[Step]) -> String {
    let names = [
        (scripts::ITERM_FOCUS, "ITERM_FOCUS"),
        (scripts::RAISE_PROCESS, "RAISE_PROCESS"),
        (scripts::ITERM_OPEN, "ITERM_OPEN"),
        (scripts::TERMINAL_FOCUS, "TERMINAL_FOCUS"),
        (scripts::TERMINAL_OPEN, "TERMINAL_OPEN"),
        (scripts::GHOSTTY_FOCUS_TTY, "GHOSTTY_FOCUS_TTY"),
        (scripts::GHOSTTY_FOCUS_DIR, "GHOSTTY_FOCUS_DIR"),
        (scripts::GHOSTTY_OPEN, "GHOSTTY_OPEN"),
    ];
    let one = |step: &Step| {
        let variable = step.variable.iter().map(|(name, value)| format!("{name}={value}"));
        let args = step.args.iter().map(|arg| {
            names
                .iter()
                .find(|(script, _)| arg == script)
                .map_or(arg.to_str().unwrap(), |(_, name)| name)
                .into()
        });
        let words: Vec<_> = variable.chain([step.program.clone()]).chain(args).collect();
        words.join("|") + if step.lasting { "&" } else { "" }
    };
    steps.iter().map(one).collect::<Vec<_>>().join(" or ")
}

fn focusing(os: Os, variables: &str) -> [String; 2] {
    let Focus { mut select, raise, .. } =
        focus(os, &terminal(variables), Some(Path::new(TTY)), Some(Path::new(DIR)));
    select.extend(in_multiplexer(&terminal(variables)));
    [spelled(&select), spelled(&raise)]
}

fn command() -> Vec<String> {
    [BINARY, "launch", "resume-claude-a1"].map(Into::into).into()
}

#[test]
fn macos_focus() {
    let editor = |bundle: &str| format!("open|-b|{bundle}|{DIR}");
    let cases = [
        ("TERM_PROGRAM=iTerm.app ITERM_SESSION_ID=w0t1p0:AB-12", "osascript|-e|ITERM_FOCUS|--|AB-12 or open|iterm2:///reveal?sessionid=w0t1p0:AB-12".into(), "com.googlecode.iterm2"),
        ("TERM_PROGRAM=iTerm.app", format!("osascript|-e|ITERM_FOCUS|--|{TTY}"), "com.googlecode.iterm2"),
        ("TERM_PROGRAM=Apple_Terminal", format!("osascript|-e|TERMINAL_FOCUS|--|{TTY}"), "com.apple.Terminal"),
        (
            "TERM_PROGRAM=ghostty",
            format!(
                "osascript|-e|GHOSTTY_FOCUS_TTY|--|{TTY} or osascript|-e|GHOSTTY_FOCUS_DIR|--|{} \
                 or osascript|-e|GHOSTTY_FOCUS_DIR|--|{DIR}",
                marker()
            ),
            "com.mitchellh.ghostty",
        ),
        (
            "TERM_PROGRAM=WezTerm WEZTERM_PANE=7 WEZTERM_UNIX_SOCKET=/tmp/w's",
            "WEZTERM_UNIX_SOCKET=/tmp/w's|wezterm|cli|--no-auto-start|activate-pane|--pane-id|7".into(),
            "com.github.wez.wezterm",
        ),
        (
            "KITTY_WINDOW_ID=3 KITTY_LISTEN_ON=unix:/tmp/k",
            "kitten|@|--to|unix:/tmp/k|focus-window|--match|id:3 or kitty|@|--to|unix:/tmp/k|focus-window|--match|id:3".into(),
            "net.kovidgoyal.kitty",
        ),
        (
            "TERM_PROGRAM=ghostty __CFBundleIdentifier=com.cmuxterm.app CMUX_WORKSPACE_ID=W CMUX_SURFACE_ID=S",
            "open|-b|com.cmuxterm.app|cmux://workspace/W/surface/S or cmux|focus-panel|--panel|S|--workspace|W".into(),
            "com.cmuxterm.app",
        ),
        ("TERM_PROGRAM=ghostty __CFBundleIdentifier=app.embeds.it", String::new(), "app.embeds.it"),
        ("ALACRITTY_WINDOW_ID=9 __CFBundleIdentifier=com.apple.Terminal", String::new(), "org.alacritty"),
        ("KITTY_WINDOW_ID=3", String::new(), "net.kovidgoyal.kitty"),
        ("TERM_PROGRAM=WarpTerminal WARP_FOCUS_URL=warp://session/ab12", "open|warp://session/ab12".into(), "dev.warp.Warp-Stable"),
        ("ALACRITTY_WINDOW_ID=9", String::new(), "org.alacritty"),
        ("__CFBundleIdentifier=co.zeit.hyper", String::new(), "co.zeit.hyper"),
        (
            "ZELLIJ_SESSION_NAME=calm-fox ZELLIJ_PANE_ID=2 TERM_PROGRAM=iTerm.app ITERM_SESSION_ID=w0t0p0:OLD",
            "zellij|--session|calm-fox|action|focus-pane-id|2".into(),
            "com.googlecode.iterm2",
        ),
        ("TERM_PROGRAM=vscode", editor("com.microsoft.VSCode"), "com.microsoft.VSCode"),
        ("TERM_PROGRAM=vscode CURSOR_TRACE_ID=1", editor(CURSOR), "com.todesktop.230313mzl4w4u92"),
        ("TERM_PROGRAM=vscode __CFBundleIdentifier=com.codeium.windsurf", editor("com.codeium.windsurf"), "com.codeium.windsurf"),
        ("TERM_PROGRAM=zed ZED_TERM=true", editor("dev.zed.Zed"), "dev.zed.Zed"),
        (
            "TERMINAL_EMULATOR=JetBrains-JediTerm __CFBundleIdentifier=com.jetbrains.goland",
            editor("com.jetbrains.goland"),
            "com.jetbrains.goland",
        ),
    ];
    for (variables, select, bundle) in cases {
        assert_eq!(focusing(Os::Mac, variables), [select, format!("open|-b|{bundle}")], "{variables}");
    }
}

#[test]
fn a_terminal_with_a_process_for_each_window_is_raised_by_pid() {
    for variables in [
        "KITTY_WINDOW_ID=1 KITTY_PID=42",
        "ALACRITTY_WINDOW_ID=1 ALACRITTY_SOCKET=/var/a-b/Alacritty-42.sock",
        "TERM_PROGRAM=WezTerm WEZTERM_UNIX_SOCKET=/w/gui-sock-42",
    ] {
        assert_eq!(focusing(Os::Mac, variables)[1], "osascript|-e|RAISE_PROCESS|--|42");
    }
}

#[test]
fn linux_focus() {
    assert_eq!(focusing(Os::Linux, "WINDOWID=42"), ["", "xdotool|windowactivate|42 or wmctrl|-i|-a|42"]);
    assert_eq!(focusing(Os::Linux, "TERM_PROGRAM=ghostty"), ["", ""]);
    assert_eq!(focusing(Os::Linux, "TERM_PROGRAM=vscode CURSOR_TRACE_ID=1")[0], format!("cursor|{DIR}&"));
    assert_eq!(focusing(Os::Linux, "TERM_PROGRAM=zed")[0], format!("zed|{DIR}& or zeditor|{DIR}&"));
}

#[test]
fn a_leaked_or_malformed_variable_selects_nothing() {
    for variables in [
        "TERM_PROGRAM=WarpTerminal WARP_FOCUS_URL=https://example.com/x",
        "TERM_PROGRAM=WarpTerminal WARP_FOCUS_URL=warp://session/a?x=1",
        "TERM_PROGRAM=WarpTerminal ITERM_SESSION_ID=w0t0p0:AB WEZTERM_PANE=1",
        "TERM_PROGRAM=WezTerm WEZTERM_PANE=--help",
        "KITTY_WINDOW_ID=1,2 KITTY_LISTEN_ON=unix:/tmp/k",
        "ZELLIJ_SESSION_NAME=--help ZELLIJ_PANE_ID=1",
    ] {
        assert_eq!(focusing(Os::Mac, variables)[0], "", "{variables}");
    }
    assert_eq!(focusing(Os::Mac, "__CFBundleIdentifier=/tmp/x.app"), ["", ""]);
}

#[test]
fn macos_open() {
    let words = format!("/bin/zsh|-l|-i|-c|exec {LINE}");
    let cases = [
        ("TERM_PROGRAM=iTerm.app", format!("osascript|-e|ITERM_OPEN|--|{LINE}")),
        ("TERM_PROGRAM=Apple_Terminal", format!("osascript|-e|TERMINAL_OPEN|--|{LINE}")),
        (
            "TERM_PROGRAM=ghostty",
            format!(
                "osascript|-e|GHOSTTY_OPEN|--|{LINE} or open|-n|-b|com.mitchellh.ghostty|--args|-e|{words}"
            ),
        ),
        (
            "TERM_PROGRAM=WezTerm",
            format!(
                "wezterm|cli|--no-auto-start|spawn|--|{words} or open|-n|-b|com.github.wez.wezterm|--args|start|--|{words}"
            ),
        ),
        (
            "KITTY_WINDOW_ID=1 KITTY_LISTEN_ON=unix:/k",
            format!(
                "kitten|@|--to|unix:/k|launch|--type=tab|{words} or kitty|@|--to|unix:/k|launch|--type=tab|{words} \
                 or open|-n|-b|net.kovidgoyal.kitty|--args|{words}"
            ),
        ),
        ("ALACRITTY_WINDOW_ID=1", format!("open|-n|-b|org.alacritty|--args|-e|{words}")),
        ("ZELLIJ_SESSION_NAME=fox", format!("zellij|--session|fox|run|--close-on-exit|--|{words}")),
        (
            "TERM_PROGRAM=tmux TMUX=/s,1,0 __CFBundleIdentifier=com.googlecode.iterm2",
            format!("osascript|-e|ITERM_OPEN|--|{LINE}"),
        ),
        ("TERM_PROGRAM=WarpTerminal", String::new()),
        ("TERM_PROGRAM=vscode", String::new()),
    ];
    for (variables, expected) in cases {
        assert_eq!(
            spelled(&open(Os::Mac, &terminal(variables), "/bin/zsh", &command())),
            expected,
            "{variables}"
        );
    }
    assert_eq!(
        spelled(&default_terminal(Os::Mac, &command())),
        format!("osascript|-e|TERMINAL_OPEN|--|{LINE}")
    );
}

#[test]
fn only_macos_starts_a_shell_and_a_c_shell_gets_no_login_flag() {
    assert_eq!(in_login_shell(Os::Linux, "/bin/zsh", &command()), command());
    assert_eq!(
        in_login_shell(Os::Mac, "/bin/tcsh", &command()).join("|"),
        format!("/bin/tcsh|-i|-c|exec {LINE}")
    );
}

#[test]
fn a_typed_line_gives_a_shell_the_same_words_and_never_a_control_character() {
    let printing = format!("printf '%s|' {LINE}");
    let printed = std::process::Command::new("/bin/sh").env_clear().args(["-c", &printing]).output().unwrap();
    assert_eq!(String::from_utf8(printed.stdout).unwrap(), command().join("|") + "|");
    assert_eq!(default_terminal(Os::Mac, &["/a\x03b/burgee".into()]), []);
}

#[test]
fn conversations_in_applications() {
    let stages = |os, agent: &str, facts| {
        let key = json!({"agent": agent, "id": "a1"});
        let session = json!({"key": key, "state": "idle", "since": 0, "active_at": 0, "facts": facts});
        let stages = conversation(os, &serde_json::from_value::<Session>(session).unwrap());
        stages.unwrap_or_default().iter().map(|stage| spelled(stage)).collect::<Vec<_>>().join(" then ")
    };
    let extension = |variables: &str| json!({"entrypoint": "claude-vscode", "launch_dir": DIR, "cwd": "/x", "terminal": terminal(variables)});
    let link = "anthropic.claude-code/open?session=a1";
    assert_eq!(
        stages(Os::Mac, "claude", extension("")),
        format!("open|-b|{CODE}|{DIR} then open|vscode://{link}")
    );
    assert_eq!(
        stages(Os::Mac, "claude", extension(&format!("{BUNDLE}={CURSOR}"))),
        format!("open|-b|{CURSOR}|{DIR} then open|cursor://{link}")
    );
    assert_eq!(
        stages(Os::Linux, "claude", extension("CURSOR_TRACE_ID=1")),
        format!("cursor|{DIR}& then xdg-open|cursor://{link}&")
    );
    assert_eq!(stages(Os::Mac, "codex", json!({"host": "desktop"})), "open|codex://threads/a1");
    assert_eq!(
        stages(Os::Mac, "claude", json!({"host": "desktop"})),
        "open|-b|com.anthropic.claudefordesktop"
    );
    // The link would open a second copy of a session that runs in the editor's terminal.
    assert_eq!(stages(Os::Mac, "claude", json!({"entrypoint": "cli", "host": "VS Code", "cwd": DIR})), "");
}
