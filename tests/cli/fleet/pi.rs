use serde_json::{Value, json};

use super::{assert_has, column};
use crate::harness::{Agent, Sandbox, feed};

pub struct Session<'a>(Agent<'a>);

impl<'a> Session<'a> {
    pub fn start(sandbox: &'a Sandbox, id: &str) -> Self {
        let agent = sandbox.agent("pi", id, "shop");
        let pid = agent.process.pid();
        let session = Self(agent.with("BURGEE_AGENT_PID", pid));
        session.send("session_start", json!({"reason": "startup", "cost": 1.0, "model_id": "m1"}));
        session
    }

    fn send(&self, kind: &str, mut fields: Value) -> &Self {
        fields["type"] = kind.into();
        fields.as_object_mut().unwrap().entry("mode").or_insert("tui".into());
        let output = feed(&mut self.0.burgee(&["hook", "pi"]), self.0.payload(fields).to_string());
        assert!(output.status.success() && output.stdout.is_empty() && output.stderr.is_empty());
        self
    }

    pub fn event(&self, kind: &str) -> &Self {
        self.send(kind, json!({}))
    }

    fn message(&self, mut message: Value) -> &Self {
        message["role"] = "assistant".into();
        self.send("message_end", json!({"message": message, "context": {"tokens": 1, "contextWindow": 1000}}))
    }

    fn call(&self, tool: &str, args: Value) -> &Self {
        self.send("tool_execution_start", json!({"toolCallId": tool, "toolName": tool, "args": args}))
    }

    #[track_caller]
    fn has(&self, fields: Value) -> &Self {
        assert_has(&self.0.row(), fields);
        self
    }
}

#[test]
fn a_row_has_what_the_extension_knows() {
    let sandbox = Sandbox::new();
    let session = Session::start(&sandbox, "a");
    let said = json!([{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": "All tidy."}]);
    session
        .send("input", json!({"text": "tidy up"}))
        .has(json!({"state": "idle", "title": "tidy up", "model": "m1", "account": "default", "project": "shop"}))
        .event("agent_start")
        .call("subagent", json!({"agent": "scout", "task": "look"}))
        .has(json!({"state": "working", "activity": "subagent: look", "subagent_names": ["scout"]}))
        .send("agent_start", json!({"session_id": "child", "mode": "json"}))
        .send("tool_execution_end", json!({"toolCallId": "subagent", "toolName": "subagent"}))
        .message(json!({"stopReason": "stop", "content": said, "usage": {"cost": {"total": 0.25}}}))
        .has(json!({"subagents": 0, "context_percent": null}))
        .send("agent_settled", json!({"session_name": "Tidying", "context": {"tokens": 250, "contextWindow": 1000}}))
        .has(json!({"state": "done", "title": "Tidying", "reply": "All tidy.", "context_percent": 25, "cost_usd": 1.25}))
        .event("session_before_compact")
        .has(json!({"state": "compacting"}))
        .send("session_compact", json!({"context": {"tokens": null, "contextWindow": 1000}}))
        .send("session_shutdown", json!({"reason": "reload"}))
        .send("session_start", json!({"reason": "reload"}))
        .has(json!({"state": "done", "context_percent": null}));
    assert_eq!(column(&sandbox, "id"), ["a"]);
}

#[test]
fn a_dialog_is_judged_by_the_call_that_it_holds_up() {
    let sandbox = Sandbox::new();
    let session = Session::start(&sandbox, "a");
    let dialog = |fields: Value, shown: Value| {
        session.send("ui_prompt_start", fields).has(shown).event("ui_prompt_end")
    };
    dialog(json!({"idle": true, "kind": "custom"}), json!({"state": "idle"})).event("session_before_compact");
    dialog(json!({"idle": false}), json!({"state": "question"}))
        .event("session_compact")
        .has(json!({"state": "idle"}));
    dialog(
        json!({"idle": true, "kind": "confirm", "title": "Go?"}),
        json!({"state": "question", "waiting_for": "Go?"}),
    )
    .has(json!({"state": "idle"}))
    .event("agent_start")
    .call("question", json!({"question": "Which?", "options": [{"label": "This"}]}));
    dialog(
        json!({"kind": "custom"}),
        json!({"state": "question", "waiting_for": "Which?", "options": ["This"]}),
    )
    .call("write", json!({"path": "a.py"}));
    dialog(json!({"title": "Allow?"}), json!({"state": "permission", "waiting_for": "wants to write a.py"}))
        .has(json!({"state": "working"}));
}

#[test]
fn the_last_message_says_how_a_turn_ended() {
    let sandbox = Sandbox::new();
    let session = Session::start(&sandbox, "a");
    let failed = json!({"stopReason": "error", "errorMessage": r#"429 {"error":{"message":"Slow down."}}"#});
    session.event("agent_start").message(failed).event("agent_end").has(json!({"state": "working"}));
    session
        .event("agent_settled")
        .has(json!({"state": "error", "error": "rate_limit", "detail": "Slow down."}));
    // Before 1.1, `agent_settled` does not say that Esc was pressed.
    session.event("agent_start").message(json!({"stopReason": "aborted"})).event("agent_settled");
    session
        .has(json!({"state": "idle"}))
        .event("agent_start")
        .event("agent_settled")
        .has(json!({"state": "done"}));
}

#[test]
fn a_conversation_that_only_pi_remembers_can_be_resumed() {
    let sandbox = Sandbox::new();
    let id = "01a2c034-e038-74b4-bc0f-82acd65b6487";
    let header = json!({"type": "session", "id": id, "cwd": sandbox.home()});
    sandbox.write(
        &format!(".pi/agent/sessions/--home--/2026-12-29T05-10-20-474Z_{id}.jsonl"),
        format!("{header}\n"),
    );
    sandbox.script("pi", "echo \"$*\"");
    assert_eq!(sandbox.run(&["resume", "--here", &id[..10]]), format!("--session {id}\n"));
}

#[test]
fn it_is_closed_and_resumed_in_its_own_config_directory() {
    let sandbox = Sandbox::new();
    let mut session = Session::start(&sandbox, "a");
    let dir = sandbox.write("work/settings.json", "{}").with_file_name("");
    session.0 = session.0.with("PI_CODING_AGENT_DIR", dir.display());
    session.event("agent_start").event("agent_settled");
    sandbox.run(&["close", "a"]);
    session.has(json!({"state": "ended", "died": false, "account": "work"}));
    sandbox.script("pi", "echo \"$PI_CODING_AGENT_DIR $*\"");
    assert_eq!(sandbox.run(&["resume", "--here", "a"]), format!("{} --session a\n", dir.display()));
}

#[test]
fn leaving_a_branch_is_compacting_and_then_idle() {
    let sandbox = Sandbox::new();
    let session = Session::start(&sandbox, "p1");
    session.event("agent_start").message(json!({"content": [{"text": "Hello."}]})).event("agent_settled");
    session.event("session_before_tree").has(json!({"state": "compacting"}));
    session.event("session_tree").has(json!({"state": "idle", "reply": null}));
}
