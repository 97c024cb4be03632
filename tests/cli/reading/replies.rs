use super::*;

fn logged(text: &str) -> Value {
    json!({"type": "assistant", "message": {"stop_reason": "end_turn", "content": [{"type": "text", "text": text}]}})
}

#[test]
fn the_reply_reaches_every_output_until_the_next_prompt() {
    let home = Sandbox::new();
    let agent = home.claude("a", "shop");
    let row = finish(&agent, "Add coupons", REPLY);
    assert_eq!(row["reply"], format!("I added coupons to cart.go. {QUESTION}"));
    assert_eq!(row["reply_lines"], json!(["I added coupons to cart.go.", "", QUESTION]));
    for output in ["status", "swiftbar", "widget", "waybar", "alert", "tmux-menu"] {
        assert!(home.run(&["render", output]).contains(QUESTION), "{output}");
    }
    assert_eq!(agent.prompt("yes").becomes("working")["reply"], Value::Null);
}

#[test]
fn each_agent_gives_its_reply() {
    let home = Sandbox::new();
    assert_eq!(finish(&home.agent("codex", "a", "shop"), "hi", REPLY)["reply_end"], QUESTION);
    let gemini = home.agent("gemini", "b", "shop");
    gemini.hook("BeforeAgent", json!({"prompt": "hi"})).hook("AfterAgent", json!({"prompt_response": REPLY}));
    assert_eq!(gemini.row()["reply_end"], QUESTION);
    let unhooked = home.claude("c", "shop");
    assert_eq!(unhooked.register("idle", json!({})).log(logged(REPLY)).row()["reply_end"], QUESTION);
}

#[test]
fn a_late_transcript_line_does_not_bring_back_the_last_turns_reply() {
    let home = Sandbox::new();
    let agent = home.claude("a", "shop");
    let mut late = logged("Old.");
    late["timestamp"] = (jiff::Timestamp::now() - jiff::SignedDuration::from_secs(1)).to_string().into();
    agent.prompt("next").becomes("working");
    assert_eq!(agent.log(late).hook("Interrupt", json!({})).becomes("idle")["reply"], Value::Null);
}

#[test]
fn with_replies_off_or_a_mistake_in_the_config_none_is_written() {
    for config in ["[privacy]\nreplies = false", "[privacy]\nreplys = false", "[privacy"] {
        let home = Sandbox::unwatched();
        let (earlier, agent) = (home.claude("a", "shop"), home.claude("b", "shop"));
        finish(&earlier, "one", "Said earlier.");
        assert_ne!(home.files_with("Said earlier"), "");
        home.config(config);
        agent.prompt("two").log(logged(REPLY)).hook("Stop", json!({"last_assistant_message": REPLY}));
        assert_eq!(home.files_with("tests FAIL"), "", "in the spool, with {config}");
        assert_eq!(agent.becomes("done")["reply"], Value::Null);
        assert_eq!(home.files_with("tests FAIL"), "", "{config}");
        assert_eq!(home.files_with("Said earlier").is_empty(), config.contains("replies"), "{config}");
    }
}

#[test]
fn a_running_watcher_forgets_replies_when_they_are_turned_off() {
    let home = Sandbox::unwatched();
    let _watcher = home.watch();
    let agent = home.claude("a", "shop");
    finish(&agent, "one", REPLY);
    wait_until("the feed has it", || home.files_with(QUESTION).contains("feed.json"));
    home.config("[privacy]\nreplies = false");
    wait_for("no file has it", || home.files_with(QUESTION), String::is_empty);
}

#[test]
fn a_question_shows_its_options_and_a_private_feed_shows_neither() {
    let home = Sandbox::new();
    let (done, asking) = (home.claude("a", "shop"), home.claude("b", "api"));
    finish(&done, "one", REPLY);
    let options = json!([{"label": "Postgres", "description": "d"}, {"label": "SQLite"}]);
    let input = json!({"questions": [{"question": "Which database?", "options": options}]});
    asking.hook("PermissionRequest", json!({"tool_name": "AskUserQuestion", "tool_input": input}));
    assert_eq!(asking.becomes("question")["options"], json!(["Postgres", "SQLite"]));
    for output in ["status", "swiftbar", "widget", "alert", "status-show"] {
        assert!(home.run(&["render", output]).contains("SQLite"), "{output}");
    }
    let running = home.claude("c", "docs");
    running.ask_to_run("make secret-plans");
    home.config("[widget]\nprivate = true");
    home.write(".config/burgee/templates/widget.hbs", "{{json sessions}}");
    let feed = home.run(&["render", "widget"]);
    assert!(["tests FAIL", "SQLite", "secret-plans"].iter().all(|text| !feed.contains(text)), "{feed}");
}

#[test]
fn a_failed_report_shows_its_message() {
    let home = Sandbox::new();
    home.run(&["report", "d2", "error", "--message", "3 of 212 failed"]);
    for output in ["status", "tmux-menu", "waybar", "widget"] {
        assert!(home.run(&["render", output]).contains("3 of 212 failed"), "{output}");
    }
    assert!(home.claude("a", "shop").statusline(json!({})).contains("3 of 212 failed"));
}
