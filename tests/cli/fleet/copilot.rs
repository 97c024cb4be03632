use std::fs::{self, File};
use std::io::Write;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use super::{assert_has, column, next_millisecond};
use crate::harness::{Running, Sandbox, feed, wait_for, wait_until};

const ID: &str = "11111111-2222-4333-8444-555555555555";

fn start(sandbox: &Sandbox) -> Running {
    Running::start(sandbox.program("sleep").arg0("copilot").arg("600"))
}

/// A session's directory, as the process that holds it writes it.
struct Session<'a> {
    sandbox: &'a Sandbox,
    id: &'a str,
    lock: PathBuf,
}

impl<'a> Session<'a> {
    fn open(sandbox: &'a Sandbox, id: &'a str, process: &Running) -> Self {
        fs::create_dir_all(sandbox.path("src/shop")).unwrap();
        // A file's time can trail the clock by a tick.
        std::thread::sleep(Duration::from_millis(20));
        let lock = sandbox.write(&format!(".copilot/session-state/{id}/inuse.{}.lock", process.pid()), "");
        let session = Self { sandbox, id, lock };
        session.describe("user_named: false");
        session
    }

    fn describe(&self, fields: &str) {
        let yaml = format!("id: {}\ncwd: {}\n{fields}\n", self.id, self.sandbox.path("src/shop").display());
        fs::write(self.lock.with_file_name("workspace.yaml"), yaml).unwrap();
    }

    fn log(&self, kind: &str, data: Value) -> &Self {
        self.log_as(Value::Null, kind, data)
    }

    fn log_as(&self, agent: Value, kind: &str, data: Value) -> &Self {
        next_millisecond();
        let line = json!({"type": kind, "data": data, "agentId": agent, "timestamp": jiff::Timestamp::now().to_string()});
        let file = File::options().append(true).create(true).open(self.lock.with_file_name("events.jsonl"));
        file.unwrap().write_all(format!("{line}\n").as_bytes()).unwrap();
        self
    }

    fn prompt(&self, text: &str) -> &Self {
        self.log("user.message", json!({"content": text}))
    }

    fn ask(&self, id: &str, command: &str) -> &Self {
        let request = json!({"kind": "shell", "fullCommandText": command, "commandSegments": []});
        self.log("permission.requested", json!({"requestId": id, "permissionRequest": request}))
    }

    fn say(&self, text: &str) -> &Self {
        self.log("assistant.message", json!({"content": text, "toolRequests": []}));
        // The end of a turn shows once word of a stop hook is ruled out.
        std::thread::sleep(Duration::from_millis(320));
        self
    }

    fn row(&self) -> Value {
        self.sandbox.row(self.id)
    }
}

fn hook(sandbox: &Sandbox, payload: Value) {
    let output = feed(&mut sandbox.burgee(&["hook", "copilot"]), payload.to_string());
    assert!(output.status.success() && output.stdout.is_empty(), "{output:?}");
}

#[test]
fn with_nothing_installed_a_row_has_what_the_files_know() {
    let sandbox = Sandbox::new();
    let process = start(&sandbox);
    let session = Session::open(&sandbox, ID, &process);
    assert_has(&session.row(), json!({"agent": "copilot", "state": "idle", "project": "shop"}));
    let usage = |kind, tokens| json!({"usage": {"model": kind, "interactionType": kind, "inputTokens": tokens, "maxPromptTokens": 1000}});
    session
        .prompt("tidy up")
        .log("user.message", json!({"content": "A skill's text", "source": "skill-pdf"}))
        .log("session.usage_record", usage("conversation-agent", 250))
        .log("session.usage_record", usage("conversation-background", 10))
        .log_as("sub".into(), "session.usage_record", usage("conversation-agent", 900))
        .log(
            "tool.execution_start",
            json!({"toolCallId": "c", "toolName": "edit", "arguments": {"path": "/a/auth.rs"}}),
        );
    let known = json!({"state": "working", "title": "tidy up", "activity": "editing auth.rs", "context_percent": 25,
        "model": "conversation-agent"});
    assert_has(&session.row(), known);
    session.describe("name: 'Checkout: it''s late'\nuser_named: true");
    assert_has(
        &session.say("All tidy.").row(),
        json!({"state": "done", "reply": "All tidy.", "title": "Checkout: it's late"}),
    );
    assert_eq!(session.log("session.compaction_start", json!({})).row()["state"], "compacting");
    session.log("session.compaction_complete", json!({"success": true, "postCompactionTokens": 50}));
    assert_has(&session.row(), json!({"state": "done", "context_percent": 5}));
}

#[test]
fn each_dialog_lasts_until_its_own_answer() {
    let sandbox = Sandbox::new();
    let process = start(&sandbox);
    let session = Session::open(&sandbox, ID, &process);
    session.prompt("go").ask("r1", "make").ask("r2", "make test");
    assert_has(&session.row(), json!({"waiting_for": "$ make", "input": ["shell", "fullCommandText: make"]}));
    assert_eq!(
        session.log("permission.completed", json!({"requestId": "r1"})).row()["waiting_for"],
        "$ make test"
    );
    session.log("permission.completed", json!({"requestId": "r2"}));
    session.log("permission.requested", json!({"requestId": "r3", "resolvedByHook": true}));
    assert_eq!(session.row()["state"], "working");

    let form = json!({"message": "Which?", "requestedSchema": {"properties": {"db": {"enum": ["A", "B"]}}}});
    session
        .log("tool.execution_start", json!({"toolCallId": "q", "toolName": "ask_user", "arguments": form}));
    assert_has(&session.row(), json!({"state": "question", "waiting_for": "Which?", "options": ["A", "B"]}));
    assert_eq!(session.log("tool.execution_complete", json!({"toolCallId": "q"})).row()["state"], "working");
    session.log("assistant.turn_end", json!({}));
    wait_for("a turn that just stops is idle", || session.row(), |row| row["state"] == "idle");
}

#[test]
fn a_subagent_that_is_woken_again_keeps_its_parent_working_and_has_no_row() {
    let sandbox = Sandbox::new();
    let process = start(&sandbox);
    let session = Session::open(&sandbox, ID, &process);
    session.prompt("wake it").log_as("sub".into(), "assistant.turn_start", json!({})).say("Woken.");
    hook(&sandbox, json!({"session_id": "sub", "hook_event_name": "UserPromptSubmit"}));
    assert_eq!(column(&sandbox, "id"), [ID]);
    assert_has(&session.row(), json!({"state": "working", "subagents": 1}));
    session.log_as("sub".into(), "assistant.message", json!({"content": "Shipped."}));
    assert_has(&session.row(), json!({"state": "done", "subagents": 0, "reply": "Woken."}));
}

#[test]
fn one_process_holds_several_sessions_and_only_a_kill_is_a_death() {
    let sandbox = Sandbox::new();
    let mut process = start(&sandbox);
    let [old, cleared] = ["old", "cleared"].map(|id| Session::open(&sandbox, id, &process));
    old.prompt("go").ask("r", "make");
    cleared.prompt("go");
    assert_eq!(column(&sandbox, "state"), ["permission", "working"]);
    assert!(sandbox.fail(&["close", "old"]).contains("another session"));
    fs::remove_file(&cleared.lock).unwrap();
    process.kill();
    assert_has(&old.row(), json!({"state": "ended", "died": true}));
    assert_has(&cleared.row(), json!({"state": "ended", "died": false}));

    let again = start(&sandbox);
    let resumed = Session::open(&sandbox, "old", &again);
    assert_has(&resumed.row(), json!({"state": "idle", "died": false}));
}

#[test]
fn a_conversation_in_two_terminals_outlasts_either() {
    let sandbox = Sandbox::new();
    let processes = [start(&sandbox), start(&sandbox), start(&sandbox)];
    let [first, second, third] = processes.each_ref().map(|process| Session::open(&sandbox, ID, process));
    first.prompt("go").say("Gone.");
    for leaving in [&third, &first] {
        assert_ne!(second.row()["state"], "ended");
        leaving.log("session.shutdown", json!({}));
        fs::remove_file(&leaving.lock).unwrap();
    }
    assert_eq!(second.prompt("again").row()["id"], ID);
    assert_eq!(second.ask("r", "make").row()["state"], "permission");
}

#[test]
fn a_session_that_is_left_and_taken_up_again_between_two_looks_is_open() {
    let sandbox = Sandbox::new();
    let process = start(&sandbox);
    let session = Session::open(&sandbox, ID, &process);
    assert_eq!(session.prompt("go").row()["state"], "working");
    fs::remove_file(&session.log("session.shutdown", json!({})).lock).unwrap();
    assert_eq!(Session::open(&sandbox, ID, &process).prompt("again").row()["state"], "working");
}

#[test]
fn a_lock_whose_pid_is_now_anothers_is_not_listed() {
    let sandbox = Sandbox::new();
    let (other, later) = (Running::start(sandbox.program("sleep").arg("600")), start(&sandbox));
    Session::open(&sandbox, "other", &other);
    let stale = Session::open(&sandbox, "stale", &later);
    File::open(&stale.lock).unwrap().set_modified(SystemTime::now() - Duration::from_secs(60)).unwrap();
    assert_eq!(column(&sandbox, "id"), [""; 0]);
}

#[test]
fn the_watcher_finds_a_new_session_and_an_old_one_that_is_resumed() {
    let sandbox = Sandbox::unwatched();
    let old = sandbox.write(".copilot/session-state/old/workspace.yaml", "");
    File::open(old.parent().unwrap()).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
    let _watcher = sandbox.watch();
    let process = start(&sandbox);
    let fed = |text: &str| sandbox.read(".local/state/burgee/widget/feed.json").contains(text);
    let new = Session::open(&sandbox, "new", &process);
    new.prompt("a new one");
    wait_until("it is in the feed", || fed("a new one"));
    new.describe("name: Renamed\nuser_named: true");
    wait_until("it is renamed", || fed("Renamed"));
    // With no session open there is no sweep to find the next.
    fs::remove_file(&new.lock).unwrap();
    wait_until("it ends", || fed(r#""total":0"#));
    Session::open(&sandbox, "old", &process).prompt("an old one");
    sandbox.write(".copilot/open-sessions-state.json", "{}");
    wait_until("the old one is in the feed", || fed("an old one"));
}

#[test]
fn a_conversation_that_only_copilot_remembers_is_resumed() {
    let sandbox = Sandbox::new();
    let line = json!({"type": "session.start", "data": {"context": {"cwd": sandbox.home()}}});
    sandbox.write(&format!(".copilot/session-state/{ID}/events.jsonl"), format!("{line}\n"));
    sandbox.script("copilot", r#"echo "$@""#);
    assert_eq!(sandbox.run(&["resume", "--here", &ID[..8]]), format!("--resume {ID}\n"));
}

#[test]
fn a_resumed_session_shows_before_it_takes_its_lock_and_a_stop_hook_holds_its_turn() {
    let sandbox = Sandbox::new();
    let process = start(&sandbox);
    let session = Session::open(&sandbox, ID, &process);
    fs::remove_file(&session.lock).unwrap();
    let now = jiff::Timestamp::now();
    let log = format!(".copilot/logs/process-{}-{}.log", now.as_millisecond(), process.pid());
    sandbox.write(&log, format!("{now} [INFO] Registering foreground session: {ID}\n"));
    assert_eq!(session.row()["state"], "idle");
    let hook = json!({"hookType": "agentStop"});
    assert_eq!(session.prompt("go").say("Gone.").log("hook.start", hook.clone()).row()["state"], "working");
    session.log("hook.end", hook);
    wait_until("it is done", || session.row()["state"] == "done");
    sandbox.write(&log, format!("{now} [INFO] Unregistering foreground session: {ID}\n"));
    assert_eq!(session.row()["state"], "ended");
}

#[test]
fn a_log_that_is_cut_short_has_been_rewound() {
    let sandbox = Sandbox::new();
    let process = start(&sandbox);
    let session = Session::open(&sandbox, ID, &process);
    let log = session.prompt("read it").say("It is a shop.").lock.with_file_name("events.jsonl");
    let earlier = fs::read(&log).unwrap();
    assert_has(&session.prompt("greet").say("Hello.").row(), json!({"state": "done", "reply": "Hello."}));
    fs::write(log, earlier).unwrap();
    assert_has(&session.row(), json!({"state": "idle", "reply": null, "title": "read it"}));
}
