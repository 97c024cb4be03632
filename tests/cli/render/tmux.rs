use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

use super::template;
use crate::harness::{Sandbox, wait_for};

const PIECES: &[&str] = &[
    "#",
    "##",
    "#[fg=red]",
    "#[",
    "]",
    "#(touch ran)",
    "#{pid}",
    "#{@mine}",
    "{@mine}",
    "#{E:@mine}",
    "#S",
    "#F",
    "%H",
    "%%",
    ";",
    "\\;",
    "\\",
    "'",
    "\"",
    ",",
    "}",
    "{",
    "$HOME",
    "~",
    "-",
    "日本",
    "é",
    "a b",
];

#[test]
#[ignore = "needs tmux"]
fn any_text_shows_on_the_real_screen_exactly_as_it_is() {
    let source = "{{#each sessions}}<{{#paint state}}{{title}}{{/paint}}{{title}}{{/each}}";
    shows_any_text(source, |text| format!("<{text}{text}>"));
}

#[test]
#[ignore = "needs tmux"]
fn a_template_can_use_a_themes_options_and_a_sessions_text_cannot() {
    let source =
        "{{#each sessions}}#[fg=#{@peach},bg=#1e1e2e]#{@mine}{{title}}#{E:@nested}{{title}}{{/each}}";
    shows_any_text(source, |text| format!("theme{text}(theme){text}>"));
}

#[test]
#[ignore = "needs tmux"]
fn a_sessions_text_cannot_complete_an_option() {
    let sandbox = Sandbox::unwatched();
    template(
        &sandbox,
        "tmux",
        "#[fg=#{@peach}]{{#each sessions}}#{{title}} #{@{{project}} }{{/each}} ##{@peach}",
    );
    let tmux = sandbox.tmux("bar");
    tmux.run(&["set", "-g", "@peach", "#fab387"]);
    let _watcher = sandbox.watch();
    let agent = sandbox.claude("s1", "peach").in_pane(&tmux, "%0");
    agent.prompt("{@peach}");
    let value = || tmux.run(&["show", "-gqv", "@burgee"]);
    wait_for("the value", value, |value| value.trim() == "#[fg=#fab387]##{@peach} #{@peach } ##{@peach}");
}

fn shows_any_text(source: &str, expected: impl Fn(&str) -> String) {
    let sandbox = Sandbox::unwatched();
    template(&sandbox, "tmux", source);
    let tmux = sandbox.tmux("bar");
    for (option, value) in [("@peach", "#fab387"), ("@mine", "theme"), ("@nested", "(#{@mine})")] {
        tmux.run(&["set", "-g", option, value]);
    }
    for (option, value) in
        [("status-left", "#{@burgee}"), ("status-left-length", "150"), ("status-right", "")]
    {
        tmux.run(&["set", "-g", option, value]);
    }
    tmux.run(&["set", "-g", "window-status-current-format", ">"]);
    let (terminal, _watcher) = (tmux.attach(), sandbox.watch());
    let agent = sandbox.claude("s1", "api").in_pane(&tmux, "%0");
    let texts = prop::collection::vec(prop::sample::select(PIECES), 1..6).prop_map(|pieces| pieces.concat());
    let mut runner = TestRunner::deterministic();
    for _ in 0..80 {
        let text = texts.new_tree(&mut runner).unwrap().current();
        agent.prompt(&text);
        let bar = || terminal.screen().lines().last().unwrap_or_default().to_owned();
        wait_for(&format!("the bar shows {text}"), bar, |bar| *bar == expected(&text));
    }
    assert!(!sandbox.path("ran").exists());
}
