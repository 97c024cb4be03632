//! The watcher against a stand-in for Codex's shared server.

use std::io::Write;
use std::os::unix::net::{UnixListener, UnixStream};
use std::process::Stdio;
use std::time::Duration;

use serde_json::{Value, json};
use tungstenite::{Message, WebSocket};

use super::codex::event;
use super::{assert_has, column};
use crate::harness::{Sandbox, wait_for, wait_until};

const LINK: &str = ".codex/app-server-control/app-server-control.sock";

struct Server(WebSocket<UnixStream>);

/// Binds a new socket behind the link, as each server does.
fn bind(sandbox: &Sandbox, name: &str) -> UnixListener {
    let listener = UnixListener::bind(sandbox.path(name)).unwrap();
    let link = sandbox.path(LINK);
    std::fs::create_dir_all(link.parent().unwrap()).unwrap();
    _ = std::fs::remove_file(&link);
    std::os::unix::fs::symlink(sandbox.path(name), link).unwrap();
    listener
}

fn accept(sandbox: &Sandbox, name: &str) -> UnixStream {
    let listener = bind(sandbox, name);
    listener.set_nonblocking(true).unwrap();
    let (stream, _) = wait_for("the watcher connects", || listener.accept(), Result::is_ok).unwrap();
    stream.set_nonblocking(false).unwrap();
    stream.set_read_timeout(Some(Duration::from_secs(30))).unwrap();
    stream
}

impl Server {
    fn start(sandbox: &Sandbox, name: &str, loaded: &[Value]) -> Self {
        let mut server = Self(tungstenite::accept(accept(sandbox, name)).unwrap());
        server.answer("initialize", json!({}));
        server.expect("initialized");
        server.answer("thread/loaded/list", json!({"data": Vec::from_iter(loaded.iter().map(|t| &t["id"]))}));
        loaded.iter().for_each(|thread| server.answer("thread/read", json!({"thread": thread})));
        server
    }

    #[track_caller]
    fn expect(&mut self, method: &str) -> Value {
        let message: Value = serde_json::from_str(self.0.read().unwrap().to_text().unwrap()).unwrap();
        assert_eq!(message["method"], method, "{message}");
        message
    }

    #[track_caller]
    fn answer(&mut self, method: &str, result: Value) {
        let id = self.expect(method)["id"].take();
        self.send(json!({"id": id, "result": result}));
    }

    fn send(&mut self, message: Value) {
        self.0.send(Message::text(message.to_string())).unwrap();
    }

    fn status(&mut self, thread: &str, status: Value) {
        self.send(
            json!({"method": "thread/status/changed", "params": {"threadId": thread, "status": status}}),
        );
    }
}

fn active(flags: &[&str]) -> Value {
    json!({"type": "active", "activeFlags": flags})
}

fn idle() -> Value {
    json!({"type": "idle"})
}

fn thread(id: &str, status: Value) -> Value {
    json!({"id": id, "sessionId": id, "status": status, "source": "vscode", "originator": "codex-tui"})
}

#[test]
fn an_approval_shows_before_the_command_ends() {
    let sandbox = Sandbox::unwatched();
    let session = sandbox.agent("codex", "c1", "shop");
    let _watcher = sandbox.watch();
    session.prompt("deploy").ask_to_run("make deploy");
    let mut server = Server::start(&sandbox, "s", &[thread("c1", active(&["waitingOnApproval"]))]);
    assert_eq!(session.becomes("permission")["waiting_for"], "$ make deploy");
    server.status("c1", active(&[]));
    assert_eq!(session.becomes("working")["activity"], "$ make deploy");
}

#[test]
fn a_session_with_no_hooks_goes_through_every_state() {
    let sandbox = Sandbox::unwatched();
    let session = sandbox.agent("codex", "c1", "shop");
    let _watcher = sandbox.watch();
    let mut server = Server::start(&sandbox, "s", &[]);
    let mut started = thread("c1", idle());
    (started["path"], started["cwd"]) = (json!(session.transcript()), json!(session.cwd));
    server.send(json!({"method": "thread/started", "params": {"thread": started}}));
    assert_eq!(session.becomes("idle")["project"], "shop");

    server.status("c1", active(&[]));
    session.becomes("working");
    let script = r#"text(await tools.exec_command({"cmd": "make deploy", "justification": "To ship"}))"#;
    session.log(json!({"type": "response_item",
        "payload": {"type": "custom_tool_call", "name": "exec", "call_id": "1", "input": script}}));
    server.status("c1", active(&["waitingOnApproval"]));
    let asking = json!({"waiting_for": "$ make deploy", "detail": "make deploy (Reason: To ship)"});
    assert_has(&session.becomes("permission"), asking);
    server.status("c1", active(&[]));
    server.status("c1", active(&["waitingOnUserInput"]));
    session.becomes("question");
    server.status("c1", idle());
    event(&session, json!({"type": "task_complete"}));
    session.becomes("done");
    server.status("c1", active(&[]));
    server.status("c1", json!({"type": "systemError"}));
    session.becomes("error");
    server.send(json!({"method": "thread/closed", "params": {"threadId": "c1"}}));
    session.becomes("ended");
}

#[test]
fn helpers_get_no_row_and_a_subagent_speaks_through_its_parent() {
    let sandbox = Sandbox::unwatched();
    let session = sandbox.agent("codex", "c1", "shop");
    let _watcher = sandbox.watch();
    let (mut titler, mut reviewer) = (thread("titler", active(&[])), thread("reviewer", active(&[])));
    titler["ephemeral"] = true.into();
    reviewer["source"] = json!({"subAgent": {"other": "guardian"}});
    let mut server = Server::start(&sandbox, "s", &[titler, reviewer, thread("c1", idle())]);

    server.status("child", active(&[]));
    let source =
        json!({"subAgent": {"thread_spawn": {"parent_thread_id": "c1", "agent_path": "/root/shipper"}}});
    let child =
        json!({"id": "child", "sessionId": "c1", "source": source, "status": active(&["waitingOnApproval"])});
    server.answer("thread/read", json!({"thread": child}));
    assert_has(&session.becomes("permission"), json!({"subagent_names": ["shipper"]}));
    assert_eq!(column(&sandbox, "id"), ["c1"]);
    server.status("child", idle());
    assert_eq!(session.becomes("idle")["subagents"], 0);
}

#[test]
fn a_request_from_the_server_is_never_answered() {
    let sandbox = Sandbox::unwatched();
    let _session = sandbox.agent("codex", "c1", "shop");
    let _watcher = sandbox.watch();
    let mut server = Server::start(&sandbox, "s", &[]);
    let params = json!({"threadId": "child"});
    server.send(json!({"id": 0, "method": "item/commandExecution/requestApproval", "params": params}));
    server.0.send(Message::text("not json")).unwrap();
    server.send(json!({"method": "turn/started", "params": params}));
    assert_eq!(server.expect("thread/unsubscribe")["params"], params);
}

#[test]
fn hooks_carry_on_past_a_server_that_talks_nonsense_and_the_next_server_is_heard() {
    let sandbox = Sandbox::unwatched();
    let session = sandbox.agent("codex", "c1", "shop");
    let _watcher = sandbox.watch();
    accept(&sandbox, "first").write_all(b"HTTP/1.1 404 Not Found\r\n\r\n").unwrap();
    session.prompt("hello").becomes("working");
    assert_eq!(sandbox.view()["problems"], json!([]));
    let _server = Server::start(&sandbox, "second", &[thread("c2", idle())]);
    wait_until("the new server's session shows", || sandbox.row("c2")["state"] == "idle");
}

#[test]
fn with_no_watcher_a_command_asks_the_server_itself() {
    let sandbox = Sandbox::unwatched();
    let session = sandbox.agent("codex", "c1", "shop");
    session.prompt("deploy").ask_to_run("make deploy");
    let listener = bind(&sandbox, "s");
    // One that never answers holds nothing up.
    assert_eq!(session.row()["state"], "permission");
    std::thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let Ok(mut socket) = tungstenite::accept(stream) else { continue };
            while let Ok(Message::Text(text)) = socket.read() {
                let request: Value = serde_json::from_str(&text).unwrap();
                let result = match request["method"].as_str() {
                    Some("initialized") => continue,
                    Some("thread/read") => json!({"thread": thread("c1", active(&[]))}),
                    _ => json!({"data": ["c1"]}),
                };
                _ = socket.send(Message::text(json!({"id": request["id"], "result": result}).to_string()));
            }
        }
    });
    session.becomes("working");
}

#[test]
fn a_wait_inside_an_mcp_tool_with_no_permission_hook_is_its_form() {
    let sandbox = Sandbox::unwatched();
    let session = sandbox.agent("codex", "c1", "shop");
    let _watcher = sandbox.watch();
    let mut server = Server::start(&sandbox, "s1", &[json!({"id": "c1", "status": active(&[])})]);
    session.becomes("working");
    let call = json!({"tool_name": "mcp__demo__deploy", "tool_use_id": "t"});
    session.hook("PreToolUse", call.clone()).hook("PermissionRequest", call).becomes("permission");
    for (flags, state) in [(&[][..], "working"), (&["waitingOnApproval"], "question"), (&[], "working")] {
        server.status("c1", active(flags));
        session.becomes(state);
    }
}

#[test]
fn a_conversation_that_changes_directory_keeps_one_row() {
    let sandbox = Sandbox::unwatched();
    let [before, after] =
        [("c1", "shop"), ("c2", "blog")].map(|(id, project)| sandbox.agent("codex", id, project));
    let _watcher = sandbox.watch();
    let mut server = Server::start(&sandbox, "s", &[]);
    for (session, parent) in [(&before, None), (&after, Some("c1"))] {
        let mut started = thread(&session.id, idle());
        (started["cwd"], started["forkedFromId"]) = (json!(session.cwd), json!(parent));
        server.send(json!({"method": "thread/started", "params": {"thread": started}}));
        session.becomes("idle");
    }
    assert_eq!(before.row(), Value::Null);
}

#[test]
fn an_answer_goes_to_the_request_that_was_shown_and_counts_once_resolved() {
    let sandbox = Sandbox::unwatched();
    sandbox.config("[answers]\nenabled = true\n[alerts]\nenabled = false");
    let session = sandbox.agent("codex", "c1", "shop");
    let _watcher = sandbox.watch();
    session.prompt("deploy").ask_to_run_as("call", "make deploy");
    assert!(session.becomes("permission")["request"].is_null(), "no server is known yet");
    let listener = bind(&sandbox, "s");
    let connected = || {
        let mut server = Server(tungstenite::accept(listener.accept().unwrap().0).unwrap());
        server.answer("initialize", json!({}));
        server.expect("initialized");
        server
    };
    let waiting = json!({"thread": thread("c1", active(&["waitingOnApproval"]))});
    let mut listening = connected();
    listening.answer("thread/loaded/list", json!({"data": ["c1"]}));
    listening.answer("thread/read", waiting.clone());
    let request = wait_for("it is offered", || session.row()["request"].take(), Value::is_object);
    assert!(!sandbox.run(&["render", "swiftbar"]).contains("param2=close"));

    let allow = |params: Value| {
        let mut command = sandbox.burgee(&["allow", request["id"].as_str().unwrap()]);
        let allowing = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        let mut server = connected();
        server.answer("thread/read", waiting.clone());
        server.answer("thread/resume", json!({}));
        for (id, params) in [(6, json!({"itemId": "another"})), (7, params)] {
            server
                .send(json!({"id": id, "method": "item/commandExecution/requestApproval", "params": params}));
        }
        (allowing, server)
    };
    let (refused, mut server) = allow(json!({"itemId": "call", "additionalPermissions": {"network": true}}));
    assert!(server.0.read().is_err(), "nothing is sent");
    assert!(
        String::from_utf8(refused.wait_with_output().unwrap().stderr)
            .unwrap()
            .contains("also asks for access")
    );

    let (allowing, mut server) = allow(json!({"itemId": "call"}));
    assert_eq!(server.0.read().unwrap().to_text().unwrap(), r#"{"id":7,"result":{"decision":"accept"}}"#);
    assert_eq!(session.row()["state"], "permission");
    server.send(json!({"method": "serverRequest/resolved", "params": {"requestId": 7}}));
    assert!(allowing.wait_with_output().unwrap().status.success());
    session.becomes("working");
}
