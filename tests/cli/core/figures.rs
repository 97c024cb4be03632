//! A row's context, model and title, whichever source spoke last.

use serde_json::{Value, json};

use super::typed;
use crate::harness::{Agent, Sandbox, now_millis};

fn replied(usage: Value) -> Value {
    // Times are kept in milliseconds, and this must be later than the status line's.
    std::thread::sleep(std::time::Duration::from_millis(2));
    json!({"type": "assistant", "message": {"model": "claude-opus-5-6", "content": [], "usage": usage}})
}

fn logged(agent: &Agent, tokens: u64) -> Value {
    agent.log(replied(json!({"input_tokens": tokens}))).row()["context_percent"].clone()
}

fn stated(agent: &Agent, window: u64, tokens: Option<u64>, percent: Option<u64>) -> Value {
    let usage = tokens.map(|tokens| json!({"input_tokens": tokens}));
    let context = json!({"context_window_size": window, "current_usage": usage, "used_percentage": percent});
    agent.statusline(json!({"context_window": context}));
    agent.row()["context_percent"].clone()
}

#[test]
fn context_stays_on_claude_codes_own_scale() {
    let sandbox = Sandbox::new();
    let agent = sandbox.claude("a", "shop");
    let stated = |tokens, percent| stated(agent.prompt("go"), 1_000_000, tokens, percent);
    assert_eq!([stated(None, None), logged(&agent, 100_000)], [Value::Null, Value::Null]);
    assert_eq!([stated(Some(100_000), Some(25)), logged(&agent, 100_000)], [25, 25]);
    assert_eq!([logged(&agent, 300_000), logged(&agent, 40_000)], [75, 10]);
    assert_eq!(stated(Some(40_000), Some(4)), 10, "just resumed");
    assert_eq!(
        [stated(Some(120_000), Some(12)), logged(&agent, 500_000)],
        [12, 50],
        "the setting has changed"
    );
}

#[test]
fn context_is_of_the_whole_window_when_the_status_line_stays_silent() {
    let sandbox = Sandbox::new();
    let agent = sandbox.claude("a", "shop");
    stated(agent.prompt("go"), 262_144, None, None);
    logged(&agent, 100_000);
    assert_eq!(logged(&agent, 210_000), 80);
}

#[test]
fn a_reply_that_consulted_the_advisor_counts_its_last_request() {
    let sandbox = Sandbox::new();
    let agent = sandbox.claude("a", "shop");
    agent.hook("UserPromptSubmit", json!({"context_window": {"context_window_size": 200_000}}));
    let step = |kind, tokens| json!({"type": kind, "input_tokens": 0, "cache_read_input_tokens": tokens});
    let advised = step("advisor_message", 190_000);
    for (steps, tokens) in [
        (json!([step("message", 118_000), advised, step("message", 120_000)]), 120_000),
        (json!([step("message", 110_000), advised]), 110_000),
        (json!([]), 150_000),
    ] {
        let row = agent.log(replied(json!({"cache_read_input_tokens": 150_000, "iterations": steps}))).row();
        assert_eq!([&row["context_tokens"], &row["context_percent"]], [tokens, tokens / 2000]);
    }
}

#[test]
fn codexs_context_does_not_fall_when_it_passes_its_window() {
    let sandbox = Sandbox::new();
    let agent = sandbox.agent("codex", "a", "shop");
    agent.prompt("go");
    let percent = [190_000, 250_000, 260_000, 400_000].map(|tokens| {
        let info = json!({"last_token_usage": {"total_tokens": tokens}, "model_context_window": 258_400});
        agent.log(json!({"type": "event_msg", "payload": {"type": "token_count", "info": info}}));
        agent.row()["context_percent"].clone()
    });
    assert_eq!(percent, [74, 97, 100, 100]);
}

#[test]
fn a_providers_id_never_replaces_a_models_name() {
    let sandbox = Sandbox::new();
    let profile = "arn:aws:bedrock:us-east-1:111122223333:application-inference-profile/abc";
    for (session, id, alone) in [
        ("bedrock", "us.anthropic.claude-sonnet-4-5-20250929-v1:0", json!("Sonnet 4.5")),
        ("vertex", "claude-sonnet-4-5@20250929", json!("Sonnet 4.5")),
        ("profile", profile, Value::Null),
        ("gateway", "team-default", json!("team-default")),
    ] {
        let agent = sandbox.claude(session, "shop");
        let hook = || agent.hook("UserPromptSubmit", json!({"model": id}));
        assert_eq!(hook().row()["model"], alone);
        agent.statusline(json!({"model": {"id": id, "display_name": "Sonnet 4.5"}}));
        hook().log(json!({"type": "assistant", "message": {"model": id}}));
        assert_eq!(agent.row()["model"], "Sonnet 4.5", "{id}");
    }
}

#[test]
fn an_editors_additions_are_not_a_title() {
    let sandbox = Sandbox::new();
    let (opened, selected) = (
        "<ide_opened_file>The file a.rs is open.</ide_opened_file>",
        "<ide_selection>lines 1 to 2:\n<b>x</b></ide_selection>",
    );
    let agent = sandbox.claude("a", "shop");
    for (prompt, title) in [
        (format!("{opened}\n{selected}\nrename it"), "rename it"),
        (opened.into(), "rename it"),
        (format!("explain this\n{selected}"), "explain this"),
        ("<system-reminder>x</system-reminder> go on".into(), "go on"),
        ("<b>x</b> breaks <ide_selection> tags".into(), "<b>x</b> breaks <ide_selection> tags"),
    ] {
        assert_eq!(agent.prompt(&prompt).row()["title"], title);
    }

    let unhooked = sandbox.claude("b", "shop");
    let mut line = typed("");
    line["message"]["content"] =
        [selected, opened, "rename it"].map(|text| json!({"type": "text", "text": text})).into();
    unhooked.log(line).log(json!({"type": "last-prompt", "lastPrompt": "<ide_selection>lines 1 to…"}));
    unhooked.register("busy", json!({})).row();
    assert_eq!(unhooked.row()["title"], "rename it");

    let prompt =
        "# Context from my IDE setup:\n\n## Active file: a.rs\n\n## My request for Codex:\nrename it\n";
    assert_eq!(sandbox.agent("codex", "c", "shop").prompt(prompt).row()["title"], "rename it");
}

#[test]
fn clear_drops_the_old_title() {
    for source in ["auto", "user"] {
        let sandbox = Sandbox::new();
        let mut agent = sandbox.claude("old", "shop");
        let mut entry = json!({"name": "Fix the login", "nameSource": source, "nameSince": now_millis() - 1});
        assert_eq!(agent.prompt("go").register("idle", entry.clone()).row()["title"], "Fix the login");
        (agent.id, entry["sessionSince"]) = ("new".into(), now_millis().into());
        agent.register("idle", entry.clone()).hook("SessionStart", json!({"source": "clear"}));
        assert_eq!(agent.prompt("hi").row()["title"], "hi");
        (entry["name"], entry["nameSince"]) = ("Say hello".into(), now_millis().into());
        assert_eq!(agent.register("idle", entry).row()["title"], "Say hello");
    }
}

#[test]
fn a_reported_row_stays_in_its_project_until_it_is_moved_or_starts_again() {
    let sandbox = Sandbox::new();
    let report = |from: &str, args: &[&str]| {
        let folder = sandbox.write(&format!("{from}/file"), "").with_file_name("");
        assert!(
            sandbox.burgee(&["report", "job"]).args(args).current_dir(folder).status().unwrap().success()
        );
        sandbox.row("job")["project"].clone()
    };
    assert_eq!([report("shop", &["working"]), report("site", &["done"])], ["shop", "shop"]);
    assert_eq!(report("shop", &["working", "--cwd", "~/site"]), "site");
    report("shop", &["ended"]);
    assert_eq!(report("api", &["working"]), "api");
}
