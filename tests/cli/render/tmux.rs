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
    let sandbox = Sandbox::new();
    template(&sandbox, "tmux", "{{#each sessions}}<{{#paint state}}{{title}}{{/paint}}{{title}}{{/each}}");
    let tmux = sandbox.tmux("bar");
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
        wait_for(&format!("the bar shows {text}"), bar, |bar| *bar == format!("<{text}{text}>"));
    }
    assert!(!sandbox.path("ran").exists());
}
