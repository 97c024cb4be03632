use std::io::Write;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::harness::{Agent, Running, Sandbox, wait_for, wait_until};

const JOURNAL: &str = ".local/state/burgee/journal";

fn log(home: &Sandbox, more: &[&str]) -> Vec<Value> {
    home.run(&[&["log", "--json"], more].concat())
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

#[track_caller]
fn is_logged(home: &Sandbox, states: &[&str]) -> Vec<Value> {
    let logged = wait_for("the journal has it", || log(home, &[]), |logged| logged.len() >= states.len());
    assert_eq!(logged.iter().map(|entry| entry["state"].as_str().unwrap()).collect::<Vec<_>>(), states);
    logged
}

fn todays_file(home: &Sandbox) -> std::path::PathBuf {
    let files = std::fs::read_dir(home.path(JOURNAL)).unwrap().map(|entry| entry.unwrap().path());
    files.filter(|path| path.extension().is_some_and(|it| it == "jsonl")).max().unwrap()
}

#[test]
fn log_and_stats_tell_what_happened_across_a_restart_and_a_torn_line() {
    let home = Sandbox::unwatched();
    let watcher = home.watch();
    let agent = home.claude("a", "shop");
    agent.prompt("Fix the login");
    is_logged(&home, &["working"]);
    agent.ask_to_run("ls");
    is_logged(&home, &["working", "permission"]);
    drop(watcher);
    std::fs::File::options()
        .append(true)
        .open(todays_file(&home))
        .unwrap()
        .write_all(b"{\"version\":1,\"at")
        .unwrap();

    let _watcher = home.watch();
    agent.statusline(json!({"cost": {"total_cost_usd": 1.5}}));
    agent.finish_running("ls").hook("Stop", json!({"last_assistant_message": "Shall I mock it?"}));
    let logged = wait_for("it is done", || log(&home, &["shop"]), |it| it.last().unwrap()["state"] == "done");
    assert_eq!(logged.iter().filter(|entry| entry["state"] == "permission").count(), 1);
    let last = logged.last().unwrap();
    assert_eq!([&last["ref"], &last["project"], &last["reply"]], ["claude/a", "shop", "Shall I mock it?"]);
    assert!(home.run(&["log"]).contains("Shall I mock it?"));

    let stats: Value = serde_json::from_str(&home.run(&["stats", "--json"])).unwrap();
    assert_eq!([&stats["total"]["turns"], &stats["projects"][0]["cost_usd"]], [&json!(1), &json!(1.5)]);
    assert!(home.run(&["stats"]).contains("$1.50"));
    assert_eq!(home.view()["today"]["turns"], 1);
    assert!(home.run(&["render", "swiftbar"]).contains("Today: 1 turn"));
    assert!(home.fail(&["log", "--since", "soon"]).contains("is no time"));
}

#[test]
fn the_config_says_what_is_kept() {
    let home = Sandbox::unwatched();
    let old = home.write(&format!("{JOURNAL}/2020-01-01.jsonl"), "");
    let _watcher = home.watch();
    let agent = home.claude("a", "shop");
    agent.hook("Stop", json!({"last_assistant_message": "It is Marigold."}));
    assert_eq!(is_logged(&home, &["done"])[0]["reply"], "It is Marigold.");
    wait_until("an old day is deleted", || !old.exists());

    home.config("privacy.replies = false");
    let is_kept = || std::fs::read_to_string(todays_file(&home)).unwrap().contains("Marigold");
    wait_until("the reply is forgotten", || !is_kept());
    agent.prompt("again");
    is_logged(&home, &["done", "working"]);
    agent.hook("Stop", json!({"last_assistant_message": "Still Marigold."}));
    is_logged(&home, &["done", "working", "done"]);
    assert!(!is_kept());

    home.config("history.days = 0");
    wait_until("nothing is kept", || !home.path(JOURNAL).exists() && !home.state("timeline.json").exists());
    assert_eq!(home.view()["today"], Value::Null);
}

#[test]
fn wait_returns_when_the_session_stops_working() {
    let home = Sandbox::unwatched();
    let mut agent = home.claude("a", "shop");
    let start =
        |more: &[&str]| Running::start(home.burgee(&["wait", "shop"]).args(more).stdout(Stdio::piped()));
    let outcome = |mut waiting: Running| {
        let status = wait_for("wait returns", || waiting.0.try_wait().unwrap(), Option::is_some).unwrap();
        (std::io::read_to_string(waiting.0.stdout.take().unwrap()).unwrap(), status.code().unwrap())
    };
    agent.prompt("go");
    let waiting = start(&[]);
    assert_eq!(outcome(start(&["--timeout", "0.5"])), ("working\n".into(), 124));
    agent.ask_to_run("ls");
    assert_eq!(outcome(waiting), ("permission\n".into(), 1));

    let _watcher = home.watch();
    agent.finish_running("ls");
    let waiting = start(&[]);
    agent.stop();
    assert_eq!(outcome(waiting), ("done\n".into(), 0));
    assert_eq!(outcome(start(&["--timeout", "0"])), ("done\n".into(), 0));

    agent.prompt("again");
    let waiting = start(&[]);
    agent.process.kill();
    assert_eq!(outcome(waiting), ("ended\n".into(), 1));
    assert!(home.fail(&["wait", "nobody"]).contains("no session"));
}

#[test]
fn wait_succeeds_only_for_a_turn_that_finished() {
    let home = Sandbox::unwatched();
    let _watcher = home.watch();
    type Ending = fn(&Sandbox, &Agent);
    let endings: [(&str, u8, Ending, i32); 6] = [
        ("interrupted", 1, |_, it| _ = it.hook("Interrupt", json!({})), 1),
        (
            "suspended",
            1,
            |home, it| _ = home.program("kill").args(["-STOP", &it.process.pid().to_string()]).status(),
            1,
        ),
        ("quit", 1, |_, it| _ = it.hook("SessionEnd", json!({})), 1),
        ("seen", 1, |home, it| _ = home.run(&["session", "seen", &it.stop().id]), 0),
        ("printed", 0, |_, it| _ = it.stop().hook("SessionEnd", json!({})), 0),
        ("cut-short", 0, |_, it| _ = it.hook("SessionEnd", json!({})), 1),
    ];
    for (id, attended, end, expected) in endings {
        let agent = home.claude(id, "shop").with("CLAUDE_CODE_SESSION_ATTENDED", attended);
        agent.prompt("go").becomes("working");
        let mut waiting = Running::start(home.burgee(&["wait", id, "--timeout", "60"]).stdout(Stdio::null()));
        // It says nothing until the end, so it is given the time that two more take to run out theirs.
        (0..2).for_each(|_| _ = home.fail(&["wait", id, "--timeout", "0.1"]));
        // Held still, it sees only the last state.
        let signal =
            |name: &str| home.program("kill").args([name, &waiting.pid().to_string()]).status().unwrap();
        signal("-STOP");
        end(&home, &agent);
        wait_until("it stops", || agent.row()["state"] != "working");
        signal("-CONT");
        assert_eq!(waiting.0.wait().unwrap().code(), Some(expected), "{id}");
    }
}

#[test]
fn log_tells_each_session_its_prompts_decisions_results_and_what_still_waits() {
    use crate::alerts::answers::{Hook, answering, request};
    let (home, _watcher) = answering();
    let (shop, api) = (home.claude("a", "shop"), home.claude("b", "api"));
    let told = |text: &str| wait_for("the log has it", || home.run(&["log"]), |log| log.contains(text));
    let answer = |verb: &str, command: &str| {
        let hook = Hook::bash(&shop, command);
        home.run(&[verb, &request(&shop, true)]);
        hook.output();
        shop.becomes("working");
    };
    shop.prompt("Fix the login");
    api.prompt("Tidy up");
    answer("allow", "cargo test");
    answer("deny", "git push");
    shop.prompt("And the docs");
    // Allowed in its terminal.
    let call = json!({"tool_name": "Bash", "tool_input": {"command": "ls"}});
    let _hook = Hook::bash(&shop, "ls");
    request(&shop, true);
    shop.hook("PostToolUse", call).hook("Stop", json!({"last_assistant_message": "Shall I commit?"}));
    told("Shall I commit?");
    shop.prompt("Commit it");
    let _refused = Hook::bash(&shop, "git commit");
    request(&shop, true);
    shop.hook("Interrupt", json!({})).becomes("idle");
    let _waiting = Hook::bash(&api, "rm -r old");
    told("denied   $ git commit");
    let log = told("WAITS");
    let without_time = |line: &str| line.strip_prefix("  ").map_or(line, |line| &line[7..]).to_owned();
    let lines: Vec<_> = log.lines().map(without_time).collect();
    let expected = "shop  Commit it\nyou      Fix the login\nallowed  $ cargo test\ndenied   $ git push\n\
                    you      And the docs\nallowed  $ ls\ndone     Shall I commit?\nyou      Commit it\n\
                    denied   $ git commit\n\napi  Tidy up\nyou      Tidy up\nWAITS    $ rm -r old";
    assert_eq!(lines.join("\n"), expected);

    home.config("privacy.replies = false");
    let stored = || {
        let files = std::fs::read_dir(home.path(JOURNAL)).unwrap();
        files.filter_map(|file| std::fs::read_to_string(file.ok()?.path()).ok()).collect::<String>()
    };
    wait_for("prompts are forgotten", stored, |all| !all.contains("Fix the login") && all.contains("denied"));
    shop.prompt("Marigold").stop();
    wait_for("the turn is logged", stored, |all| all.matches("\"state\":\"done\"").count() == 2);
    assert!(!stored().contains("Marigold"));
}

#[test]
fn a_turn_with_no_prompt_on_record_is_told_by_the_title_that_it_had() {
    let home = Sandbox::unwatched();
    let now = jiff::Timestamp::now();
    let turns = [("working", "Old task"), ("done", "Old task"), ("working", "New task")];
    let line = |((state, title), age): ((&str, &str), i64)| {
        let entry = json!({"version": 1, "at": now.as_second() - age, "id": "a", "ref": "claude/a", "agent": "claude", "state": state, "label": "shop", "title": title});
        format!("{entry}\n")
    };
    let lines: String = turns.into_iter().zip([30, 20, 10]).map(line).collect();
    home.write(&format!(".local/state/burgee/journal/{}.jsonl", &now.to_string()[..10]), lines);
    let told = home.run(&["log"]);
    assert!(told.contains("began    Old task") && told.matches("New task").count() == 1, "{told}");
}
