use super::*;

fn found(home: &Sandbox, name: &str) -> Value {
    serde_json::from_str::<Value>(&home.run(&["show", name, "--json"])).unwrap()["id"].take()
}

#[test]
#[ignore = "needs git"]
fn worktrees_are_told_apart_everywhere() {
    let home = Sandbox::new();
    let git =
        |args: &str| assert!(home.program("git").args(args.split(' ')).output().unwrap().status.success());
    git("init -b main src/shop");
    git("-C src/shop -c user.name=a -c user.email=a@b commit --allow-empty -m a");
    git("-C src/shop worktree add --detach ../one");
    git("-C src/shop worktree add --detach ../two");
    let agents = [("a", "shop"), ("b", "one/sub"), ("c", "two")].map(|(id, dir)| home.claude(id, dir));
    agents.iter().for_each(|agent| _ = agent.ask_to_run("ls"));
    assert_eq!(
        agents.each_ref().map(|agent| agent.row()["worktree"].take()),
        [Value::Null, "one".into(), "two".into()]
    );
    let status_line = home.claude("d", "api").statusline(json!({}));
    let outputs = ["status", "swiftbar", "widget", "waybar"].map(|output| home.run(&["render", output]));
    for output in outputs.iter().chain([&status_line]) {
        assert!(["shop@main", "shop/one", "shop/two"].iter().all(|label| output.contains(label)), "{output}");
    }
    assert!(home.run(&["render", "alert"]).contains("shop@main needs permission"));
    assert_eq!([found(&home, "two"), found(&home, "shop/one"), found(&home, "MAIN")], ["c", "b", "a"]);

    agents[1].hook("UserPromptSubmit", json!({"prompt": "back", "cwd": agents[0].cwd}));
    assert_eq!(agents[1].row()["worktree"], Value::Null);
}

#[test]
fn a_command_takes_a_name_and_lists_what_an_ambiguous_one_fits() {
    let home = Sandbox::new();
    let (login, tax, old) = (home.claude("a1", "shop"), home.claude("b2", "shop"), home.claude("c3", "api"));
    finish(&login, "Fix the login test", "Done.");
    finish(&tax, "Test the tax rules", "Done.");
    finish(&old, "Fix it", "Done.");
    old.hook("SessionEnd", json!({}));
    for name in ["shop", "test"] {
        let refusal = home.fail(&["session", "seen", name]);
        assert!(refusal.contains("\n  shop:a1  a1  done        Fix the login test"), "{refusal}");
        assert!(refusal.contains("\n  shop:b2  b2  done        Test the tax rules"), "{refusal}");
    }
    assert_eq!([found(&home, "fix"), found(&home, "api"), found(&home, "tax rules")], ["a1", "c3", "b2"]);
    assert!(home.fail(&["show", "log"]).contains("no session has"), "part of a word is not a name");
    home.run(&["session", "seen", "Login"]);
    login.becomes("idle");
    home.run(&["session", "hide", "shop:b2"]);
    home.run(&["session", "unhide", "tax"]);
    tax.becomes("done");
}

#[test]
#[ignore = "needs tmux"]
fn a_row_has_its_tmux_window_with_or_without_a_watcher() {
    let home = Sandbox::unwatched();
    let tmux = home.tmux("work");
    tmux.run(&["new-window", "-n", "the tests", "sh"]);
    let (first, second) =
        (home.claude("a", "shop").in_pane(&tmux, "%0"), home.claude("b", "shop").in_pane(&tmux, "%1"));
    first.prompt("one");
    let row = second.prompt("two").row();
    assert_eq!(
        row["tmux"],
        json!({"session": "main", "window": 1, "window_name": "the tests", "pane": "%1"})
    );
    assert_eq!([&first.row()["label"], &row["label"]], ["shop:0", "shop:the tests"]);

    let _watcher = home.watch();
    tmux.run(&["rename-window", "-t", "%1", "lint"]);
    second.stop();
    wait_for("the label follows", || second.row(), |row| row["label"] == "shop:lint");
    assert_eq!(second.hook("SessionEnd", json!({})).becomes("ended")["tmux"], Value::Null);
}
