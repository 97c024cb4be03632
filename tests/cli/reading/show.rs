use super::*;

#[test]
fn show_prints_the_reply_and_the_plan() {
    let home = Sandbox::new();
    let agent = home.claude("a", "shop");
    let todos = json!([{"content": "Read", "status": "completed"}, {"content": "Test", "status": "pending"}]);
    agent.hook("PostToolUse", json!({"tool_name": "TodoWrite", "tool_input": {"todos": todos}}));
    finish(&agent, "Add coupons", REPLY);
    let shown = home.run(&["show", "shop"]);
    assert!(shown.starts_with("✓ shop  Add coupons\n"), "{shown}");
    assert!(
        shown.ends_with(&format!(
            "\n\nI added coupons to cart.go.\n\n{QUESTION}\n\nPlan: 1 of 2\n  ✓ Read\n  ○ Test\n"
        )),
        "{shown}"
    );
}

#[test]
fn an_edit_is_a_coloured_diff_even_with_answers_off() {
    let home = Sandbox::unwatched();
    let agent = home.claude("a", "shop");
    let edit =
        json!({"file_path": "/a.go", "old_string": "if x {\n\told()\n}", "new_string": "if x {\n\tnew()\n}"});
    agent.hook("PermissionRequest", json!({"tool_name": "Edit", "tool_input": edit}));
    let diff = "Edit\n  file_path: /a.go\n    if x {\n  - ⇥   old()\n  + ⇥   new()\n    }\n";
    assert!(home.run(&["show", "a"]).ends_with(diff), "{}", home.run(&["show", "a"]));
    let coloured = home.burgee(&["show", "a"]).env("CLICOLOR_FORCE", "1").output().unwrap().stdout;
    let coloured = String::from_utf8(coloured).unwrap();
    assert!(coloured.contains("5;168m- ⇥   old()") && coloured.contains("5;35m+ ⇥   new()"), "{coloured:?}");

    agent.hook("Interrupt", json!({})).becomes("idle");
    assert!(!home.read(".local/state/burgee/state.json").contains("old()"));
}

#[test]
fn a_long_input_is_allowed_from_show_and_not_from_the_menu() {
    let (home, _watcher) = answering();
    let agent = home.claude("a", "shop");
    let hook = write_go(&agent, 30);
    let id = request(&agent, true);
    let menu = home.run(&["render", "swiftbar"]);
    assert!(
        menu.contains("step(18)") && menu.contains("and 12 more lines") && menu.contains("burgee show a"),
        "{menu}"
    );
    assert!(!menu.contains("param1=allow") && menu.contains("param1=deny"), "{menu}");
    let shown = home.run(&["show", "shop"]);
    assert!((1..=30).all(|line| shown.contains(&format!("+ ⇥   step({line})\n"))), "{shown}");
    let allow = format!("allow {}", &id[..8]);
    assert!(shown.contains(&allow) && home.run(&[]).contains(&allow));

    let refusal = home.fail(&["allow", "shop"]);
    assert!(refusal.contains("is a session") && refusal.contains(&allow), "{refusal}");
    home.run(&["allow", &id[..8]]);
    assert!(hook.output().contains("allow"));
}

#[test]
fn short_code_with_tabs_and_a_commit_id_are_allowed_from_the_menu() {
    let (home, _watcher) = answering();
    let (go, git) = (home.claude("a", "shop"), home.claude("b", "shop"));
    let _hooks =
        [write_go(&go, 5), Hook::bash(&git, "git cherry-pick 9fceb02d0ae598e95dc970b74767f19372d61af8")];
    for agent in [&go, &git] {
        let allow = format!("param1=allow param2={}", request(agent, true));
        assert!(home.run(&["render", "swiftbar"]).contains(&allow));
    }
}

#[test]
fn a_wide_line_is_folded_and_never_cut() {
    let (home, _watcher) = answering();
    let agent = home.claude("a", "shop");
    let command = format!("echo {}; rm -rf ~", "a ".repeat(200));
    let _hook = Hook::bash(&agent, &command);
    request(&agent, true);
    assert!(home.run(&["render", "swiftbar"]).contains("a ; rm -rf"));
    let shown =
        String::from_utf8(home.burgee(&["show", "a"]).env("COLUMNS", "40").output().unwrap().stdout).unwrap();
    assert!(shown.lines().all(|line| line.chars().count() <= 40), "{shown}");
    assert!(shown.replace("\n  ┆ ", "").contains(&command), "{shown}");
}

#[test]
fn hidden_characters_are_spelled_out_and_refuse() {
    let (home, _watcher) = answering();
    let agent = home.claude("a", "shop");
    let _hook = Hook::bash(&agent, "echo \u{202e}txt.sh\x1b[2K");
    request(&agent, false);
    for output in [home.run(&["show", "a"]), home.run(&["render", "swiftbar"])] {
        assert!(
            output.contains("echo <U+202E>txt.sh<U+001B>[2K") && output.contains("hidden characters"),
            "{output}"
        );
        assert!(!output.contains("burgee allow") && !output.contains("param1=allow"), "{output}");
    }
}
