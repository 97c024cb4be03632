use std::io::{Read, Write};
use std::process::Stdio;

use super::*;

const ALLOW: &str =
    r#"{"hookSpecificOutput":{"hookEventName":"PermissionRequest","decision":{"behavior":"allow"}}}"#;

pub fn answering() -> (Sandbox, Running) {
    let home = listening("[answers]\nenabled = true");
    let watcher = watching(&home);
    (home, watcher)
}

/// A PermissionRequest hook that may still be waiting.
pub struct Hook(Running);

impl Hook {
    pub fn start(agent: &Agent, tool: &str, input: Value) -> Self {
        Self::suggesting(agent, tool, input, json!([]))
    }

    pub fn suggesting(agent: &Agent, tool: &str, input: Value, suggestions: Value) -> Self {
        let call = |event: &str| json!({"hook_event_name": event, "tool_name": tool, "tool_input": input, "permission_suggestions": suggestions});
        let mut about_to = call("PreToolUse");
        about_to["tool_use_id"] = crate::harness::now_millis().to_string().into();
        agent.hook("PreToolUse", about_to);
        let mut command = agent.burgee(&["hook", "claude"]);
        let mut hook = Running::start(command.stdin(Stdio::piped()).stdout(Stdio::piped()));
        write!(hook.0.stdin.take().unwrap(), "{}", agent.payload(call("PermissionRequest"))).unwrap();
        Self(hook)
    }

    pub fn bash(agent: &Agent, command: &str) -> Self {
        Self::start(agent, "Bash", json!({"command": command}))
    }

    #[track_caller]
    pub fn decision(self) -> Value {
        serde_json::from_str::<Value>(&self.output()).unwrap()["hookSpecificOutput"]["decision"].take()
    }

    /// What it printed, once it has exited with success.
    #[track_caller]
    pub fn output(mut self) -> String {
        let status = wait_for("the hook exits", || self.0.0.try_wait().unwrap(), Option::is_some);
        assert!(status.unwrap().success());
        let mut printed = String::new();
        self.0.0.stdout.take().unwrap().read_to_string(&mut printed).unwrap();
        printed.trim_end().into()
    }
}

#[track_caller]
pub fn request(agent: &Agent, can_allow: bool) -> String {
    let offered = |request: &Value| request["can_allow"] == can_allow;
    wait_for("a request is offered", || agent.row()["request"].take(), offered)["id"].as_str().unwrap().into()
}

#[test]
fn allow_and_deny_reach_the_hook_once() {
    let (home, _watcher) = answering();
    let agent = home.claude("a", "shop");
    let hook = Hook::bash(&agent, "cargo test");
    let first = request(&agent, true);
    assert_eq!(agent.row()["request"]["input"], json!(["Bash", "command: cargo test"]));
    assert_eq!(home.run(&["allow", &first[..8]]), "Allowed: $ cargo test\n");
    assert_eq!(hook.output(), ALLOW);
    agent.becomes("working");

    let hook = Hook::bash(&agent, "cargo test");
    let second = request(&agent, true);
    for stale in [&first, &second[..4], &second[..7], "", "../watcher.lock"] {
        assert!(home.fail(&["allow", stale]).contains("is waiting"), "{stale}");
    }
    home.run(&["deny", &second]);
    let decision = &serde_json::from_str::<Value>(&hook.output()).unwrap()["hookSpecificOutput"]["decision"];
    assert_eq!(*decision, json!({"behavior": "deny", "message": "The user denied this tool call."}));
    assert_eq!(std::fs::read_dir(home.state("requests")).unwrap().count(), 0);
}

#[test]
fn an_allow_that_an_mcp_tool_ignores_is_a_failure_and_is_not_logged() {
    let (home, _watcher) = answering();
    let agent = home.claude("a", "shop");
    agent.prompt("ship it").register("busy", json!({}));
    let allow = |tool| {
        let hook = Hook::start(&agent, tool, json!({}));
        agent.register("waiting", json!({"waitingFor": "permission prompt"}));
        let mut command = home.burgee(&["allow", &request(&agent, true)]);
        let allowing = Running::start(command.stdout(Stdio::null()).stderr(Stdio::null()));
        assert_eq!(hook.output(), ALLOW);
        allowing
    };
    assert!(!allow("mcp__shop__deploy").0.wait().unwrap().success());
    assert_eq!(agent.row()["state"], "permission");
    agent.register("busy", json!({})).becomes("working");

    let mut allowing = allow("mcp__shop__build");
    agent.register("busy", json!({}));
    assert!(allowing.0.wait().unwrap().success());
    let log = wait_for("the log has it", || home.run(&["log"]), |log| log.contains("allowed"));
    assert_eq!(log.matches("allowed").count(), 1, "{log}");
}

#[test]
fn of_many_answers_at_once_one_counts() {
    let (home, _watcher) = answering();
    let agent = home.claude("a", "shop");
    let hook = Hook::bash(&agent, "ls");
    let id = request(&agent, true);
    let start = |verdict| {
        (verdict, Running::start(home.burgee(&[verdict, &id]).stdout(Stdio::null()).stderr(Stdio::null())))
    };
    let mut rivals: Vec<_> = ["allow", "deny"].repeat(8).into_iter().map(start).collect();
    rivals.retain_mut(|(_, rival)| rival.0.wait().unwrap().success());
    assert_eq!(rivals.len(), 1);
    assert!(hook.output().contains(&format!(r#""behavior":"{}""#, rivals[0].0)));
}

#[test]
fn input_that_cannot_be_shown_whole_can_only_be_denied() {
    let (home, _watcher) = answering();
    let agent = home.claude("a", "shop");
    let secret = "ghp_abcdefghijklmnopqrstuvwxyz";
    for (input, why) in [
        (json!({"command": format!("login {secret}")}), "looks like a secret"),
        (json!({"command": "echo \u{202e}txt.sh"}), "hidden characters"),
        (json!({"command": "ls", "content": "x".repeat(100_000)}), "too long to show whole"),
    ] {
        let hook = Hook::start(&agent, "Bash", input);
        let id = request(&agent, false);
        assert_eq!(agent.row()["request"]["input"], json!([]));
        assert!(!home.read(".local/state/burgee/state.json").contains(secret));
        assert!(home.fail(&["allow", &id]).contains(why));
        home.run(&["deny", &id]);
        assert!(hook.output().contains("deny"));
    }
}

#[test]
fn allow_needs_the_only_prompt_of_its_session() {
    let (home, _watcher) = answering();
    let (agent, other) = (home.claude("a", "shop"), home.claude("b", "shop"));
    let (first, _elsewhere) = (Hook::bash(&agent, "one"), Hook::bash(&other, "one"));
    let id = request(&agent, true);
    let second = Hook::bash(&agent, "two");
    assert_eq!(request(&agent, false), id);
    assert!(home.fail(&["allow", &id]).contains("more than one prompt"));
    home.run(&["deny", &id]);
    assert!(first.output().contains("deny"));
    assert_eq!(home.run(&["allow", &request(&agent, true)]), "Allowed: $ two\n");
    assert_eq!(second.output(), ALLOW);
    request(&other, true);
}

#[test]
fn the_hook_lets_go_when_the_prompt_or_the_watcher_does() {
    let endings: [fn(&mut Agent, &mut Running); 5] = [
        |agent, _| _ = agent.register("busy", json!({})),
        |agent, _| _ = agent.hook("PostToolBatch", json!({})),
        |agent, _| _ = agent.hook("Interrupt", json!({"reason": "permission_denied"})),
        |agent, _| agent.process.kill(),
        |_, watcher| watcher.kill(),
    ];
    for end in endings {
        let (home, mut watcher) = answering();
        let mut agent = home.claude("a", "shop");
        let hook = Hook::bash(&agent, "ls");
        let id = request(&agent, true);
        end(&mut agent, &mut watcher);
        assert_eq!(hook.output(), "");
        assert_eq!(agent.row()["request"], Value::Null);
        assert!(home.fail(&["allow", &id]).contains("is waiting"));
    }
}

#[test]
fn a_hook_that_was_killed_is_not_offered() {
    let (home, _watcher) = answering();
    let agent = home.claude("a", "shop");
    let hook = Hook::bash(&agent, "ls");
    let id = request(&agent, true);
    drop(hook);
    assert_eq!(agent.becomes("permission")["request"], Value::Null);
    assert!(home.fail(&["deny", &id]).contains("is waiting"));
}

#[test]
fn no_hook_waits_where_that_could_hide_the_dialog() {
    let (home, _watcher) = answering();
    let bash = json!({"tool_name": "Bash", "tool_input": {"command": "ls"}});
    let cases = [
        (home.claude("a", "shop"), json!({"tool_name": "Bash", "tool_input": {}, "agent_id": "x"})),
        (home.claude("b", "shop"), json!({"tool_name": "AskUserQuestion", "tool_input": {}})),
        (home.claude("c", "shop"), json!({"tool_name": "EnterPlanMode", "tool_input": {}})),
        (home.claude("d", "shop").with("CLAUDE_CODE_SESSION_ATTENDED", 0), bash.clone()),
        (home.claude("e", "shop").with("CLAUDE_CODE_ENTRYPOINT", "claude-vscode"), bash.clone()),
        (home.agent("codex", "f", "shop"), bash),
    ];
    for (agent, fields) in cases {
        let row = agent.hook("PermissionRequest", fields).row();
        assert!(row["needs_you"] == true && row["request"].is_null(), "{row}");
    }
}

#[test]
fn no_hook_waits_by_default_or_with_no_watcher() {
    let home = listening("[answers]\nenabled = true");
    assert_eq!(blocked(&home, "a").becomes("permission")["request"], Value::Null);
    let home = listening("");
    let _watcher = watching(&home);
    assert_eq!(blocked(&home, "a").becomes("permission")["request"], Value::Null);
    assert!(home.fail(&["allow", "abc"]).contains("answering is off"));
}
