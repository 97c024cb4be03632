//! The changes that people make first.

use serde_json::json;

use super::{problems, template, typical, uncolored};
use crate::harness::{Sandbox, wait_for};

fn status_line(sandbox: &Sandbox, variables: &[(&str, &str)]) -> String {
    let mut command = sandbox.burgee(&["render", "statusline", "--sample", "typical"]);
    String::from_utf8(command.envs(variables.iter().copied()).output().unwrap().stdout).unwrap()
}

#[test]
fn themes_go_in_layers_however_they_are_given() {
    let sandbox = Sandbox::new();
    sandbox.run(&["config", "set", "theme", r#"["catppuccin", "powerline"]"#]);
    let line = status_line(&sandbox, &[]);
    assert!(line.contains('\u{e0b0}') && line.contains("48;2;137;180;250"), "{line}");
    sandbox.write(".config/burgee/themes/mine.toml", "extends = [\n'Catppuccin', 'powerline']\n");
    for theme in ["catppuccin, powerline", "mine"] {
        sandbox.run(&["config", "set", "theme", theme]);
        assert_eq!(status_line(&sandbox, &[]), line);
    }
    assert!(sandbox.fail(&["config", "set", "theme", "['nord', 'asci']"]).contains("did you mean 'ascii'?"));
    sandbox.write(".config/burgee/themes/mine.toml", "extends = 3\n");
    assert_eq!(
        problems(&sandbox),
        ["themes/mine.toml:1:1: extends: give a theme's name in quotes, or several in [ ]"]
    );
    let refusal = sandbox.fail(&["config", "set", "sessions.group_by", "repo"]);
    assert!(refusal.contains("one of `state`, `project`, `folder`"), "{refusal}");
}

#[test]
fn a_light_terminal_gets_the_light_palette_but_for_filled_segments() {
    let (sandbox, light, latte) = (Sandbox::new(), [("COLORFGBG", "0;default;15")], "2;30;102;245");
    sandbox.config("theme = 'catppuccin'");
    assert!(status_line(&sandbox, &light).contains(latte));
    assert!(!status_line(&sandbox, &[("COLORFGBG", "15;0")]).contains(latte));
    let agent = sandbox.claude("a", "shop");
    assert!(!agent.statusline(json!({})).contains(latte));
    sandbox.write(".claude/settings.json", r#"{"theme": "light-daltonized"}"#);
    assert!(agent.statusline(json!({})).contains(latte));
    sandbox.config("theme = 'catppuccin'\nbackground = 'dark'");
    assert!(!status_line(&sandbox, &light).contains(latte));
    sandbox.config("theme = 'catppuccin'\nbackground = 'light'");
    assert!(status_line(&sandbox, &[]).contains(latte));
    sandbox.config("theme = ['catppuccin', 'powerline']");
    assert_eq!(status_line(&sandbox, &light), status_line(&sandbox, &[]));
}

#[test]
fn a_fill_gives_a_line_a_right_hand_side_that_still_gives_way() {
    let sandbox = Sandbox::new();
    let first = |columns| {
        uncolored(&status_line(&sandbox, &[("COLUMNS", columns)])).lines().next().unwrap().to_owned()
    };
    sandbox.config("[statusline]\nsegments = ['project', 'fill', 'model', 'cost']");
    assert_eq!(first("34"), "shop          Opus 5.6 · $3.42");
    assert_eq!(first("20"), "shop    Opus 5.6");
    assert_eq!(first("12"), "shop");
    sandbox.config("[statusline]\nsegments = ['fill', 'project']");
    assert_eq!(first("14"), "      shop");
    template(&sandbox, "pill", "{{fill}}");
    template(&sandbox, "tmux", "a{{fill}}b {{> pill fill=\"red\"}}");
    assert_eq!(typical(&sandbox, "tmux"), "a b red\n");
}

#[test]
fn a_name_is_cut_only_as_far_as_the_line_needs_and_where_it_is_alike() {
    let sandbox = Sandbox::new();
    let line = |width| {
        let name = r#"{{shorten "jo/checkout-refactor-part1" 12 ["jo/checkout-refactor-part2"]}}"#;
        format!("{{{{#line \"|\" width={width}}}}}{{{{#segment}}}}{name}{{{{/segment}}}}42%{{{{/line}}}}\n")
    };
    let others = r#"{{cut (replace "jo/fix-login" "jo/" "") 6 left=true}}"#;
    template(&sandbox, "own", [40, 24, 16, 15].map(line).concat() + others);
    let expected =
        "jo/checkout-refactor-part1|42%\njo/…t-refactor-part1|42%\njo/…or-part1|42%\n42%\n…login\n";
    assert_eq!(typical(&sandbox, "own"), expected);
}

#[test]
fn a_reply_keeps_its_lines_and_lists_in_the_menu() {
    let sandbox = Sandbox::new();
    let reply = "## Summary\n\n- totals use cents\n  - and are tested\n\n1. Open a PR\n2. Leave it";
    let agent = sandbox.claude("a", "shop");
    agent.prompt("go").hook("Stop", json!({"last_assistant_message": reply}));
    let menu = sandbox.run(&["template", "preview", "swiftbar"]);
    for line in ["─ Summary\n", "─ - totals use cents\n", "─   - and are tested\n", "─ 2. Leave it\n"]
    {
        assert!(menu.contains(line), "{menu}");
    }
}

#[test]
fn a_broken_template_with_no_shipped_one_fails_as_itself() {
    let sandbox = Sandbox::new();
    template(&sandbox, "prompt", "{{#each sessions}}{{truncate label 10}}{{/each}}");
    let fault = "burgee: prompt.hbs:1:19: unknown helper 'truncate'";
    for (host, expected) in
        [("plain", fault.into()), ("json", json!({"text": fault, "class": "error"}).to_string())]
    {
        let output =
            sandbox.burgee(&["render", "prompt", "--sample", "typical", "--host", host]).output().unwrap();
        assert_eq!(
            (output.status.code(), String::from_utf8(output.stdout).unwrap()),
            (Some(1), expected + "\n")
        );
    }
}

#[test]
fn the_menu_groups_by_project_and_loses_no_session() {
    let sandbox = Sandbox::new();
    sandbox.run(&["folder", "group", "project"]);
    let menu = sandbox.run(&["render", "swiftbar", "--sample", "crowded"]);
    let headings =
        menu.lines().filter_map(|line| line.strip_suffix(" | emojize=false symbolize=false size=11"));
    let headings: Vec<_> = headings.filter(|heading| !heading.starts_with("--")).take(4).collect();
    assert_eq!(headings, ["Needs you", "api", "billing", "docs"]);
    let targets = menu.split("param1=jump param2=").skip(1).filter_map(|rest| rest.split(' ').next());
    assert_eq!(targets.collect::<std::collections::BTreeSet<_>>().len(), 50);
}

#[test]
fn a_value_gets_the_json_of_its_own_session() {
    let sandbox = Sandbox::unwatched();
    let command = r#"grep -Eo '"(session_id|version)":"[^"]*"' | sort | cut -d'"' -f4"#;
    sandbox
        .config(&format!("[[values]]\nname = 'mine'\nper = 'session'\nevery = '1h'\ncommand = {command:?}"));
    let (_watcher, one, two) =
        (sandbox.watch(), sandbox.claude("one", "shop"), sandbox.claude("two", "shop"));
    let values = || [&one, &two].map(|agent| agent.row()["values"]["mine"].clone());
    one.prompt("go");
    two.prompt("go");
    wait_for("each has its own", values, |values| *values == ["one", "two"]);
    let after_a_line = || {
        two.statusline(json!({"version": "2.1", "cost": {"total_cost_usd": 1}}));
        values()
    };
    wait_for("the status line's input is passed on", after_a_line, |values| *values == ["one", "two 2.1"]);
}

#[test]
fn the_watcher_draws_the_menu_as_the_command_would_and_sees_a_click_at_once() {
    let sandbox = Sandbox::unwatched();
    let title = r#"{{#each sessions}}{{title}} {{/each}}| color={{color "done"}} {{run "jump"}}"#;
    template(&sandbox, "swiftbar", title);
    let (_watcher, agent) = (sandbox.watch(), sandbox.claude("a", "shop"));
    let draw = |flags: &[&str]| {
        let mut command = sandbox.burgee(&[&["render", "swiftbar"], flags].concat());
        String::from_utf8(command.env("OS_APPEARANCE", "Light").output().unwrap().stdout).unwrap()
    };
    agent.prompt("first").becomes("working");
    for title in ["second", "third"] {
        sandbox.run(&["session", "rename", "shop", title]);
        let menu = draw(&[]);
        assert!(menu.starts_with(title) && menu.contains("color=#047857 "), "{menu}");
        assert_eq!(menu, draw(&["--host", "swiftbar"]));
    }
    template(&sandbox, "swiftbar", "saved");
    assert_eq!(draw(&[]), "saved\n");
}
