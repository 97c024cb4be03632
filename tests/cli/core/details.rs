//! What a row says besides its state.

use serde_json::{Value, json};

use super::{tool_use, turn_ended, typed};
use crate::harness::{Agent, Sandbox, now_millis};

fn used(agent: &Agent, tool: &str, input: Value, response: Value) -> Value {
    agent
        .hook("PostToolUse", json!({"tool_name": tool, "tool_input": input, "tool_response": response}))
        .row()
}

#[test]
fn the_title_is_the_users_else_the_generated_one_else_the_last_prompt() {
    let sandbox = Sandbox::new();
    let agent = sandbox.claude("a", "shop");
    assert_eq!(agent.prompt("first").prompt("\n Fix\tthe \x1b[31mtest\n").row()["title"], "Fix the test");
    assert_eq!(agent.prompt("<task-notification>\n<task-id>b</task-id>").row()["title"], "Fix the test");
    assert_eq!(
        agent.log(json!({"type": "ai-title", "aiTitle": "Generated"})).prompt("more").row()["title"],
        "Generated"
    );
    agent.log(json!({"type": "custom-title", "customTitle": "Mine"}));
    assert_eq!(agent.log(json!({"type": "ai-title", "aiTitle": "Later"})).row()["title"], "Mine");
}

#[test]
fn project_and_branch_come_from_gits_files() {
    let sandbox = Sandbox::new();
    sandbox.write("src/shop/.git/HEAD", "ref: refs/heads/fix/login\n");
    sandbox.write("src/shop/.git/worktrees/spike/HEAD", "0123456789abcdef\n");
    sandbox.write(
        "trees/spike/.git",
        format!("gitdir: {}\r\n", sandbox.path("src/shop/.git/worktrees/spike").display()),
    );
    sandbox.write("notes/todo", "");
    let agent = sandbox.claude("a", "shop");
    let at = |folder: &str| {
        let row = agent.hook("UserPromptSubmit", json!({"cwd": sandbox.path(folder)})).row();
        json!([row["project"], row["branch"]])
    };
    assert_eq!(at("src/shop/lib/deep"), json!(["shop", "fix/login"]));
    assert_eq!(at("trees/spike"), json!(["shop", "0123456"]));
    assert_eq!(at("notes"), json!(["notes", null]));
}

#[test]
fn each_kind_of_call_is_said_in_a_few_words() {
    let sandbox = Sandbox::new();
    let agent = sandbox.claude("a", "shop");
    for (tool, input, activity) in [
        ("Edit", json!({"file_path": "/src/shop/auth.rs"}), "editing auth.rs"),
        ("Bash", json!({"command": "cargo\n  test"}), "$ cargo test"),
        ("Grep", json!({"pattern": "fn main"}), "searching fn main"),
        ("Agent", json!({"description": "Survey"}), "subagent: Survey"),
        ("mcp__demo__deploy", json!({}), "demo: deploy"),
        ("Bash", json!({"command": "x".repeat(40_000)}), "running a command"),
        ("Bash", json!("mistyped"), "running a command"),
    ] {
        let row = agent.hook("PreToolUse", json!({"tool_name": tool, "tool_input": input})).row();
        assert_eq!(row["activity"], activity);
    }
}

#[test]
fn hosts_are_named_and_a_multiplexer_comes_first() {
    let sandbox = Sandbox::new();
    for (number, (variables, host)) in [
        (&[("TERM_PROGRAM", "iTerm.app")][..], "iTerm"),
        (&[("TERM_PROGRAM", "iTerm.app"), ("TMUX", "/nowhere,1,0"), ("TMUX_PANE", "%1")], "tmux"),
        (&[("TERM_PROGRAM", "vscode"), ("__CFBundleIdentifier", "com.todesktop.230313mzl4w4u92")], "Cursor"),
        (&[("CLAUDE_CODE_ENTRYPOINT", "claude-vscode"), ("TERM_PROGRAM", "ghostty")], "VS Code"),
        (&[("CLAUDE_CODE_ENTRYPOINT", "sdk-ts"), ("TMUX", "/nowhere,1,0"), ("TMUX_PANE", "%1")], "SDK"),
    ]
    .into_iter()
    .enumerate()
    {
        let agent = sandbox.claude(&format!("s{number}"), "shop");
        let agent = variables.iter().fold(agent, |agent, (name, value)| agent.with(name, value));
        assert_eq!(agent.prompt("go").row()["host"], host);
    }
}

#[test]
fn the_status_line_brings_model_cost_and_lines() {
    let sandbox = Sandbox::new();
    let agent = sandbox.claude("a", "shop");
    let cost = json!({"total_cost_usd": 1.25, "total_lines_added": 12, "total_lines_removed": 3});
    agent.statusline(json!({"model": {"id": "x", "display_name": "Opus 5.6"}, "cost": cost}));
    let row = agent.row();
    let shown =
        json!([row["state"], row["model"], row["cost_usd"], row["lines_added"], row["lines_removed"]]);
    assert_eq!(shown, json!(["idle", "Opus 5.6", 1.25, 12, 3]));
}

#[test]
fn a_task_list_keeps_its_ids_after_a_deletion() {
    let sandbox = Sandbox::new();
    let agent = sandbox.claude("a", "shop");
    let create = |id: &str, subject: &str| {
        used(&agent, "TaskCreate", json!({}), json!({"task": {"id": id, "subject": subject}}))
    };
    let update = |id: &str, status: &str| {
        used(&agent, "TaskUpdate", json!({"taskId": id, "status": status}), json!({}))
    };
    create("1", "One");
    create("2", "Two");
    update("1", "deleted");
    create("3", "Three");
    create("4", "Four");
    update("2", "completed");
    let plan = &update("4", "in_progress")["plan"];
    assert_eq!(json!([plan["done"], plan["total"], plan["current"]]), json!([1, 3, "Four"]));
}

#[test]
fn a_plan_and_a_subagent_show_with_nothing_installed() {
    let sandbox = Sandbox::new();
    let agent = sandbox.claude("a", "shop");
    let todos = json!({"todos": [{"content": "One", "status": "completed"}, {"content": "Two", "status": "pending"}]});
    agent.register("busy", json!({})).log(typed("go")).log(tool_use("t", "TodoWrite", todos));
    let row = agent.log(tool_use("s", "Agent", json!({"description": "Survey"}))).row();
    assert_eq!(json!([row["plan"]["done"], row["plan"]["current"], row["subagents"]]), json!([1, "Two", 1]));
    let result =
        json!({"type": "user", "message": {"content": [{"type": "tool_result", "tool_use_id": "s"}]}});
    assert_eq!(agent.log(result).row()["subagents"], 0);
}

#[test]
fn a_loop_counts_its_cycles_and_ends() {
    let sandbox = Sandbox::new();
    let agent = sandbox.claude("a", "shop");
    let next = now_millis() + 300_000;
    let cron = json!({"schedule": "*/5 * * * *", "recurring": true, "prompt": "check", "next_fire_at": next as f64 + 0.2});
    let stop = json!({"session_crons": [cron]});
    agent.prompt("/loop 5m check").hook("Stop", stop.clone());
    agent
        .log(json!({"type": "system", "subtype": "scheduled_task_fire"}))
        .prompt("check")
        .hook("Stop", stop.clone());
    let row = agent.prompt("something else").hook("Stop", stop).row();
    assert_eq!(row["loop"], json!({"cycle": 2, "every": 300, "next_at": next / 1000}));
    let reminder = json!({"session_crons": [{"schedule": "5 9 1 1 *", "recurring": false}]});
    assert_eq!(agent.hook("Stop", reminder).row()["loop"], json!(null));
}

#[test]
fn a_self_paced_loop_shows_with_nothing_installed() {
    let sandbox = Sandbox::new();
    let agent = sandbox.claude("a", "shop");
    let next = now_millis() + 90_000;
    let result = json!({"type": "user", "message": {"content": [{"type": "tool_result", "tool_use_id": "w"}]},
        "toolUseResult": {"scheduledFor": next, "clampedDelaySeconds": 90}});
    let fire = json!({"type": "system", "subtype": "scheduled_task_fire"});
    agent.register("idle", json!({})).log(typed("go")).log(result.clone()).log(turn_ended());
    agent.log(fire.clone()).log(typed("again")).log(result).log(turn_ended());
    assert_eq!(agent.row()["loop"], json!({"cycle": 2, "every": 90, "next_at": next / 1000}));
    assert_eq!(agent.log(fire).log(typed("again")).log(turn_ended()).row()["loop"], json!(null));
}

#[test]
fn a_rewind_takes_the_reply_with_it() {
    let sandbox = Sandbox::new();
    let agent = sandbox.claude("a", "shop");
    let tokens = |count: u64| json!({"context_window": {"current_usage": {"input_tokens": count}}});
    agent.prompt("go").hook("Stop", json!({"last_assistant_message": "Gone."})).statusline(tokens(900));
    agent.register("waiting", json!({"waitingFor": "dialog open"})).becomes("done");
    agent.register("idle", json!({})).statusline(tokens(900));
    assert_eq!(agent.row()["reply"], "Gone.");
    agent.statusline(tokens(600));
    assert!(agent.becomes("idle")["reply"].is_null());
}

#[test]
fn a_loop_that_is_called_off_loses_its_mark() {
    let sandbox = Sandbox::unwatched();
    let agent = sandbox.claude("a", "shop");
    let crons = json!([{"loop": true, "recurring": false, "prompt": "watch", "next_fire_at": 4e12}]);
    assert_eq!(agent.prompt("watch").hook("Stop", json!({"session_crons": crons})).row()["loop"]["cycle"], 1);
    agent.log(json!({"type": "attachment", "attachment": {"type": "session_cron_carry", "tasks": []}}));
    assert!(agent.row()["loop"].is_null());
}
