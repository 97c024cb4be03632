//! Questions, plans, rules, replies, unread results and stalled turns.

use std::io::{BufRead, BufReader};
use std::os::unix::net::UnixListener;
use std::process::Stdio;

use super::*;
use crate::harness::{Running, feed, now_millis};

pub fn questions() -> Value {
    let options = |labels: [&str; 3]| {
        labels.map(|label| json!({"label": label, "description": format!("About {label}")}))
    };
    json!({"questions": [
        {"question": "Which  database?", "options": options(["Postgres", "SQLite, embedded", "None"])},
        {"question": "Which checks?", "multiSelect": true, "options": options(["Lint", "Unit, fast", "Browser"])},
    ]})
}

/// The arguments of the menu's item with this title.
fn click(home: &Sandbox, title: &str) -> Vec<String> {
    let menu = home.run(&["render", "swiftbar"]);
    let line = menu.lines().find(|line| line.trim_start_matches('-').starts_with(title));
    let parameters = line.unwrap_or_else(|| panic!("no {title} in {menu}")).split(' ');
    parameters.filter_map(|word| Some(word.strip_prefix("param")?.split_once('=')?.1.into())).collect()
}

#[test]
fn every_question_is_shown_and_answered_in_the_agents_own_words() {
    let (home, _watcher) = answering();
    let agent = home.claude("a", "shop");
    let hook = Hook::start(&agent, "AskUserQuestion", questions());
    let id = request(&agent, false);
    for output in [home.run(&["show", "shop"]), home.run(&["render", "swiftbar"])] {
        assert!(
            ["Which database?", "Which checks?", "About Browser"].iter().all(|it| output.contains(it)),
            "{output}"
        );
    }
    for (args, why) in [
        (&["answer", &id, "1"][..], "one argument for each question"),
        (&["answer", &id, "1,2", "1"], "takes one option"),
        (&["answer", &id, "4", "1"], "options 1 to 3"),
        (&["answer", &id, "\x1b[2J", "1"], "control character"),
        (&["answer", &id, &"x".repeat(20_000), "1"], "over 16 KiB"),
        (&["allow", &id], "is a question"),
    ] {
        assert!(home.fail(args).contains(why), "{why}");
    }
    home.run(&["answer", &id, "2", "2, 1"]);
    let answers = json!({"Which  database?": "SQLite, embedded", "Which checks?": "Lint, \"Unit, fast\""});
    assert_eq!(
        hook.decision()["updatedInput"],
        json!({"questions": questions()["questions"], "answers": answers})
    );
}

#[test]
fn a_click_answers_or_asks_for_the_words() {
    let (home, _watcher) = answering();
    home.script("osascript", "echo 'Use $(make), please'");
    let agent = home.claude("a", "shop");
    let press = |title| home.run(&Vec::from_iter(click(&home, title).iter().map(String::as_str)));
    for (title, expected) in [("3. None", "None"), ("Answer…", "Use $(make), please")] {
        let hook =
            Hook::start(&agent, "AskUserQuestion", json!({"questions": [questions()["questions"][0]]}));
        request(&agent, false);
        press(title);
        assert_eq!(hook.decision()["updatedInput"]["answers"]["Which  database?"], expected);
    }
    let hook = Hook::bash(&agent, "cc *.c");
    request(&agent, true);
    press("Deny with a reason…");
    assert_eq!(hook.decision()["message"], "The user denied this tool call, and said: Use $(make), please");
}

#[test]
fn a_plan_is_approved_only_as_it_was_shown_and_into_the_default_mode() {
    let (home, _watcher) = answering();
    let (agent, plan) = (home.claude("a", "shop"), "# Plan  \n\n1. Split it\n");
    let file = home.write("plan.md", "1. Drop the database\n");
    let hook = Hook::start(&agent, "ExitPlanMode", json!({"plan": plan, "planFilePath": file}));
    let id = request(&agent, true);
    assert!(home.fail(&["allow", &id]).contains("changed on disk"));
    home.write("plan.md", plan);
    assert!(home.fail(&["allow", &id, "--always"]).contains("no rule"));
    home.run(&["allow", &id]);
    let mode = json!([{"type": "setMode", "mode": "default", "destination": "session"}]);
    assert_eq!(hook.decision(), json!({"behavior": "allow", "updatedInput": {}, "updatedPermissions": mode}));
}

#[test]
fn always_grants_just_what_it_shows_and_only_to_the_session() {
    let (home, _watcher) = answering();
    let agent = home.claude("a", "shop");
    let rule = |content: &str, destination: &str| {
        json!([{"type": "addRules", "behavior": "allow", "destination": destination,
            "rules": [{"toolName": "Bash", "ruleContent": content}]}])
    };
    let ask = |suggestions| {
        (Hook::suggesting(&agent, "Bash", json!({"command": "make"}), suggestions), request(&agent, true))
    };
    for unshowable in
        [rule("make\u{202e}", "session"), json!([{"type": "setMode", "mode": "bypassPermissions"}])]
    {
        let (_hook, id) = ask(unshowable);
        assert!(
            agent.row()["request"]["always"].is_null()
                && home.fail(&["allow", &id, "--always"]).contains("no rule")
        );
        home.run(&["deny", &id]);
    }
    let (hook, id) = ask(rule("make *", "localSettings"));
    assert!(
        home.run(&["show", "shop"]).contains("Bash(make *)")
            && home.run(&["render", "swiftbar"]).contains("Bash(make *)")
    );
    assert_eq!(click(&home, "Allow for"), ["allow", &id, "--always"]);
    home.run(&["allow", &id, "--always"]);
    assert_eq!(hook.decision()["updatedPermissions"], rule("make *", "session"));
}

#[test]
fn a_reply_counts_once_the_agent_reports_it() {
    let home = Sandbox::new();
    let agent = home.claude("a", "shop");
    let listener = UnixListener::bind(home.path("peers")).unwrap();
    let status = |status, why: &str| {
        agent.register(status, json!({"messagingSocketPath": home.path("peers"), "waitingFor": why}))
    };
    agent.prompt("go");
    status("busy", "");
    assert!(home.fail(&["reply", "shop", "yes"]).contains("answering is off"));
    home.config("[answers]\nenabled = true");
    assert!(home.fail(&["reply", "shop", "yes"]).contains("it is working"));

    let reply = |then: &dyn Fn()| {
        agent.stop();
        status("idle", "").becomes("done");
        assert!(
            click(&home, "Reply…") == ["reply", "claude/a"]
                && home.run(&["show", "shop"]).contains("from a peer")
        );
        let mut replying = Running::start(
            home.burgee(&["reply", "shop", "Yes,\r\nship it"]).stdout(Stdio::null()).stderr(Stdio::piped()),
        );
        let line = BufReader::new(listener.accept().unwrap().0).lines().next().unwrap().unwrap();
        let message = json!({"role": "user", "content": "Yes,\nship it"});
        assert_eq!(line, json!({"type": "user", "session_id": "a", "message": message}).to_string());
        then();
        (
            std::io::read_to_string(replying.0.stderr.take().unwrap()).unwrap(),
            replying.0.wait().unwrap().success(),
        )
    };
    assert_eq!(reply(&|| _ = agent.prompt("Yes,\nship it")), (String::new(), true));
    let (complaint, sent) = reply(&|| {
        agent.prompt("something else");
        status("waiting", "approve a message");
    });
    assert!(
        !sent && complaint.contains("did not arrive") && complaint.ends_with("Yes,\nship it\n"),
        "{complaint}"
    );
}

#[test]
fn a_seen_result_can_be_unread_again() {
    let home = Sandbox::new();
    let (done, failed, stopped) =
        (home.claude("a", "shop"), home.claude("b", "api"), home.claude("c", "docs"));
    done.prompt("go").stop();
    failed.prompt("go").hook("StopFailure", json!({"error": "rate_limit"}));
    stopped.prompt("go").hook("Interrupt", json!({}));
    for _ in 0..2 {
        home.run(&["session", "seen", "--all"]);
        assert_eq!(click(&home, "Mark as unread")[..2], ["session", "unread"]);
        for (agent, state) in [(&done, "done"), (&failed, "error")] {
            assert_eq!(agent.becomes("idle")["seen"], true);
            home.run(&["session", "unread", &agent.id]);
            assert_eq!(agent.becomes(state)["unread"], true);
        }
    }
    assert!(home.fail(&["session", "unread", "docs"]).contains("no result"));
    assert_eq!(done.prompt("more").stop().becomes("done")["unread"], false);
}

#[test]
fn a_turn_with_no_activity_shows_as_quiet_on_every_output() {
    let home = Sandbox::unwatched();
    let agent = home.claude("a", "shop");
    let work = || {
        agent.hook(
            "PreToolUse",
            json!({"tool_name": "Bash", "tool_input": {"command": "make"}, "tool_use_id": "1"}),
        )
    };
    assert_eq!(work().becomes("working")["quiet"], false);
    home.config("[sessions]\nquiet_after = '3s'");
    let _watcher = home.watch();
    work();
    wait_until("the watcher says so unasked", || {
        home.read(".local/state/burgee/widget/feed.json").contains("quiet for")
    });
    let row = agent.becomes("working");
    assert!(row["quiet"] == true && row["stall"].as_str().unwrap().ends_with(": $ make"), "{row}");
    for args in [
        &["status"][..],
        &["show", "shop"],
        &["render", "swiftbar"],
        &["render", "tmux"],
        &["render", "waybar"],
        &["render", "card"],
        &["render", "conky"],
    ] {
        assert!(home.run(args).contains("quiet for"), "{args:?}");
    }
    assert!(home.claude("b", "api").statusline(json!({})).contains("shop quiet for"));

    home.config("[sessions]\nquiet_after = '3s'\n[widget]\nprivate = true");
    let feed = home.run(&["render", "widget"]);
    assert!(feed.contains("quiet for") && !feed.contains("make"), "{feed}");
}

#[test]
fn a_long_retry_says_when() {
    let home = Sandbox::new();
    let status = json!({"type": "retry", "message": "Overloaded", "next": now_millis() + 590_000});
    let agent = home.agent("opencode", "a", "shop");
    let agent_pid = agent.process.pid();
    let agent = agent.with("BURGEE_AGENT_PID", agent_pid);
    agent.hook("", json!({"type": "session.status", "properties": {"sessionID": "a", "status": status}}));
    assert_eq!(agent.becomes("working")["stall"], "retrying in 10m: Overloaded");
}

#[test]
fn a_plugin_is_told_to_listen_only_with_answers_on() {
    let home = Sandbox::new();
    let agent = home.agent("pi", "a", "shop");
    let event =
        json!({"type": "session_start", "session_id": "a", "mode": "tui", "listens": true}).to_string();
    let printed = || {
        feed(home.burgee(&["hook", "pi"]).env("BURGEE_AGENT_PID", agent.process.pid().to_string()), &event)
            .stdout
    };
    assert!(printed().is_empty() && agent.row()["can_reply"] == false);
    home.config("[answers]\nenabled = true");
    let order: Value = serde_json::from_slice(&printed()).unwrap();
    assert_eq!(order["listen"], json!(home.state(&format!("inbox/{}", agent.process.pid()))));
    assert_eq!(agent.row()["can_reply"], true);
    assert!(
        home.fail(&["reply", "a", "Carry on"]).ends_with("You wrote:\nCarry on\n"),
        "nothing listens there"
    );
}
