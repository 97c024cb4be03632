//! What real agents emitted, against what their screens showed.

use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::harness::Sandbox;

/// Replays an agent's recordings with some sources withheld, and returns the points that came out wrong.
fn wrong_points(agent: &str, withheld: &[&str]) -> Vec<String> {
    let sandbox = Sandbox::new();
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/recordings").join(agent);
    let (mut wrong, mut points) = (Vec::new(), 0);
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let parse =
            |text: &str| text.lines().map(|line| serde_json::from_str(line).unwrap()).collect::<Vec<Value>>();
        let (expected, lines): (Vec<_>, Vec<_>) =
            parse(&fs::read_to_string(&path).unwrap()).into_iter().partition(|line| line["src"] == "expect");
        let evidence = lines.iter().filter(|line| !withheld.iter().any(|source| line["src"] == *source));
        sandbox.write("evidence.jsonl", evidence.map(|line| format!("{line}\n")).collect::<String>());
        let changes = parse(&sandbox.run(&["replay", "--agent", agent, "--json", "evidence.jsonl"]));
        for point in expected.iter().filter(|point| point["unscored"].is_null()) {
            let by_then = |change: &&Value| {
                change["id"] == point["session_id"] && change["t"].as_i64() <= point["t"].as_i64()
            };
            let shown =
                changes.iter().rfind(by_then).map_or("ended".into(), |change| change["state"].clone());
            points += 1;
            if shown != point["state"] && !point["also"].as_array().is_some_and(|also| also.contains(&shown))
            {
                wrong.push(format!("{} {}", path.file_stem().unwrap().display(), point["t"]));
            }
        }
    }
    assert!(points > 0);
    wrong.sort();
    wrong
}

#[test]
fn every_state_is_right_for_every_agent() {
    let folders = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/recordings")).unwrap();
    for folder in folders.map(Result::unwrap).filter(|entry| entry.path().is_dir()) {
        assert_eq!(wrong_points(folder.file_name().to_str().unwrap(), &[]), [""; 0]);
    }
}

#[test]
fn with_nothing_installed_only_compaction_is_missed() {
    assert_eq!(wrong_points("claude", &["hook", "statusline"]), ["compact 11218", "compact-esc 10927"]);
}

#[test]
fn without_the_registry_only_what_nothing_else_reports_is_missed() {
    let silent = [
        "auto-mode-notice 18635",
        "compact-esc 13968",
        "esc-before-output-v2.1.332 12454",
        "subagent-background-permission 21080",
        "workflow 18961",
    ];
    let mut wrong = wrong_points("claude", &["registry"]);
    // `--bare` runs no hooks, so nothing at all is left of it.
    wrong.retain(|point| !point.starts_with("bare "));
    assert_eq!(wrong, silent);
}

#[test]
fn a_bad_line_is_named_and_the_rest_still_plays() {
    let sandbox = Sandbox::new();
    let hook =
        r#"{"t":5,"src":"hook","pid":7,"payload":{"session_id":"a","hook_event_name":"UserPromptSubmit"}}"#;
    let killed = r#"{"t":9,"src":"process","pid":7,"alive":false}"#;
    sandbox.write("r.jsonl", format!("\u{feff}{hook}\r\n\r\nnonsense\r\n{killed}"));
    let output = sandbox.burgee(&["replay", "--agent", "claude", "--json", "r.jsonl"]).output().unwrap();
    let printed =
        "{\"t\":5,\"id\":\"a\",\"state\":\"working\"}\n{\"t\":9,\"id\":\"a\",\"state\":\"ended\"}\n";
    assert_eq!(String::from_utf8_lossy(&output.stdout), printed);
    assert!(String::from_utf8_lossy(&output.stderr).contains("r.jsonl:3"));
    assert!(
        sandbox.fail(&["replay", "--agent", "claude", "missing.jsonl"]).contains("cannot read missing.jsonl")
    );
}
