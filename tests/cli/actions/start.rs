use std::fs;

use serde_json::json;

use super::{end, finish, new_pane, pass_time, runs, shown_pane};
use crate::harness::{Running, Sandbox, now_millis, wait_until};

const AWKWARD: &str = "it's (a) \"dir\" #S $(x);";

/// An agent that logs its directory, account and arguments, and then runs `more`.
fn stand_in(sandbox: &Sandbox, name: &str, more: &str) {
    let account = "${CLAUDE_CONFIG_DIR-${CODEX_HOME-default}}";
    sandbox.script(name, &format!("echo \"$(pwd -P)|{account}|$*\" >> \"$HOME/{name}.log\"\n{more}"));
}

/// A terminal that is only a process.
fn use_plain_terminal(sandbox: &Sandbox) {
    sandbox.config("[sessions]\nterminal = ['env']");
}

#[test]
#[ignore = "needs tmux"]
fn resume_reopens_it_where_it_came_from_once_however_many_clicks() {
    let sandbox = Sandbox::unwatched();
    stand_in(&sandbox, "claude", "exec sleep 600");
    let tmux = sandbox.tmux("t");
    let pane = new_pane(&tmux, &["new-session", "-s", "other"]);
    let _terminal = tmux.attach();
    let account = sandbox.path(".claude-work/").display().to_string();
    let agent = sandbox.claude("a1", AWKWARD).in_pane(&tmux, &pane).with("CLAUDE_CONFIG_DIR", &account);
    agent.hook("SessionStart", json!({"source": "startup"}));
    agent.prompt("go").hook("SessionEnd", json!({"cwd": "/tmp"}));

    for mut click in [(); 5].map(|()| Running::start(&mut sandbox.burgee(&["resume", "a1"]))) {
        assert!(click.0.wait().unwrap().success());
    }
    assert_eq!(runs(&sandbox, "claude", 1), [format!("{}|{account}|--resume a1", agent.cwd.display())]);
    let resumed = shown_pane(&tmux);
    assert_eq!(
        tmux.run(&["list-panes", "-s", "-t", "other", "-F", "#{pane_id}"]),
        format!("{pane}\n{resumed}")
    );

    // An agent that waits at a dialog of its own has sent no event yet.
    tmux.run(&["switch-client", "-t", "%0"]);
    pass_time(&sandbox, 3_600_000);
    sandbox.run(&["resume", "a1"]);
    assert_eq!(shown_pane(&tmux), resumed);

    let pid = tmux.run(&["display", "-p", "-t", &resumed, "#{pane_pid}"]);
    tmux.run(&["kill-pane", "-t", &resumed]);
    wait_until("it exits", || {
        !sandbox.program("sh").args(["-c", "kill -0 $0 2>&-", &pid]).status().unwrap().success()
    });
    sandbox.run(&["resume", "a1"]);
    runs(&sandbox, "claude", 2);
}

#[test]
fn the_default_account_is_not_replaced_by_the_callers() {
    let sandbox = Sandbox::new();
    stand_in(&sandbox, "claude", "");
    let agent = sandbox.claude("a1", "shop");
    end(&agent);
    let resume = sandbox.burgee(&["resume", "--here", "a1"]).env("CLAUDE_CONFIG_DIR", "/other").status();
    assert!(resume.unwrap().success());
    assert_eq!(runs(&sandbox, "claude", 1), [format!("{}|default|--resume a1", agent.cwd.display())]);
    assert!(sandbox.fail(&["launch", "resume-claude-a1"]).contains("used already"));
}

#[test]
fn a_resume_that_cannot_work_says_why_and_can_be_tried_again() {
    let sandbox = Sandbox::unwatched();
    stand_in(&sandbox, "claude", "");
    let agent = sandbox.claude("a1", "shop");
    finish(&agent);
    assert!(sandbox.fail(&["resume", "--here", "a1"]).contains("cannot go to a1"), "it is still open");
    end(&agent);
    sandbox.config("[sessions]\nterminal = ['no-such-terminal']");
    assert!(sandbox.fail(&["resume", "a1"]).contains("cannot find no-such-terminal"));
    use_plain_terminal(&sandbox);
    fs::remove_dir(&agent.cwd).unwrap();
    assert!(sandbox.fail(&["resume", "a1"]).contains("src/shop is gone"));
    fs::create_dir(&agent.cwd).unwrap();
    pass_time(&sandbox, 31 * 86_400_000);
    assert!(sandbox.fail(&["resume", "a1"]).contains("a1.jsonl is gone"));
    agent.log(json!({}));
    sandbox.run(&["resume", "a1"]);
    runs(&sandbox, "claude", 1);
}

#[test]
fn a_jump_to_a_background_session_attaches() {
    let sandbox = Sandbox::new();
    stand_in(&sandbox, "claude", "");
    use_plain_terminal(&sandbox);
    let agent = sandbox.claude("a1", "shop");
    agent.prompt("go").register("busy", json!({"kind": "bg", "jobId": "0badf00d"}));
    sandbox.run(&["jump", "a1"]);
    assert!(runs(&sandbox, "claude", 1)[0].ends_with("|default|attach 0badf00d"));
}

#[test]
fn new_takes_after_the_projects_latest_session_and_is_filed() {
    let sandbox = Sandbox::new();
    stand_in(&sandbox, "claude", "");
    use_plain_terminal(&sandbox);
    let account = sandbox.path(".claude-work").display().to_string();
    let earlier = sandbox.claude("a1", AWKWARD).with("CLAUDE_CONFIG_DIR", &account);
    finish(&earlier);
    sandbox.run(&["new", earlier.row()["project_id"].as_str().unwrap(), "--folder", "Work"]);
    let run = runs(&sandbox, "claude", 1).remove(0);
    let id = run.strip_prefix(&format!("{}|{account}|--session-id ", earlier.cwd.display())).unwrap();
    let started = sandbox.claude(id, AWKWARD);
    assert_eq!(started.prompt("go").row()["folder"]["name"], "Work");
    assert!(earlier.row()["folder"].is_null());

    sandbox.run(&["new", "a1", "--account", "Default"]);
    assert_eq!(runs(&sandbox, "claude", 2)[1], format!("{}|default|", earlier.cwd.display()));
    assert!(sandbox.fail(&["new", "a1", "--account", "home"]).contains("it has: default, work"));
    assert!(sandbox.fail(&["new", "--agent", "vim"]).contains("cannot start 'vim'"));
}

#[test]
fn a_pinned_project_can_be_started_with_no_session_left() {
    let sandbox = Sandbox::new();
    stand_in(&sandbox, "claude", "");
    sandbox.write("src/shop/README", "");
    sandbox.run(&["session", "pin", "~/src/shop"]);
    sandbox.run(&["new", "shop", "--here"]);
    assert_eq!(runs(&sandbox, "claude", 1), [format!("{}|default|", sandbox.path("src/shop").display())]);
}

#[test]
fn an_agent_that_takes_no_id_has_its_next_new_session_filed() {
    let sandbox = Sandbox::unwatched();
    stand_in(&sandbox, "codex", "");
    let [earlier, elsewhere, started, later] = [("a", "shop"), ("b", "blog"), ("c", "shop"), ("d", "shop")]
        .map(|(id, dir)| sandbox.agent("codex", id, dir));
    earlier.prompt("go");
    let _watcher = sandbox.watch();
    sandbox.run(&["new", "shop", "--folder", "Work", "--here"]);
    assert_eq!(runs(&sandbox, "codex", 1), [format!("{}|default|", earlier.cwd.display())]);
    elsewhere.prompt("go").becomes("working");
    started.prompt("go");
    wait_until("it is filed", || started.row()["folder"]["name"] == "Work");
    later.prompt("go").becomes("working");
    assert_eq!(super::column(&sandbox.view()["folders"][0]["sessions"], "id"), ["c"]);
}

#[test]
#[ignore = "needs tmux"]
fn with_no_terminal_of_its_own_it_opens_in_the_tmux_that_is_in_use() {
    let sandbox = Sandbox::new();
    stand_in(&sandbox, "claude", "exec sleep 600");
    let tmux = sandbox.tmux("t");
    tmux.run(&["run-shell", &format!("{} tmux setup", crate::harness::BURGEE)]);
    let _terminal = tmux.attach();
    end(&sandbox.claude("a1", "shop").with("TERM_PROGRAM", "WarpTerminal"));
    sandbox.run(&["resume", "a1"]);
    runs(&sandbox, "claude", 1);
    assert_eq!(shown_pane(&tmux), "%1");
}

#[test]
#[ignore = "needs tmux"]
fn a_conversation_that_outlived_its_pane_reopens_beside_it() {
    let sandbox = Sandbox::new();
    stand_in(&sandbox, "codex", "exec sleep 600");
    let tmux = sandbox.tmux("t");
    let _terminal = tmux.attach();
    let pane = json!({"socket": tmux.socket, "server_pid": tmux.run(&["display", "-p", "#{pid}"]).parse::<u32>().unwrap(), "id": "%0"});
    sandbox.agent("codex", "a1", "shop").prompt("go").becomes("working");
    let signals = json!([{"facts": {"pane": pane}}, "detached", "closed"]);
    let event = json!({"key": {"agent": "codex", "id": "a1"}, "at": now_millis(), "via": "aside", "signals": signals});
    sandbox.write(".local/state/burgee/spool/1.json", json!({"version": 1, "data": [event]}).to_string());
    sandbox.run(&["resume", "a1"]);
    assert!(runs(&sandbox, "codex", 1)[0].ends_with("|resume a1"));
    assert_eq!(shown_pane(&tmux), "%1");
}

#[test]
fn new_never_takes_the_account_of_another_repository_with_its_name() {
    let sandbox = Sandbox::new();
    stand_in(&sandbox, "claude", "");
    let [acme, _zenith] = ["acme", "zenith"].map(|client| {
        let account = sandbox.path(&format!(".claude-{client}"));
        let agent =
            sandbox.claude(client, &format!("{client}/api")).with("CLAUDE_CONFIG_DIR", account.display());
        finish(&agent);
        agent
    });
    let unused = sandbox.write("src/third/api/README", "").parent().unwrap().to_owned();
    sandbox.run(&["new", "~/src/acme/api", "--here"]);
    assert!(
        sandbox
            .burgee(&["new", "api", "--here"])
            .current_dir(sandbox.path("src/acme"))
            .status()
            .unwrap()
            .success()
    );
    sandbox.run(&["session", "pin", "~/src/acme/api"]);
    sandbox.run(&["new", "api", "--here"]);
    sandbox.run(&["new", "~/src/third/api", "--here"]);
    let own = format!("{}|{}|", acme.cwd.display(), acme.config_dir.display());
    assert_eq!(
        runs(&sandbox, "claude", 4),
        [&own, &own, &own, &format!("{}|default|", unused.display())].map(String::as_str)
    );
}

#[test]
#[ignore = "needs git"]
fn new_starts_in_the_main_checkout_unless_given_a_worktree() {
    let sandbox = Sandbox::new();
    stand_in(&sandbox, "claude", "");
    let set_up = "mkdir src; cd src; git init -qb main shop; git -C shop -c user.name=a -c user.email=a@b commit -qm a --allow-empty
        git clone -q --bare shop blog.git; git clone -q --bare shop wiki.git
        git -C blog.git worktree add -q ../blog-main main
        git -C shop worktree add -q ../tax; git -C blog.git worktree add -q ../post; git -C wiki.git worktree add -q ../page";
    assert!(sandbox.program("sh").args(["-ec", set_up]).status().unwrap().success());
    let agents = ["tax", "post", "page"].map(|dir| sandbox.claude(dir, dir));
    agents.iter().for_each(|agent| _ = agent.prompt("go"));
    for typed in ["shop", "claude/tax", "~/src/tax", "blog"] {
        sandbox.run(&["new", typed, "--here"]);
    }
    let expected = ["shop", "shop", "tax", "blog-main"]
        .map(|dir| format!("{}/src/{dir}|default|", sandbox.home().display()));
    assert_eq!(runs(&sandbox, "claude", 4), expected);
    assert!(sandbox.fail(&["new", "wiki", "--here"]).contains("free of other agents"));

    end(&agents[0]);
    assert_eq!(sandbox.view()["recently_closed"][0]["id"], "tax");
    assert!(
        sandbox
            .program("git")
            .args(["-C", "src/shop", "worktree", "remove", "../tax"])
            .status()
            .unwrap()
            .success()
    );
    assert_eq!(sandbox.view()["recently_closed"], json!([]), "it has nowhere to resume");
}
