//! `doctor --try`, with stand-ins for the desktop and typed answers.

use crate::harness::{Sandbox, feed};

fn mac() -> Sandbox {
    let sandbox = Sandbox::unwatched();
    std::fs::create_dir(sandbox.path("Library")).unwrap();
    sandbox.script("pgrep", "");
    sandbox.script("sw_vers", "echo 26.5");
    sandbox.script("defaults", "echo 2.1.1");
    // What SwiftBar would draw when it is asked to refresh.
    let refresh = format!(r#"'{}' status --json >"$HOME/menu""#, crate::harness::BURGEE);
    sandbox.script("open", &format!(r#"case $2 in *refreshplugin*) {refresh};; esac"#));
    sandbox.script("wezterm", r#"echo "$*" >>"$HOME/jumped""#);
    sandbox
}

/// Whether it succeeded, the report with single spaces, and what was said on the way.
fn walk(sandbox: &Sandbox, answers: &str) -> (bool, String, String) {
    let mut command = sandbox.burgee(&["doctor", "--try"]);
    command.envs([("TERM_PROGRAM", "WezTerm"), ("WEZTERM_PANE", "7")]);
    let output = feed(&mut command, answers);
    let report = String::from_utf8(output.stdout).unwrap();
    let lines = report.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ") + "\n");
    (output.status.success(), lines.collect(), String::from_utf8(output.stderr).unwrap())
}

#[test]
fn each_link_is_tried_and_no_row_is_left() {
    let sandbox = mac();
    sandbox.script("open", r#"echo "$2" >>"$HOME/opened""#);
    let _watcher = sandbox.watch();
    let (succeeded, report, said) = walk(&sandbox, &format!("what\n{}", "Y\n".repeat(8)));
    assert!(succeeded, "{report}{said}");
    let links = "notification (SwiftBar) works\nsound (afplay) works\njump works\nmenu refresh works\n\
                 menu click works\nwidget works\nwidget click works\n";
    assert!(report.ends_with(&format!("terminal WezTerm\nSwiftBar 2.1.1\n{links}")), "{report}");
    assert!(report.contains(" 26.5\n") && sandbox.read("opened").contains("swiftbar://notify?"));
    assert!(sandbox.read("jumped").contains("activate-pane --pane-id 7\n"));
    let view = sandbox.view();
    assert!(view["counts"]["total"] == 0 && view["recently_closed"].as_array().unwrap().is_empty(), "{view}");
}

#[test]
fn the_report_names_each_failure_and_nothing_private() {
    let sandbox = mac();
    let agent = sandbox.claude("a", "private-project");
    agent.prompt("private title");
    sandbox.write("private sound.wav", "");
    sandbox.run(&["alerts", "sound", "set", "private sound.wav"]);
    sandbox.script("wezterm", r#"echo "$HOME/private (a title): refused (-1743)" >&2; exit 1"#);
    let (succeeded, report, said) = walk(&sandbox, "n\ny\ny\n\n");
    assert!(!succeeded && sandbox.read("menu").contains("Trying burgee"));
    for line in [
        "notification (SwiftBar) FAILED: no error",
        "sound (afplay) works",
        "jump FAILED: an error (-1743)\n",
        "menu refresh skipped: no answer",
        "widget FAILED: the watcher is not running",
    ] {
        assert!(report.contains(line), "{line} in {report}");
    }
    assert!(!report.contains("private") && !report.contains('/') && !report.contains("title"), "{report}");
    assert!(said.contains("Settings > Notifications") && said.contains("> Automation"), "{said}");
}
