use std::io::{Read, Write};
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use super::{assert_has, column};
use crate::harness::{Running, Sandbox, feed, wait_for};

/// One process, and the events that its plugin would send.
struct Terminal<'a> {
    sandbox: &'a Sandbox,
    process: Running,
}

impl<'a> Terminal<'a> {
    fn new(sandbox: &'a Sandbox) -> Self {
        Self { sandbox, process: Running::start(sandbox.program("sleep").arg("600")) }
    }

    fn hook(&self) -> Command {
        let mut command = self.sandbox.burgee(&["hook", "opencode"]);
        command.env("BURGEE_AGENT_PID", self.process.pid().to_string());
        command
    }

    fn send(&self, id: &str, kind: &str, mut properties: Value) -> &Self {
        properties["sessionID"] = Some(id).filter(|id| !id.is_empty()).into();
        let output = feed(&mut self.hook(), json!({"type": kind, "properties": properties}).to_string());
        assert!(output.status.success() && output.stdout.is_empty() && output.stderr.is_empty());
        self
    }

    fn show(&self, id: &str) -> &Self {
        let info = json!({"directory": self.sandbox.home(), "title": "New session - 2026-12-29"});
        self.send(id, "observer.route", json!({"info": info, "limit": {"context": 1000}}))
    }

    fn status(&self, id: &str, status: &str) -> &Self {
        self.send(id, "session.status", json!({"status": {"type": status}}))
    }

    fn part(&self, id: &str, part: Value) -> &Self {
        self.send(id, "message.part.updated", json!({"part": part}))
    }

    fn tool(&self, id: &str, tool: &str, state: Value) -> &Self {
        self.part(id, json!({"type": "tool", "tool": tool, "callID": tool, "state": state}))
    }

    fn say(&self, id: &str, text: &str) -> &Self {
        self.part(id, json!({"type": "text", "text": text, "time": {"end": 1}}))
    }

    fn ask(&self, id: &str, request: &str) -> &Self {
        self.send(
            id,
            "permission.asked",
            json!({"id": request, "permission": "bash", "metadata": {"command": request}}),
        )
    }

    fn reply(&self, id: &str, request: &str, reply: &str) -> &Self {
        self.send(id, "permission.replied", json!({"requestID": request, "reply": reply}))
    }

    #[track_caller]
    fn is(&self, id: &str, state: &str) -> &Self {
        assert_eq!(self.sandbox.row(id)["state"], state);
        self
    }

    /// A hook that waits for an answer. Returns once it lets the next event be sent.
    fn hold(&self, payload: Value) -> (Running, Value) {
        let mut hook =
            Running::start(self.hook().stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()));
        write!(hook.0.stdin.take().unwrap(), "{payload}").unwrap();
        assert_eq!(hook.0.stderr.take().unwrap().read(&mut [0]).unwrap(), 0);
        (hook, wait_for("a request is offered", || self.sandbox.row("a")["request"].take(), Value::is_object))
    }
}

#[test]
fn a_row_has_what_the_bus_knows() {
    let sandbox = Sandbox::new();
    let terminal = Terminal::new(&sandbox);
    terminal
        .show("a")
        .part("a", json!({"type": "text", "text": "tidy up"}))
        .is("a", "idle")
        .status("a", "busy");
    assert_has(&sandbox.row("a"), json!({"agent": "opencode", "account": "default", "title": "tidy up"}));
    let todos =
        json!([{"content": "Read", "status": "completed"}, {"content": "Write", "status": "pending"}]);
    terminal
        .send(
            "a",
            "session.updated",
            json!({"info": {"title": "Tidying", "cost": 0.5, "model": {"id": "m1"}}}),
        )
        .send(
            "a",
            "message.updated",
            json!({"info": {"parentID": "msg_1", "finish": "stop", "tokens": {"total": 250}}}),
        )
        .send("a", "todo.updated", json!({"todos": todos}))
        .tool("a", "edit", json!({"status": "running", "input": {"filePath": "/src/auth.rs"}}));
    let row = sandbox.row("a");
    assert_has(
        &row,
        json!({"title": "Tidying", "activity": "editing auth.rs", "model": "m1", "context_percent": 25, "cost_usd": 0.5}),
    );
    assert_has(&row["plan"], json!({"done": 1, "total": 2, "current": "Write"}));
    terminal.send("a", "session.status", json!({"status": {"type": "retry", "message": "Overloaded"}}));
    assert_has(&sandbox.row("a"), json!({"activity": "retrying", "detail": "Overloaded"}));
    terminal.status("a", "busy").say("a", "All **tidy**.").status("a", "idle");
    assert_has(&sandbox.row("a"), json!({"state": "done", "reply": "All tidy."}));
    terminal.status("a", "busy");
    assert_has(&sandbox.row("a"), json!({"state": "working", "reply": null}));
}

#[test]
fn what_trails_esc_is_no_work() {
    let sandbox = Sandbox::new();
    let terminal = Terminal::new(&sandbox);
    terminal.show("a").status("a", "busy").ask("a", "make");
    terminal
        .send("a", "session.error", json!({"error": {"name": "MessageAbortedError"}}))
        .status("a", "idle");
    terminal.tool("a", "bash", json!({"status": "running"})).say("a", "Half a").status("a", "idle");
    assert_has(&sandbox.row("a"), json!({"state": "idle", "reply": null}));
}

#[test]
fn a_refusal_or_an_overflow_counts_only_if_the_turn_stops_there() {
    let sandbox = Sandbox::new();
    let terminal = Terminal::new(&sandbox);
    let finish = |reason: &str| {
        terminal.send("a", "message.updated", json!({"info": {"finish": reason}})).status("a", "idle")
    };
    let refuse =
        || terminal.status("a", "busy").ask("a", "make").reply("a", "make", "reject").is("a", "working");
    let overflow = || {
        let error = json!({"name": "ContextOverflowError", "data": {"message": "Too long"}});
        terminal.status("a", "busy").send("a", "session.error", json!({"error": error})).is("a", "working")
    };
    terminal.show("a");
    refuse();
    finish("tool-calls").is("a", "idle");
    refuse();
    finish("stop").is("a", "done");
    overflow().status("a", "idle");
    assert_has(&sandbox.row("a"), json!({"state": "error", "detail": "Too long"}));
    overflow().part("a", json!({"type": "compaction"})).say("a", "A summary.").is("a", "compacting");
    terminal.send("a", "session.compacted", json!({})).is("a", "working");
    finish("stop");
    assert_has(&sandbox.row("a"), json!({"state": "done", "reply": null}));
}

#[test]
fn subagents_at_any_depth_are_never_rows() {
    let sandbox = Sandbox::new();
    let terminal = Terminal::new(&sandbox);
    terminal.show("a").status("a", "busy");
    for (id, parent) in [("child", "a"), ("grandchild", "child")] {
        terminal
            .send(id, "session.created", json!({"info": {"parentID": parent, "title": id}}))
            .status(id, "busy");
    }
    terminal.ask("child", "one").ask("grandchild", "two").reply("child", "one", "reject").say("child", "No.");
    assert_has(
        &sandbox.row("a"),
        json!({"state": "permission", "waiting_for": "$ two", "subagents": 2, "reply": null}),
    );
    terminal
        .send("grandchild", "session.error", json!({"error": {"name": "APIError"}}))
        .status("grandchild", "idle");
    terminal.status("a", "idle").is("a", "working").status("child", "idle").is("a", "done");
    terminal
        .say("child", "Late.")
        .tool("child", "bash", json!({"status": "running"}))
        .status("child", "idle");
    assert_eq!(column(&sandbox, "id"), ["a"]);
}

#[test]
fn a_session_out_of_sight_stays_until_it_has_nothing_to_do_or_show() {
    let sandbox = Sandbox::new();
    let (terminal, other) = (Terminal::new(&sandbox), Terminal::new(&sandbox));
    other.show("elsewhere").status("elsewhere", "busy").status("elsewhere", "idle");
    terminal.show("a").status("a", "busy").show("").show("b").status("b", "busy").ask("a", "make");
    terminal.is("a", "permission").is("b", "working").reply("a", "make", "once").status("a", "idle");
    terminal.show("c").is("a", "done");
    assert!(sandbox.fail(&["close", "b"]).contains("end it where it runs"));
    sandbox.run(&["session", "seen", "a"]);
    // A background job's result can start it again.
    terminal.is("a", "ended").status("a", "busy").is("a", "working").status("a", "idle").show("");
    terminal.is("a", "ended").show("a").is("a", "idle").status("a", "busy").status("a", "idle");
    sandbox.run(&["session", "seen", "a"]);
    terminal.is("a", "idle").is("b", "working").send("", "observer.disposed", json!({}));
    assert_eq!(column(&sandbox, "id"), ["a", "b", "elsewhere"]);
    assert_has(&sandbox.row("b"), json!({"state": "ended", "died": false}));
    terminal.is("a", "ended").is("elsewhere", "done");
}

#[test]
fn a_kill_ends_every_session_of_the_process_and_each_can_be_resumed() {
    let sandbox = Sandbox::new();
    let mut terminal = Terminal::new(&sandbox);
    terminal.show("a").status("a", "busy").show("b").status("b", "busy").is("a", "working");
    terminal.process.kill();
    terminal.status("b", "busy");
    assert_eq!(column(&sandbox, "state"), ["ended", "ended"]);
    assert_eq!(sandbox.row("a")["died"], true);
    sandbox.script("opencode", "echo \"$*\"");
    assert_eq!(sandbox.run(&["resume", "--here", "a"]), "--session a\n");
}

#[test]
fn a_request_is_answered_only_with_all_of_it_in_view() {
    let sandbox = Sandbox::unwatched();
    sandbox.config("[answers]\nenabled = true\n[alerts]\nenabled = false");
    let _watcher = sandbox.watch();
    let terminal = Terminal::new(&sandbox);
    terminal.show("a").status("a", "busy");
    let answer = |session: &str, permission: &str, metadata: Value, input: Value, verdict: &str| {
        let properties =
            json!({"sessionID": session, "id": "p", "permission": permission, "metadata": metadata});
        let (mut hook, request) = terminal
            .hold(json!({"type": "permission.asked", "properties": properties, "root": "a", "input": input}));
        sandbox.run(&[verdict, request["id"].as_str().unwrap()]);
        let printed: Value = serde_json::from_reader(hook.0.stdout.take().unwrap()).unwrap();
        wait_for("it works on", || sandbox.row("a"), |row| row["state"] == "working");
        json!([request["can_allow"], request["input"], printed["reply"]])
    };
    assert_eq!(
        answer(
            "child",
            "bash",
            json!({"command": "make"}),
            json!({"command": "make", "workdir": "/"}),
            "allow"
        ),
        json!([true, ["bash", "command: make", "workdir: /"], "once"])
    );
    assert_eq!(
        answer(
            "a",
            "edit",
            json!({"filepath": "/f", "diff": "Index: /f\n====\n--- /f\n+++ /f\n--- x\n+y\n"}),
            json!({"newString": "y"}),
            "deny"
        ),
        json!([true, ["edit", "filepath: /f", "> Index: /f", "- -- x", "+ y"], "reject"])
    );
    assert_eq!(answer("a", "mail_send", json!({}), json!(null), "deny"), json!([false, [], "reject"]));
}

#[test]
fn ids_that_begin_alike_are_told_apart_in_the_table() {
    let sandbox = Sandbox::new();
    let ids = [
        "ses_d3fbf39d0ffeZBUFNdXgka5oOW",
        "ses_d3fbf39d0ffeRifT096VqrOq6x",
        "ses_d3fbdea61ffe0js0q03pYTHx2q",
    ];
    let _terminals = ids.map(|id| {
        let terminal = Terminal::new(&sandbox);
        terminal.show(id);
        terminal
    });
    let pi = ["01a2c02f-e8db-7620-aa47-ffb90cff905a", "01a2c02f-cb2a-7620-aa47-ffb6269489d0"];
    let _sessions = pi.map(|id| super::pi::Session::start(&sandbox, id));
    let table = String::from_utf8(sandbox.burgee(&[]).env("COLUMNS", "80").output().unwrap().stdout).unwrap();
    let short = ["ses_d3fbf39d0ffeZ", "ses_d3fbf39d0ffeR", "ses_d3fbdea6", "01a2c02f-e", "01a2c02f-c"];
    for (short, id) in short.iter().zip(ids.iter().chain(&pi)) {
        assert_eq!(table.lines().filter(|line| line.trim_end().ends_with(short)).count(), 1, "{table}");
        assert_eq!(sandbox.row(id)["short_id"], *short);
        sandbox.run(&["show", short]);
    }
}

#[test]
fn a_forks_history_and_the_users_own_command_are_no_turn() {
    let sandbox = Sandbox::new();
    let terminal = Terminal::new(&sandbox);
    terminal.send("fork", "session.created", json!({"info": {}}));
    terminal.tool("fork", "read", json!({"status": "completed"})).part("fork", json!({"type": "compaction"}));
    terminal.show("fork");
    assert_eq!(sandbox.row("fork")["state"], "idle");
    let own =
        json!({"type": "text", "synthetic": true, "text": "The following tool was executed by the user"});
    terminal.status("fork", "busy").part("fork", own).status("fork", "idle");
    assert_eq!(sandbox.row("fork")["state"], "idle");
    let spent = json!({"type": "retry", "action": {"title": "Free limit reached"}});
    terminal.send("fork", "session.status", json!({"status": spent}));
    assert_has(&sandbox.row("fork"), json!({"state": "question", "waiting_for": "Free limit reached"}));
    terminal.status("fork", "busy");
    assert_eq!(sandbox.row("fork")["state"], "working");
}

#[test]
fn neither_a_retry_that_is_given_up_nor_a_compaction_is_done() {
    let sandbox = Sandbox::new();
    let terminal = Terminal::new(&sandbox);
    let complete = |info: Value| terminal.send("a", "message.updated", json!({"info": info}));
    terminal.show("a").status("a", "busy").status("a", "retry").is("a", "working");
    complete(json!({"role": "assistant"})).status("a", "idle").is("a", "idle");
    terminal.part("a", json!({"type": "compaction"})).status("a", "busy").is("a", "compacting");
    complete(json!({"finish": "stop", "summary": true})).send("a", "session.compacted", json!({}));
    terminal.status("a", "idle").is("a", "idle");
}
