mod files;

use std::fs;
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use super::{assert_has, column};
use crate::harness::{Running, Sandbox, wait_until};

const RUN: &str = "20260301-080000";

/// A registered project with a live engine.
struct Project<'a> {
    sandbox: &'a Sandbox,
    runs: String,
    engine: Running,
}

impl<'a> Project<'a> {
    fn new(sandbox: &'a Sandbox, id: &str) -> Self {
        let entry = json!({"schema_version": 1, "project_id": id, "name": id, "root": sandbox.path(id)});
        sandbox.write(&format!(".koryph/registry.d/{id}.json"), entry.to_string());
        let project = Self { sandbox, runs: format!("{id}/.plan-logs/koryph"), engine: process(sandbox) };
        project.write("koryph.lock", format!("{} somehost\n", project.engine.pid()));
        std::os::unix::fs::symlink(RUN, project.path("latest")).unwrap();
        project
    }

    fn path(&self, relative: &str) -> std::path::PathBuf {
        self.sandbox.path(&self.runs).join(relative)
    }

    /// By rename, as koryph does.
    fn write(&self, relative: &str, text: impl ToString) {
        let partial = self.sandbox.write(&format!("{}/{relative}.part", self.runs), text.to_string());
        fs::rename(partial, self.path(relative)).unwrap();
    }

    fn age(&self, hours: u64) {
        let ledger = fs::File::open(self.path(&format!("{RUN}/ledger.json"))).unwrap();
        ledger.set_modified(SystemTime::now() - Duration::from_secs(hours * 3600)).unwrap();
    }

    fn ledger(&self, status: &str, slots: Value) {
        self.write(&format!("{RUN}/ledger.json"), ledger(status, slots));
    }
}

fn ledger(status: &str, slots: Value) -> Value {
    json!({"schema_version": 2, "run_id": RUN, "status": status, "slots": slots})
}

fn process(sandbox: &Sandbox) -> Running {
    Running::start(sandbox.program("sleep").arg("600"))
}

fn dead_pid(sandbox: &Sandbox) -> u32 {
    process(sandbox).pid()
}

#[test]
fn every_slot_state_has_its_row() {
    let sandbox = Sandbox::new();
    let states = json!({
        "queued": "idle", "dispatching": "working", "running": "working", "review": "working",
        "stuck": "error", "failed": "error", "conflict": "error", "blocked": "error",
        "merge-pending": "done", "merged": "done", "pr-opened": "done", "done": "done", "invented": "idle",
    });
    let states = states.as_object().unwrap();
    let (project, agent, dead) = (Project::new(&sandbox, "shop"), process(&sandbox), dead_pid(&sandbox));
    let slot =
        |stage: &String| json!({"status": stage, "pid": if stage == "running" { agent.pid() } else { dead }});
    project.ledger("running", states.keys().map(|stage| (stage.clone(), slot(stage))).collect());
    for (stage, state) in states {
        let row = sandbox.row(&format!("shop.{stage}"));
        assert_has(&row, json!({"agent": "koryph", "state": state, "project": "shop", "cost_usd": null}));
        assert_eq!(row["bead"]["stage"], **stage);
    }
    assert_has(&sandbox.view()["counts"], json!({"needs_you": 4, "total": states.len()}));
}

#[test]
fn a_bead_shows_its_attempt_model_cost_and_reason() {
    let sandbox = Sandbox::new();
    let project = Project::new(&sandbox, "shop");
    let slot = json!({"status": "blocked", "attempts": 3, "cost_usd": 4.12, "model": "opus", "branch": "agent/b2",
        "note": "tests keep\nfailing", "unheard_of": [1]});
    project.ledger("running", json!({"b2": slot, "a phase | #2": {"status": "queued"}, "empty": null}));
    assert_has(
        &sandbox.row("shop.b2"),
        json!({"title": "b2", "model": "opus", "cost_usd": 4.12, "branch": "agent/b2", "waiting_for": "blocked",
            "detail": "tests keep failing",
            "bead": {"project_id": "shop", "phase_id": "b2", "stage": "blocked", "attempt": 3, "session_id": null,
                "can_stop": false, "awaits_merge": false, "has_worktree": false}}),
    );
    assert_eq!(column(&sandbox, "title"), ["a phase | #2", "b2"]);
}

#[test]
fn a_bead_and_its_claude_session_are_one_row() {
    let sandbox = Sandbox::new();
    let project = Project::new(&sandbox, "shop");
    let worker = sandbox.claude("s1", "worktree");
    project.ledger(
        "running",
        json!({"a1": {"status": "running", "pid": worker.process.pid(), "session_id": "s1"}}),
    );
    project.write(
        &format!("{RUN}/a1/status.json"),
        json!({"state": "coding", "step": "write tests", "pct": 40}),
    );
    assert_eq!(sandbox.row("shop.a1")["activity"], "write tests (40%)");
    worker
        .prompt("do the bead")
        .hook("PreToolUse", json!({"tool_name": "Bash", "tool_input": {"command": "make"}}));
    assert_eq!(column(&sandbox, "id"), ["shop.a1"]);
    assert_has(&sandbox.row("shop.a1"), json!({"state": "working", "activity": "$ make", "project": "shop"}));
    worker.stop();
    assert_has(&sandbox.view()["counts"], json!({"working": 1, "total": 1}));
}

#[test]
fn a_running_slot_with_no_process_is_a_zombie_only_once_the_engine_has_gone_too() {
    let sandbox = Sandbox::new();
    let mut project = Project::new(&sandbox, "shop");
    project.ledger("running", json!({"a1": {"status": "running", "pid": dead_pid(&sandbox)}}));
    project.age(1);
    assert_has(&sandbox.row("shop.a1"), json!({"state": "working", "activity": "finishing"}));
    project.engine.kill();
    assert_has(&sandbox.row("shop.a1"), json!({"state": "error", "error": "zombie"}));
}

#[test]
fn stop_is_offered_and_allowed_only_while_the_agent_lives() {
    let sandbox = Sandbox::new();
    let (project, mut agent) = (Project::new(&sandbox, "shop"), process(&sandbox));
    sandbox.script("koryph", r#"echo "$*" >> "$HOME/calls""#);
    // In a finished slot, the live pid stands for one that another program has taken.
    let slot = |status| json!({"status": status, "pid": agent.pid()});
    project.ledger(
        "running",
        json!({"a": slot("running"), "b": slot("stuck"), "c": slot("merged"), "d": slot("review")}),
    );
    let offered = || {
        let menu = sandbox.run(&["render", "swiftbar"]);
        let offers =
            |bead| menu.lines().any(|line| line.contains("Stop |") && line.contains(&format!("shop.{bead}")));
        ["a", "b", "c", "d"].map(offers)
    };
    assert_eq!(offered(), [true, true, false, false]);
    sandbox.run(&["koryph", "stop", "shop.b"]);
    assert!(sandbox.fail(&["koryph", "stop", "shop.c"]).contains("nothing to stop"));
    agent.kill();
    assert_eq!(offered(), [false; 4]);
    assert!(sandbox.fail(&["koryph", "stop", "shop.a"]).contains("nothing to stop"));
    assert_eq!(sandbox.read("calls"), "stop --project shop b\n");
}

#[test]
fn a_persons_own_stop_or_drain_is_no_error() {
    let sandbox = Sandbox::new();
    let project = Project::new(&sandbox, "shop");
    let blocked = |note| json!({"status": "blocked", "note": note});
    let slots = json!({"a": blocked("operator-stopped via koryph stop"), "b": blocked("drain active"), "c": blocked("gate")});
    project.ledger("running", slots);
    assert_eq!(
        ["shop.a", "shop.b", "shop.c"].map(|id| sandbox.row(id)["state"].clone()),
        ["idle", "idle", "error"]
    );
    assert_eq!(sandbox.row("shop.a")["bead"]["stage"], "stopped");
}

#[test]
fn a_bead_whose_agent_chose_its_own_id_is_one_row() {
    for announces in [true, false] {
        let sandbox = Sandbox::new();
        let project = Project::new(&sandbox, "shop");
        let (worker, other) =
            (sandbox.agent("codex", "own", "tree"), sandbox.agent("codex", "other", "blog"));
        let mut slot = json!({"status": "running", "pid": worker.process.pid(), "runtime": "codex", "session_id": "made-up"});
        if announces {
            project.write(
                &format!("{RUN}/a1/stream.jsonl"),
                json!({"type": "thread.started", "thread_id": "own"}),
            );
        } else {
            slot["worktree"] = json!(worker.cwd);
        }
        project.ledger("running", json!({"a1": slot}));
        other.prompt("go");
        worker
            .prompt("go")
            .hook("PreToolUse", json!({"tool_name": "Bash", "tool_input": {"command": "make"}}));
        assert_eq!(column(&sandbox, "id"), ["other", "shop.a1"]);
        assert_eq!(sandbox.row("shop.a1")["activity"], "$ make");
        slot["status"] = "review".into();
        project.ledger("running", json!({"a1": slot}));
        assert_eq!(column(&sandbox, "id"), ["other", "shop.a1"]);
    }
}

#[test]
fn a_bead_keeps_its_title_after_its_wave_and_leads_to_its_worktree() {
    let sandbox = Sandbox::new();
    let project = Project::new(&sandbox, "shop");
    let tree = sandbox.write("trees/a 1/file", "").parent().unwrap().to_owned();
    let mut run =
        ledger("running", json!({"a1": {"status": "review", "worktree": tree}, "b": {"status": "queued"}}));
    for entries in
        [json!([{"bead_id": "x", "title": "Other"}, {"bead_id": "a1", "title": "Add coupons"}]), Value::Null]
    {
        run["frontier"] = json!({"entries": entries});
        project.write(&format!("{RUN}/ledger.json"), &run);
        assert_has(&sandbox.row("shop.a1"), json!({"title": "Add coupons", "cwd": tree}));
    }
    assert_eq!(sandbox.run(&["render", "swiftbar"]).matches("Open its worktree").count(), 1);

    sandbox.config("[sessions]\nterminal = ['env']");
    let shell = sandbox.script("own-shell", r#"[ $# = 0 ] || exec sh "$@"; pwd > "$HOME/opened""#);
    assert!(
        sandbox.burgee(&["koryph", "worktree", "shop.a1"]).env("SHELL", shell).status().unwrap().success()
    );
    wait_until("the shell runs there", || sandbox.read("opened").trim() == tree.to_str().unwrap());
    assert!(sandbox.fail(&["koryph", "worktree", "shop.b"]).contains("has no worktree"));
}

#[test]
fn a_merge_that_waits_for_a_person_tells_them_and_an_automatic_one_does_not() {
    let sandbox = Sandbox::unwatched();
    sandbox.config("[alerts]\ncommand = ['sh', '-c', 'cat >> alerts.jsonl']");
    let project = Project::new(&sandbox, "shop");
    let _watcher = sandbox.watch();
    for (auto, manual) in [("queued", "queued"), ("review", "review"), ("merged", "merge-pending")] {
        project.ledger("running", json!({"auto": {"status": auto}, "manual": {"status": manual}}));
        wait_until(manual, || sandbox.row("shop.manual")["bead"]["stage"] == manual);
    }
    wait_until("the alert comes", || sandbox.read("alerts.jsonl").ends_with('\n'));
    let alert: Value = serde_json::from_str(&sandbox.read("alerts.jsonl")).unwrap();
    assert_eq!(alert["session"]["id"], "shop.manual");
    assert!(alert["title"].as_str().unwrap().ends_with("has work ready to merge"), "{alert}");
}

#[test]
fn a_run_that_stopped_short_has_a_row_of_its_own() {
    let sandbox = Sandbox::new();
    let mut project = Project::new(&sandbox, "shop");
    let slots = json!({"a1": {"status": "review"}});
    project.ledger("running", slots.clone());
    assert_eq!(column(&sandbox, "id"), ["shop.a1"]);
    project.engine.kill();
    assert_has(&sandbox.row("shop"), json!({"state": "error", "error": "dead_run"}));
    assert_eq!(sandbox.row("shop.a1")["state"], "idle");
    for (status, state) in
        [("paused-quota", json!("idle")), ("hard-stop-quota", json!("error")), ("done", json!(null))]
    {
        project.ledger(status, slots.clone());
        assert_eq!(sandbox.row("shop")["state"], state, "{status}");
    }
}

#[test]
fn a_failure_once_seen_stays_seen_until_the_next_attempt() {
    let sandbox = Sandbox::new();
    let project = Project::new(&sandbox, "shop");
    let failed = |attempts, cost| json!({"a1": {"status": "failed", "attempts": attempts, "cost_usd": cost}});
    project.ledger("running", failed(1, 1.5));
    sandbox.run(&["session", "seen", "shop.a1"]);
    project.ledger("running", failed(1, 2.5));
    assert_has(&sandbox.row("shop.a1"), json!({"state": "idle", "cost_usd": 2.5}));
    project.ledger("running", failed(2, 3.5));
    assert_eq!(sandbox.row("shop.a1")["state"], "error");
}

#[test]
fn a_stopped_run_loses_its_finished_beads_after_an_hour_and_the_rest_after_a_week() {
    let sandbox = Sandbox::new();
    let mut project = Project::new(&sandbox, "shop");
    project.engine.kill();
    project.ledger("done", json!({"a": {"status": "merged"}, "b": {"status": "blocked"}}));
    for (hours, titles) in [(0, &["a", "b"][..]), (2, &["b"]), (200, &[])] {
        project.age(hours);
        assert_eq!(column(&sandbox, "title"), titles);
    }
}

#[test]
fn a_long_run_does_not_pile_up_merged_beads() {
    let sandbox = Sandbox::new();
    let project = Project::new(&sandbox, "shop");
    let (merged, pending) = (json!({"status": "merged"}), json!({"status": "merge-pending"}));
    project.ledger("running", json!({"old": merged, "pending": pending}));
    project.age(2);
    assert_eq!(column(&sandbox, "title"), ["pending"]);
    project.ledger("running", json!({"old": merged, "pending": pending, "new": merged}));
    assert_eq!(column(&sandbox, "title"), ["new", "pending"]);
}
