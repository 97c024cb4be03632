//! Following a transcript, and the context figure that comes from it.

use std::fs;
use std::io::Write;

use serde_json::{Value, json};

use super::{reply, typed};
use crate::harness::{Agent, Sandbox};

fn titled(title: &str) -> Value {
    json!({"type": "ai-title", "aiTitle": title})
}

fn said(input_tokens: u64) -> Value {
    reply(json!({"type": "text", "text": "Hello"}), input_tokens)
}

fn append(agent: &Agent, text: &str) {
    fs::OpenOptions::new().append(true).open(agent.transcript()).unwrap().write_all(text.as_bytes()).unwrap();
}

#[test]
fn it_survives_a_half_line_truncation_a_rewrite_and_a_move() {
    let sandbox = Sandbox::new();
    let mut agent = sandbox.claude("a", "shop");
    assert_eq!(agent.prompt("go").log(titled("One")).row()["title"], "One");
    append(&agent, r#"{"type":"ai-title","aiTi"#);
    assert_eq!(agent.row()["title"], "One");
    append(&agent, "tle\":\"Two\"}\r\nnot json\n\n");
    assert_eq!(agent.row()["title"], "Two");
    fs::write(agent.transcript(), format!("{}\n", titled("Cut"))).unwrap();
    assert_eq!(agent.row()["title"], "Cut");
    fs::write(agent.transcript(), format!("{}\n{}", titled("New"), "{}\n".repeat(200))).unwrap();
    assert_eq!(agent.row()["title"], "New");
    let before = agent.transcript();
    agent.cwd = sandbox.path("src/shop/.claude/worktrees/spike");
    fs::create_dir_all(agent.transcript().parent().unwrap()).unwrap();
    fs::rename(before, agent.transcript()).unwrap();
    assert_eq!(agent.log(titled("Moved")).stop().row()["title"], "Moved");
}

#[test]
fn a_transcript_in_an_unexpected_folder_is_found() {
    let sandbox = Sandbox::new();
    sandbox.write(".claude/projects/-cut-short-1a2b/a.jsonl", format!("{}\n", titled("Found")));
    assert_eq!(sandbox.claude("a", "shop").register("idle", json!({})).row()["title"], "Found");
}

#[test]
fn only_the_end_of_a_huge_file_is_read() {
    let sandbox = Sandbox::new();
    let agent = sandbox.claude("a", "shop");
    agent.log(typed("go")).log(json!({"type": "custom-title", "customTitle": "Too far back"}));
    // Sparse, so it takes no room; reading all of it would outlast the test.
    fs::OpenOptions::new().write(true).open(agent.transcript()).unwrap().set_len(1 << 36).unwrap();
    append(&agent, "\n");
    assert_eq!(agent.log(titled("Recent")).register("idle", json!({})).row()["title"], "Recent");
}

#[test]
fn a_fifo_or_device_as_the_transcript_hangs_nothing() {
    let sandbox = Sandbox::unwatched();
    let _watcher = sandbox.watch();
    assert!(sandbox.program("mkfifo").arg("pipe.jsonl").status().unwrap().success());
    let agent = sandbox.claude("a", "shop");
    for path in [sandbox.path("pipe.jsonl"), "/dev/zero".into(), sandbox.path("src")] {
        let prompt = json!({"prompt": "go", "transcript_path": path});
        assert_eq!(agent.hook("UserPromptSubmit", prompt).row()["state"], "working");
    }
    assert!(sandbox.run(&["watch", "--stop"]).contains("has stopped"));
}

#[test]
fn context_is_the_latest_main_reply_counted_once() {
    let sandbox = Sandbox::new();
    let agent = sandbox.claude("a", "shop");
    let window = json!({"prompt": "go", "context_window": {"context_window_size": 200_000}});
    assert_eq!(agent.hook("UserPromptSubmit", window).row()["context_percent"], json!(null));
    let (mut aside, mut failed) = (said(150_000), said(0));
    aside["isSidechain"] = true.into();
    failed["isApiErrorMessage"] = true.into();
    let row = agent.log(said(48_900)).log(said(48_900)).log(aside).log(failed).row();
    assert_eq!([&row["context_tokens"], &row["context_percent"]], [50_000, 25]);
    assert_eq!(agent.log(said(217_900)).row()["context_percent"], 22, "the window must be the large one");
    let compacted =
        |metadata| json!({"type": "system", "subtype": "compact_boundary", "compactMetadata": metadata});
    assert_eq!(agent.log(compacted(json!({"postTokens": 40_000}))).row()["context_percent"], 4);
    assert_eq!(agent.log(compacted(json!({}))).row()["context_percent"], json!(null));
}

#[test]
fn claudes_own_percentage_wins_and_null_is_unknown() {
    let sandbox = Sandbox::new();
    let agent = sandbox.claude("a", "shop");
    let context = |percent: Value| json!({"context_window": {"context_window_size": 1_000_000, "used_percentage": percent}});
    agent.prompt("go").statusline(context(json!(null)));
    assert_eq!(agent.row()["context_percent"], json!(null));
    agent.log(said(20_886)).statusline(context(json!(5)));
    assert_eq!(agent.row()["context_percent"], 5);
}
