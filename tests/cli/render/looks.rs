//! Customising with no template of one's own: segments, values, themes and looks.

use serde_json::{Value, json};

use super::{problems, typical, uncolored};
use crate::harness::{Sandbox, now_millis, wait_for, wait_until};

fn input() -> Value {
    json!({
    "model": {"display_name": "Opus 5.6"}, "effort": {"level": "high"}, "cost": {"total_cost_usd": 1.5, "total_duration_ms": 3_720_000},
    "context_window": {"used_percentage": 42, "current_usage": {"input_tokens": 84_200}},
    "prompt_cache": {"warm": true, "expires_at": now_millis() / 1000 + 3000},
    "pr": {"number": 412, "url": "https://example.invalid/pull/412", "review_state": "approved"},
    })
}

#[test]
fn segments_are_chosen_and_ordered_and_an_unknown_one_costs_only_itself() {
    let sandbox = Sandbox::new();
    let agent = sandbox.claude("a", "shop").with("NO_COLOR", 1);
    agent.hook("UserPromptSubmit", json!({"prompt": "go", "permission_mode": "plan"}));
    let line = |segments: &str| {
        sandbox.config(&format!("[statusline]\nsegments = [{segments}]"));
        agent.statusline(input())
    };
    assert_eq!(line(r#""cost", "Model""#), "$1.50 · Opus 5.6\n");
    assert_eq!(
        line(r#""duration", "mode", "effort", "tokens", "worktree""#),
        "1h 2m · plan · high · 84.2k tokens\n"
    );
    assert!(line(r#""cache""#).starts_with("cache ") && line(r#""clock""#).contains(':'));
    assert_eq!(line(""), "");
    let mistyped = line(r#""cots", "model""#);
    assert!(mistyped.starts_with("Opus 5.6\n") && mistyped.contains("did you mean 'cost'?"), "{mistyped}");
    assert!(sandbox.run(&["template", "vars", "segments"]).contains("cache, clock, context"));
}

#[test]
fn the_pull_request_is_linked_is_in_the_menu_and_goes_with_its_branch() {
    let sandbox = Sandbox::new();
    let agent = sandbox.claude("a", "shop");
    let line = agent.prompt("go").statusline(input());
    assert!(line.contains("\x1b]8;;https://example.invalid/pull/412") && line.contains("#412"), "{line:?}");
    assert_eq!(agent.row()["pr"], input()["pr"]);
    let menu = sandbox.run(&["render", "swiftbar"]);
    assert!(menu.lines().any(|line| line.contains("#412") && line.contains("href=")), "{menu}");
    agent.statusline(json!({}));
    assert!(agent.row()["pr"].is_null());
}

#[test]
fn values_run_only_while_there_are_sessions_reach_every_output_and_stay_text() {
    let sandbox = Sandbox::unwatched();
    sandbox.write("context", "#[fg=red]prod|x\n");
    sandbox.config(
"[statusline]\nsegments = ['kube', 'here']\n[[values]]\nname = 'kube'\ncommand = 'echo >>runs; cat context'\nevery = '1s'\n\
 [[values]]\nname = 'here'\ncommand = ['sh', '-c', 'basename \"$PWD\"']\nper = 'session'",
);
    super::template(
        &sandbox,
        "tmux",
        "{{values.kube}}{{#each (sort sessions \"id\")}} {{values.here}}{{/each}}",
    );
    let mut watcher = sandbox.watch();
    wait_until("it is up", || sandbox.state("widget/feed.json").exists());
    assert!(!sandbox.path("runs").exists());

    let (shop, api) = (sandbox.claude("a", "shop"), sandbox.claude("b", "api"));
    for agent in [&shop, &api] {
        agent.prompt("go");
    }
    wait_for(
        "tmux has them",
        || sandbox.run(&["render", "tmux"]),
        |bar| bar == "##[fg=red]prod|x shop api\n",
    );
    assert_eq!(uncolored(&api.statusline(json!({}))), "#[fg=red]prod|x · api\n");
    sandbox.write("context", "staging");
    wait_for("it follows", || uncolored(&shop.statusline(json!({}))), |line| line == "staging · shop\n");
    sandbox.run(&["template", "apply", "statusline-two-line"]);
    let first_line = || uncolored(&api.statusline(input())).lines().next().map(String::from).unwrap();
    wait_for("the look has them", first_line, |line| line.ends_with(" · api · staging"));
    let preview = || uncolored(&sandbox.run(&["render", "statusline"]));
    wait_for(
        "a preview has the real input",
        || (first_line(), preview()),
        |(_, shown)| shown.contains("1h 2m"),
    );
    watcher.kill();
    assert_eq!(sandbox.view()["values"], json!({"here": null, "kube": null}), "nothing keeps them true");
}

#[test]
fn a_value_that_fails_is_a_problem_by_name_and_one_that_hangs_holds_up_nothing() {
    let sandbox = Sandbox::unwatched();
    let values = [
        ("slow", "sleep 60"),
        ("broken", "echo no cluster >&2; exit 3"),
        ("huge", "yes"),
        ("fine", "echo ok"),
        ("fine", ""),
    ];
    sandbox.config(
        &values
            .map(|(name, command)| format!("[[values]]\nname = '{name}'\ncommand = '{command}'\n"))
            .concat(),
    );
    let _watcher = sandbox.watch();
    sandbox.run(&["report", "job", "working"]);
    wait_until("the good one shows", || sandbox.view()["values"]["fine"] == "ok");
    let found = wait_for("each is named", || problems(&sandbox), |found| found.len() == 4).join("\n");
    for words in [
        "'slow' took over 10s",
        "'broken' failed: no cluster",
        "'huge' printed over 4 KiB",
        "'fine' is given twice",
    ] {
        assert!(found.contains(words), "{found}");
    }
}

#[test]
fn a_theme_extends_another_and_an_unknown_one_is_an_error() {
    let sandbox = Sandbox::new();
    let theme =
        |name: &str, text: &str| _ = sandbox.write(&format!(".config/burgee/themes/{name}.toml"), text);
    super::template(
        &sandbox,
        "own",
        "{{theme.colors.done.dark}} {{theme.colors.error.dark}} {{glyph \"done\"}}",
    );
    sandbox.config("theme = 'mine'");
    theme("base", "extend = 'nord'\n[glyphs]\ndone = 'D'");
    theme("mine", "\u{feff}# mine\r\nExtends = \"Base\"\r\n[colors]\r\nerror = '#010203'\r\n");
    assert_eq!(typical(&sandbox, "own"), "#a3be8c #010203 D\n");
    assert_eq!(problems(&sandbox), [""; 0]);
    theme("base", "extends = 'mine'");
    assert!(problems(&sandbox)[0].starts_with("themes/base.toml:1:1: mine already extends"));
    theme("base", "\nextends = 'nrod'");
    assert_eq!(problems(&sandbox), ["themes/base.toml:2:1: unknown theme 'nrod'; did you mean 'nord'?"]);
    assert!(sandbox.fail(&["render", "tmux", "--theme", "draculla"]).contains("did you mean 'dracula'?"));
    assert!(
        sandbox
            .fail(&["config", "set", "theme.colors.permission", "red"])
            .trim_end()
            .ends_with("themes/default`")
    );
}

#[test]
fn looks_are_previewed_on_your_sessions_applied_and_undone() {
    let sandbox = Sandbox::new();
    let (own, other) = (sandbox.claude("a", "shop"), sandbox.claude("b", "billing"));
    own.prompt("go");
    other.ask_to_run("make");
    let page = sandbox.run(&["template", "looks"]);
    assert!(page.lines().any(|line| line.starts_with("tmux, now") && line.ends_with("tmux-pills")), "{page}");
    assert!(page.contains("◆ billing") && !page.contains(".hbs:"), "{page}");

    for (look, output) in [
        ("menu-compact", "swiftbar"),
        ("tmux-pills", "tmux"),
        ("statusline-minimal", "statusline"),
        ("statusline-two-line", "statusline"),
    ] {
        let before = typical(&sandbox, output);
        sandbox.run(&["template", "apply", look]);
        assert_ne!(typical(&sandbox, output), before);
        assert_eq!(sandbox.run(&["template", "check"]), "No faults.\n", "{look}");
        sandbox.run(&["template", "apply", look, "--undo"]);
        assert_eq!(typical(&sandbox, output), before);
    }
    super::template(&sandbox, "tmux", "mine");
    assert!(sandbox.fail(&["template", "apply", "tmux-pills"]).contains("your own work"));
    assert_eq!(typical(&sandbox, "tmux"), "mine\n");
}
