//! Settings that are copied to other machines, and status lines that other tools have wrapped.

use std::fs;

use serde_json::{Value, json};

use super::{SETTINGS, Setup, assert_has, handler, runs, succeeds};
use crate::harness::{BURGEE, feed, wait_for};

const CODEX: &str = ".codex/hooks.json";

fn with_line(command: &str) -> Setup {
    let setup = Setup::new();
    setup.write(SETTINGS, json!({"statusLine": {"type": "command", "command": command}}).to_string());
    setup
}

impl Setup {
    fn line(&self) -> Value {
        self.json(SETTINGS)["statusLine"]["command"].clone()
    }

    fn set_line(&self, command: &str) {
        self.edit(SETTINGS, |settings| settings["statusLine"]["command"] = command.into());
    }

    /// A slow command's output comes with a later render.
    #[track_caller]
    fn line_shows(&self, part: &str) -> String {
        let input = json!({"session_id": "a", "model": {"display_name": "Opus 5.6"}}).to_string();
        let draw = || String::from_utf8(self.shell(&self.line(), &input).stdout).unwrap();
        wait_for(&format!("the status line has {part}"), draw, |line| line.contains(part))
    }

    #[track_caller]
    fn hooks_arrive(&self, id: &str) {
        let event = json!({"hook_event_name": "UserPromptSubmit", "session_id": id, "prompt": "hello"});
        self.shell(&handler(&self.json(SETTINGS), "UserPromptSubmit")["command"], &event.to_string());
        assert_eq!(self.row(id)["state"], "working");
    }
}

#[test]
fn settings_work_unchanged_in_another_home() {
    let (first, second) = (with_line("echo MINE"), Setup::new());
    first.install();
    let settings = first.read(SETTINGS);
    assert!(!settings.contains(first.home().to_str().unwrap()), "{settings}");
    second.write(SETTINGS, &settings);
    second.hooks_arrive("b");
    assert_has(&second.line_shows("MINE"), "Opus 5.6");
    assert_has(&second.install(), "settings.json is up to date");
}

#[test]
fn machines_that_keep_burgee_in_different_places_do_not_undo_each_other() {
    let (first, second) = (with_line("echo MINE"), Setup::new());
    first.install();
    second.write(SETTINGS, first.read(SETTINGS));
    let elsewhere = second.move_burgee("opt/burgee");
    succeeds(&mut second.command_at(&elsewhere, &["install", "--yes"]));
    first.write(SETTINGS, second.read(SETTINGS));
    assert_has(&first.install(), "settings.json is up to date");
    for machine in [&first, &second] {
        machine.hooks_arrive("b");
        assert_has(&machine.line_shows("MINE"), "Opus 5.6");
    }
    first.uninstall();
    assert_eq!(first.json(SETTINGS), json!({"statusLine": {"type": "command", "command": "echo MINE"}}));
}

#[test]
fn without_burgee_hooks_take_their_input_in_silence_and_the_own_line_shows() {
    let setup = with_line("printf \"it's \"; wc -c | tr -d ' ' # mine");
    _ = ["codex", "gemini"].map(|agent| setup.script(agent, ""));
    setup.install();
    fs::remove_file(setup.path("bin/burgee")).unwrap();
    for shell in ["sh", "bash"] {
        for file in [SETTINGS, CODEX, ".gemini/settings.json"] {
            let command = handler(&setup.json(file), "SessionStart")["command"].as_str().unwrap().to_owned();
            // What the hook leaves unread is counted after it.
            let script = format!("({command}) && wc -c");
            let output = feed(setup.program(shell).args(["-c", &script]), "x".repeat(1 << 20));
            assert!(output.stderr.is_empty(), "{output:?}");
            assert_eq!(String::from_utf8_lossy(&output.stdout).trim(), "0");
        }
        let output = feed(setup.program(shell).args(["-c", setup.line().as_str().unwrap()]), "{}");
        assert_eq!((&output.stdout[..], &output.stderr[..]), (&b"it's 2\n"[..], &b""[..]));
    }
}

#[test]
fn burgee_takes_the_place_of_the_shell() {
    let setup = with_line("echo MINE");
    setup.install();
    fs::remove_file(setup.path("bin/burgee")).unwrap();
    setup.script("burgee", "echo $PPID");
    for command in [&setup.line(), &handler(&setup.json(SETTINGS), "Stop")["command"]] {
        assert_eq!(setup.shell(command, "").stdout, format!("{}\n", std::process::id()).as_bytes());
    }
}

#[test]
fn plain_commands_gain_the_guard_except_where_that_would_cost_trust() {
    let setup = Setup::new();
    let plain = |agent| {
        let handler =
            json!({"type": "command", "command": format!("~/bin/burgee hook {agent}"), "timeout": 10});
        json!({"hooks": {"Stop": [{"hooks": [handler]}]}})
    };
    setup.write(SETTINGS, plain("claude").to_string());
    setup.write(CODEX, plain("codex").to_string());
    setup.set_line("burgee statusline --wrap 'echo MINE'");
    setup.install();
    assert_eq!(handler(&setup.json(SETTINGS), "Stop")["command"], runs("hook claude"));
    assert_eq!(setup.json(CODEX)["hooks"]["Stop"], plain("codex")["hooks"]["Stop"]);
    fs::remove_file(setup.path("bin/burgee")).unwrap();
    setup.line_shows("MINE");
}

#[test]
fn a_path_chosen_by_hand_stays_while_it_leads_to_burgee() {
    let setup = Setup::new();
    setup.install();
    setup.link(BURGEE, ".local/bin/burgee");
    setup.write(SETTINGS, setup.read(SETTINGS).replace("$HOME/bin", "$HOME/.local/bin"));
    assert_has(&setup.install(), "settings.json is up to date");
}

#[test]
fn what_has_wrapped_burgee_is_not_wrapped_in_turn() {
    for wrapper in ["sh ~/bridge.sh", "bridge", "sh \"$HOME/outer.sh\"", "sh -c QUOTED", "OURS | cat"] {
        let setup = with_line("echo MINE");
        setup.install();
        let ours = setup.line().as_str().unwrap().to_owned();
        setup.write("bridge.sh", format!("cat | {ours}\n"));
        setup.write("outer.sh", "sh ~/bridge.sh\n");
        setup.script("bridge", &ours);
        setup.set_line(&wrapper.replace("QUOTED", &shlex::try_quote(&ours).unwrap()).replace("OURS", &ours));
        assert_has(&setup.install(), "settings.json is up to date");
        assert_has(&succeeds(&mut setup.command(&["doctor"])), "ok     the status line");
        setup.line_shows("MINE");

        setup.uninstall();
        fs::remove_file(setup.path("bin/burgee")).unwrap();
        setup.line_shows("MINE");
    }
}

#[test]
fn a_wrapper_that_install_cannot_see_into_still_shows_each_line_once() {
    let setup = with_line("echo MINE");
    setup.install();
    setup.write("saved", setup.line().as_str().unwrap());
    setup.set_line(r#"echo THEIRS; cd; eval "$(cat saved)""#);
    assert_has(&setup.install(), "stays above it");
    let line = setup.line_shows("THEIRS\nMINE\n");
    assert_eq!(line.matches("Opus 5.6").count(), 1, "{line}");

    // The other tool installs itself again, which closes the circle.
    setup.write("saved", setup.line().as_str().unwrap());
    fs::remove_dir_all(setup.state("wrapped")).unwrap();
    assert_eq!(setup.line_shows("THEIRS").matches("THEIRS").count(), 1);
}

#[test]
fn each_wrapped_command_gets_the_input_and_a_line() {
    let setup = with_line("burgee statusline --wrap 'grep -o Opus' --wrap='grep -o session_id'");
    setup.line_shows("Opus\nsession_id\n");
}

#[test]
fn beside_an_own_line_install_offers_only_the_line_about_the_others() {
    let setup = with_line("echo MINE");
    assert!(setup.answering("install", "y\ny\nn\n").status.success());
    let blocked = setup.claude("b", "blog");
    blocked.prompt("publish").ask_to_run("make").becomes("permission");
    let line = setup.line_shows("MINE");
    assert!(line.lines().count() == 2 && line.contains("blog") && !line.contains("Opus"), "{line}");

    let bare = Setup::new();
    bare.answering("install", "y\ny\nn\n");
    bare.line_shows("Opus 5.6");
}
