//! The hook must never disturb the agent.

use std::fs;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};

use serde_json::json;

use crate::harness::{BURGEE, Running, Sandbox, feed, wait_until};

#[track_caller]
fn assert_silent(command: &mut Command, input: impl AsRef<[u8]>) {
    let output = feed(command, input);
    assert!(output.status.success() && output.stdout.is_empty() && output.stderr.is_empty(), "{output:?}");
}

fn prompt(id: &str) -> String {
    json!({"session_id": id, "hook_event_name": "UserPromptSubmit", "prompt": "hello"}).to_string()
}

fn spooled(sandbox: &Sandbox) -> Vec<fs::DirEntry> {
    fs::read_dir(sandbox.state("spool")).into_iter().flatten().map(Result::unwrap).collect()
}

#[test]
fn any_input_or_argument_gives_silence_and_no_row() {
    let sandbox = Sandbox::new();
    let unknown = json!({"session_id": "a", "hook_event_name": "Novel"}).to_string();
    let mistyped = json!({"session_id": 7, "hook_event_name": ["Stop"]}).to_string();
    let deep = format!("{{\"a\":{}", "[".repeat(1 << 20));
    let inputs =
        ["", "garbage", "null", "{", "\0\u{1}", &unknown, &mistyped, &deep, &prompt("../x"), &prompt("-rf")];
    for input in inputs {
        assert_silent(&mut sandbox.burgee(&["hook", "claude"]), input);
    }
    for args in [&["hook"][..], &["hook", "--help"], &["hook", "nobody", "x"]] {
        assert_silent(&mut sandbox.burgee(args), prompt("a"));
    }
    assert_eq!(sandbox.view()["sessions"], json!([]));
    assert!(!sandbox.state("x.json").exists() && spooled(&sandbox).is_empty());
}

#[test]
fn an_unwritable_or_missing_home_gives_silence() {
    let sandbox = Sandbox::unwatched();
    let not_a_folder = sandbox.write("file", "");
    for home in [not_a_folder.to_str().unwrap(), "/proc/none"] {
        assert_silent(
            sandbox.burgee(&["hook", "claude"]).env("HOME", home).env("BURGEE_AUTOSTART", "1"),
            prompt("a"),
        );
    }
}

#[test]
fn fifty_megabytes_count_as_an_event_under_a_small_memory_cap() {
    let sandbox = Sandbox::new();
    let payload = json!({
        "tool_input": {"file_path": "/src/big.txt", "content": "x\\\"y".repeat(10 << 20)},
        "tool_name": "Write", "session_id": "a", "hook_event_name": "PreToolUse",
    });
    let capped = format!("[ \"$(uname)\" = Darwin ] || ulimit -d 30000; exec '{BURGEE}' hook claude");
    assert_silent(sandbox.program("sh").args(["-c", &capped]), payload.to_string());
    assert!(spooled(&sandbox)[0].metadata().unwrap().len() < 1000);
    assert_eq!(sandbox.row("a")["activity"], "writing big.txt");
}

#[test]
fn it_does_not_wait_for_the_end_of_input() {
    let sandbox = Sandbox::new();
    let mut hook = Running::start(sandbox.burgee(&["hook", "claude"]).stdin(Stdio::piped()));
    hook.0.stdin.as_mut().unwrap().write_all(prompt("a").as_bytes()).unwrap();
    wait_until("the hook exits", || hook.0.try_wait().unwrap().is_some());
    assert_eq!(sandbox.row("a")["state"], "working");
}

#[test]
fn two_hundred_at_once_lose_nothing() {
    for with_watcher in [false, true] {
        let sandbox = Sandbox::unwatched();
        let _watcher = with_watcher.then(|| sandbox.watch());
        let start = |_| Running::start(sandbox.burgee(&["hook", "claude"]).stdin(Stdio::piped()));
        let mut hooks: Vec<_> = (0..200).map(start).collect();
        for (number, hook) in hooks.iter_mut().enumerate() {
            let subagent = json!({"session_id": "s0", "hook_event_name": "SubagentStart", "agent_id": number.to_string()});
            let payload = if number < 100 { prompt(&format!("s{number}")) } else { subagent.to_string() };
            hook.0.stdin.take().unwrap().write_all(payload.as_bytes()).unwrap();
        }
        assert!(hooks.iter_mut().all(|hook| hook.0.wait().unwrap().success()));
        assert_eq!(sandbox.view()["counts"]["working"], 100);
        assert_eq!(sandbox.row("s0")["subagents"], 100);
    }
}

#[test]
fn records_are_private_and_hold_no_other_variables() {
    let sandbox = Sandbox::new();
    sandbox
        .claude("a", "shop")
        .with("ANTHROPIC_API_KEY", "plain-words")
        .with("TERM_PROGRAM", "WezTerm")
        .prompt("hi");
    let mode = |path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    let record = spooled(&sandbox)[0].path();
    assert_eq!((mode(sandbox.state("")), mode(record.clone())), (0o700, 0o600));
    let text = fs::read_to_string(record).unwrap();
    assert!(text.contains("WezTerm") && !text.contains("plain-words"), "{text}");
}

#[test]
fn the_spool_stays_bounded_and_keeps_the_newest() {
    let sandbox = Sandbox::new();
    for number in 0..3000 {
        sandbox.write(&format!(".local/state/burgee/spool/{number:016}-1-0.json"), "{}");
    }
    let agent = sandbox.claude("a", "shop");
    // Only one hook in 32 checks the limit.
    assert!((0..2000).any(|_| (agent.prompt("hi"), spooled(&sandbox).len() <= 1000).1));
    assert_eq!(agent.row()["state"], "working");
}

#[test]
fn input_that_is_not_understood_is_logged_without_its_text_and_doctor_counts_it() {
    let sandbox = Sandbox::new();
    let agent = sandbox.claude("a", "shop");
    agent.hook("Notification", json!({"notification_type": "auth_success"}));
    assert!(!sandbox.state("burgee.log").exists());
    agent.hook("Teleported", json!({"prompt": "private words"}));
    for input in ["private words", r#"{"hook_event_name": "Stop", "sessionId": "private words"}"#] {
        feed(&mut agent.burgee(&["hook", "claude"]), input);
    }
    let log = sandbox.read(".local/state/burgee/burgee.log");
    assert!(log.contains("unknown event Teleported") && !log.contains("private"), "{log}");
    let report = String::from_utf8(sandbox.burgee(&["doctor"]).output().unwrap().stdout).unwrap();
    assert!(report.contains("input not understood: 3 in the last day"), "{report}");
}
