//! Sessions and turns whose end is not a result for the user: helpers, teammates, loops and monitors.

use std::process::Stdio;

use serde_json::{Value, json};

use crate::harness::{Agent, Running, Sandbox, wait_for};

/// A teammate in a pane: a process whose command line names it, and whose hooks call it unattended.
fn teammate<'a>(sandbox: &'a Sandbox, name: &str) -> (Agent<'a>, Running) {
    let mut command = sandbox.program(sandbox.native(name, ""));
    command.args(["--agent-id", &format!("{name}@crew"), "--team-name=crew"]);
    let process = Running::start(command.env("TERM_PROGRAM", "iTerm.app").stdin(Stdio::piped()));
    let agent = sandbox.claude(name, "shop").with("CLAUDE_PID", process.pid());
    (agent.with("CLAUDE_CODE_SESSION_ATTENDED", 0).with("CLAUDE_CODE_ENTRYPOINT", "cli"), process)
}

fn spawn_and_stop(lead: &Agent, name: &str) {
    lead.register("busy", json!({})).prompt("Get help");
    let result = json!({"status": "teammate_spawned", "name": name, "team_name": "crew", "tmux_session_name": "current"});
    lead.hook("PostToolUse", json!({"tool_name": "Agent", "tool_response": result}));
    lead.hook("Stop", json!({"background_tasks": [{"id": "t1", "type": "teammate", "status": "running"}]}));
}

#[test]
fn a_lead_works_while_its_teammate_does_and_only_the_lead_is_announced() {
    let sandbox = Sandbox::unwatched();
    sandbox.config(
        "[alerts]\ndesktop = false\nsound = false\ncommand = ['sh', '-c', 'cat >> \"$HOME/alerts\"']",
    );
    let _watcher = sandbox.watch();
    let lead = sandbox.claude("lead", "shop");
    spawn_and_stop(&lead, "tester");
    let (mate, _process) = teammate(&sandbox, "tester");
    mate.hook("SessionStart", json!({"source": "startup"})).prompt("Run the tests");
    assert_eq!(mate.becomes("working")["host"], "iTerm");
    assert_eq!(lead.becomes("working")["subagent_names"], json!(["tester"]));
    mate.stop().becomes("idle");
    assert_eq!(lead.becomes("done")["subagents"], 0);
    let alerts = wait_for("an alert", || sandbox.read("alerts"), |alerts| alerts.ends_with('\n'));
    let told =
        alerts.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()["session"]["id"].take());
    assert_eq!(told.collect::<Vec<_>>(), ["lead"]);
    mate.hook("PreToolUse", json!({"tool_name": "Bash"}));
    lead.becomes("working");
}

#[test]
fn a_teammate_that_never_starts_does_not_keep_its_lead_working() {
    let sandbox = Sandbox::new();
    let lead = sandbox.claude("lead", "shop");
    spawn_and_stop(&lead, "tester");
    assert_eq!(lead.row()["state"], "working");
    lead.hook("Notification", json!({"notification_type": "idle_prompt"})).becomes("done");
}

#[test]
fn an_sdk_helper_is_never_an_unseen_result_until_a_person_resumes_it() {
    let sandbox = Sandbox::new();
    let helper = sandbox.claude("a", "shop").with("CLAUDE_CODE_ENTRYPOINT", "sdk-ts");
    assert_eq!(helper.prompt("Take notes").row()["state"], "working");
    assert_eq!(helper.stop().row()["state"], "idle");
    assert_eq!(sandbox.view()["counts"]["done"], 0);
    let resumed = sandbox.claude("a", "shop").with("CLAUDE_CODE_ENTRYPOINT", "cli");
    assert_eq!(resumed.prompt("Show the notes").stop().row()["state"], "done");
}

#[test]
fn only_a_turn_that_a_loop_began_is_routine() {
    let sandbox = Sandbox::new();
    let agent = sandbox.claude("a", "shop");
    let cron =
        |prompt: &str, recurring| json!({"schedule": "* * * * *", "prompt": prompt, "recurring": recurring});
    let crons =
        json!({"session_crons": [cron("check", true), cron("sweep", true), cron("remind me", false)]});
    let routine = |prompt: &str, origin: Option<&str>| {
        agent.prompt(prompt);
        if let Some(origin) = origin {
            agent.log(json!({"type": "user", "turnOrigin": origin, "message": {"content": prompt}}));
        }
        agent.hook("Stop", crons.clone()).becomes("done")["routine"] == true
    };
    assert!(!routine("/loop check", None));
    assert!(routine("check", None) && routine("sweep", None));
    assert!(!routine("<task-notification>the build is over</task-notification>", None));
    assert!(routine("a prompt that was expanded", Some("scheduled")));
    assert!(!routine("remind me", Some("scheduled")));
    assert!(!routine("check", Some("human")));
}

#[test]
fn a_tick_does_not_swallow_a_result_that_the_user_waits_for() {
    let sandbox = Sandbox::new();
    let agent = sandbox.claude("a", "shop");
    let crons = json!([{"schedule": "* * * * *", "prompt": "check", "recurring": true}]);
    let stop = |tasks: Value| agent.hook("Stop", json!({"session_crons": crons, "background_tasks": tasks}));
    for prompt in ["Survey the code", "check", "check"] {
        agent.prompt(prompt);
        stop(json!([{"id": "s", "type": "subagent"}]));
    }
    agent.prompt("<task-notification>the survey is over</task-notification>");
    assert_eq!(stop(json!([])).becomes("done")["routine"], false);
}

#[test]
fn a_monitors_event_is_news_if_the_agent_then_stops_the_monitor() {
    let sandbox = Sandbox::new();
    let agent = sandbox.claude("a", "shop");
    for (tasks, routine) in [(json!([{"id": "m", "type": "monitor"}]), true), (json!([]), false)] {
        agent.prompt("<task-notification><summary>Monitor event: log</summary><event>x</event>");
        assert_eq!(
            agent.hook("Stop", json!({"background_tasks": tasks})).becomes("done")["routine"],
            routine
        );
    }
}
