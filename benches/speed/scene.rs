//! A busy machine: live sessions in dirty repositories and tmux panes, with a watcher.

use std::fs;
use std::io::Write;

use serde_json::{Value, json};

use crate::harness::{Agent, Sandbox, Tmux, now_millis, wait_for};

const REPOSITORIES: usize = 5;
const FILES_EACH: usize = 280;
const PANES: usize = 20;

/// In every ten, one asks for permission, three work and the rest are done.
pub fn sessions<'a>(sandbox: &'a Sandbox, tmux: &Tmux, count: usize) -> Vec<Agent<'a>> {
    (0..REPOSITORIES).for_each(|number| repository(sandbox, &format!("src/project{number}")));
    (1..PANES).for_each(|_| _ = tmux.run(&["new-window", "-d", "cat"]));
    let session = |number: usize| {
        let id = format!("{number:08x}-0000-4000-8000-000000000000");
        let agent = sandbox.claude(&id, &format!("project{}", number % REPOSITORIES));
        let agent = agent.in_pane(tmux, &format!("%{}", number % PANES)).with("BURGEE_AUTOSTART", "1");
        agent.prompt(&format!("Rewrite the fixture for case {number}")).log(reply());
        match number % 10 {
            1 => agent.ask_to_run("cargo test --workspace").register("waiting", json!({})),
            0 | 2 | 3 => agent.register("busy", json!({})),
            _ => agent
                .hook("Stop", json!({"last_assistant_message": "A sentence of the reply. ".repeat(80)}))
                .register("idle", json!({})),
        };
        agent.statusline(status(0));
        agent
    };
    let agents: Vec<_> = (0..count).map(session).collect();
    let has_git = |view: &Value| {
        view["sessions"].as_array().unwrap().iter().filter(|row| row["git"].is_object()).count()
    };
    wait_for("the watcher has read git", || has_git(&sandbox.view()), |read| *read == count);
    agents
}

fn repository(sandbox: &Sandbox, folder: &str) {
    (0..FILES_EACH)
        .for_each(|number| _ = sandbox.write(&format!("{folder}/file{number}.rs"), "fn main() {}\n"));
    let script = "git init -qb main && git add . && git -c user.name=A -c user.email=a@example.com commit -qm one && echo >>file0.rs";
    assert!(
        sandbox
            .program("sh")
            .args(["-c", script])
            .current_dir(sandbox.path(folder))
            .status()
            .unwrap()
            .success()
    );
}

pub fn reply() -> Value {
    let usage = json!({"input_tokens": 6, "cache_read_input_tokens": 84_000, "cache_creation_input_tokens": 200, "output_tokens": 165});
    let content = json!([{"type": "text", "text": "word ".repeat(400)}]);
    json!({"type": "assistant", "message": {"id": "m", "role": "assistant", "model": "claude-opus-5-6", "content": content, "usage": usage}})
}

pub fn grow_transcript(agent: &Agent, bytes: usize) {
    let line = format!("{}\n", reply());
    let mut file = fs::OpenOptions::new().append(true).open(agent.transcript()).unwrap();
    let missing = bytes.saturating_sub(file.metadata().unwrap().len() as usize);
    (0..missing / line.len()).for_each(|_| file.write_all(line.as_bytes()).unwrap());
    file.sync_all().unwrap();
}

/// The status line's input after this many replies.
pub fn status(replies: usize) -> Value {
    let resets = now_millis() / 3_600_000 * 3600;
    json!({
        "model": {"id": "claude-opus-5-6", "display_name": "Opus 5.6"}, "version": "2.1.358", "output_style": {"name": "default"},
        "cost": {"total_cost_usd": 3.42 + replies as f64 / 100.0, "total_duration_ms": 60_000, "total_api_duration_ms": 9000 + replies,
            "total_lines_added": 120, "total_lines_removed": 14},
        "context_window": {"total_input_tokens": 84_206, "total_output_tokens": 165, "context_window_size": 200_000,
            "used_percentage": 42, "remaining_percentage": 58, "current_usage": reply()["message"]["usage"]},
        "rate_limits": {"five_hour": {"used_percentage": 31, "resets_at": resets + 10_800},
            "seven_day": {"used_percentage": 12, "resets_at": resets + 360_000}},
        "exceeds_200k_tokens": false,
    })
}

pub fn tool_result(agent: &Agent, bytes: usize) -> String {
    let line = "let name = \"value\"; // a line of a file\n";
    let response = json!({"stdout": line.repeat(bytes.saturating_sub(400) / (line.len() + 3)), "stderr": ""});
    let event = json!({"hook_event_name": "PostToolUse", "tool_name": "Bash", "tool_use_id": "toolu_1",
        "tool_input": {"command": "cargo test"}, "tool_response": response});
    agent.payload(event).to_string()
}
