//! Which alerts the watcher raises. The finer points of timing are tested on a virtual clock, beside the code.

use super::*;
use crate::harness::now_millis;

#[test]
fn one_alert_when_it_needs_you_and_one_when_it_finishes() {
    let home = listening("");
    let _watcher = watching(&home);
    let agent = blocked(&home, "a");
    is_told(&home, &["a permission"]);
    agent.hook("Notification", json!({"notification_type": "permission_prompt"}));
    agent
        .finish_running("cargo test")
        .stop()
        .hook("Notification", json!({"notification_type": "idle_prompt"}));
    is_told(&home, &["a permission", "a done"]);

    let [asked, done] = &alerts(&home)[..] else { panic!() };
    let words = |alert: &Value| json!([alert["title"], alert["body"], alert["sound"]]);
    assert_eq!(words(asked), json!(["shop needs permission", "$ cargo test\nFix the login", "rise"]));
    assert_eq!(words(done), json!(["shop is done", "Fix the login", "settle"]));
    assert_eq!((&asked["schema"], &asked["session"]["project"]), (&json!(1), &json!("shop")));
    assert_eq!(drain(&home).len(), 2);
}

#[test]
fn none_for_sessions_found_at_start_up_or_twice_after_a_restart() {
    let home = listening("");
    let _found = blocked(&home, "found");
    let mut watcher = watching(&home);
    let _new = blocked(&home, "new");
    assert_eq!(drain(&home), ["new permission"]);
    watcher.kill();
    let _watcher = watching(&home);
    assert_eq!(drain(&home), [""; 0]);
}

#[test]
fn none_for_subagents_loops_or_unattended_runs() {
    let home = listening("");
    let _watcher = watching(&home);
    let [mid_turn, background, looping] = ["a", "b", "c"].map(|id| home.claude(id, "shop"));
    let subagent = json!({"agent_id": "x", "agent_type": "Explore"});
    mid_turn.prompt("go").hook("SubagentStop", subagent.clone()).hook("Stop", subagent);
    let tasks = json!({"background_tasks": [{"id": "x", "type": "subagent", "status": "running"}]});
    background
        .prompt("go")
        .hook("Stop", tasks)
        .hook("Notification", json!({"notification_type": "idle_prompt"}));
    let cron = json!({"id": "x", "schedule": "*/5 * * * *", "recurring": true, "prompt": "check"});
    // The turn that sets a loop up is the user's own, and is told. Its ticks are not.
    looping.prompt("/loop 5m check").hook("Stop", json!({"session_crons": [cron]}));
    is_told(&home, &["c done"]);
    home.write("alerts.jsonl", "");
    looping.prompt("check").hook("Stop", json!({"session_crons": [cron]})).becomes("done");
    let printing = home.claude("d", "shop").with("CLAUDE_CODE_ENTRYPOINT", "sdk-cli");
    let printing = printing.with("CLAUDE_CODE_SESSION_ATTENDED", 0);
    printing.prompt("go").stop().becomes("idle");
    assert_eq!(drain(&home), [""; 0]);
}

#[test]
fn sessions_that_block_together_make_one_sound() {
    let home = listening("");
    let watcher = watching(&home);
    let pid = rustix::process::Pid::from_child(&watcher.0);
    // Held still, so that they are one burst however slowly the hooks run.
    rustix::process::kill_process(pid, rustix::process::Signal::STOP).unwrap();
    let finished = home.claude("a", "shop");
    finished.prompt("go").stop();
    let _agents = ["b", "c", "d"].map(|id| blocked(&home, id));
    rustix::process::kill_process(pid, rustix::process::Signal::CONT).unwrap();
    is_told(&home, &["b permission", "c permission", "d permission", "a done"]);
    let sounds: Vec<_> = alerts(&home).iter().map(|alert| alert["sound"].clone()).collect();
    assert_eq!(json!(sounds), json!(["rise", null, null, null]));
    assert_eq!(first_call(&home, "afplay"), [home.state("chimes/rise.wav").to_str().unwrap()]);
    assert_eq!(calls(&home, "afplay").len(), 1);
}

#[test]
fn reminders_come_until_the_wait_is_snoozed_and_the_next_wait_is_news() {
    let home = listening("");
    let _watcher = watching(&home);
    let agent = blocked(&home, "abc");
    is_told(&home, &["abc permission"]);
    assert_eq!(home.run(&["alerts", "remind", "permission", "1s"]), "permission  1s\n");
    wait_for("two reminders come", || told(&home), |told| told.len() >= 3);
    assert_eq!(told(&home)[1..3], ["abc permission again"; 2]);
    assert_eq!(alerts(&home)[1]["title"], "shop still needs permission");

    home.run(&["alerts", "snooze", "ab"]);
    assert_eq!(agent.row()["snoozed"], true);
    drain(&home);
    assert_eq!(drain(&home), [""; 0]);
    agent.finish_running("cargo test").ask_to_run("ls");
    assert_eq!(agent.row()["snoozed"], false);
    assert_eq!(drain(&home)[0], "abc permission");
}

#[test]
fn a_mute_outlasts_the_state_and_a_timed_snooze_ends_by_itself() {
    let home = listening("remind.permission = '1s'");
    let _watcher = watching(&home);
    let agent = home.claude("a", "shop");
    agent.prompt("go");
    home.run(&["alerts", "mute", "a"]);
    agent.ask_to_run("ls");
    assert_eq!(drain(&home), [""; 0]);

    home.run(&["alerts", "snooze", "--for", "2s"]);
    let until = home.view()["alerts"]["snoozed_until"].as_i64().unwrap_or_default();
    home.run(&["alerts", "unmute", "a"]);
    let first = wait_for("the snooze ends", || alerts(&home), |alerts| !alerts.is_empty()).remove(0);
    assert!(first["reminder"] == true && first["at"].as_i64().unwrap() >= until, "{first}");
}

#[test]
fn a_limit_is_announced_once_despite_a_stray_figure_and_again_when_it_is_back() {
    let home = listening("");
    let _watcher = watching(&home);
    let agent = home.claude("a", "shop");
    let reply = |name: &str, percent: u32, resets_at: i64| {
        let cost = json!({"total_api_duration_ms": now_millis()});
        let limits = json!({name: {"used_percentage": percent, "resets_at": resets_at}});
        agent.prompt("go").statusline(json!({"rate_limits": limits, "cost": cost}));
    };
    let next_week = now_millis() / 1000 + 500_000;
    for percent in [91, 0, 91, 92] {
        reply("seven_day", percent, next_week);
    }
    is_told(&home, &["7d limit"]);
    assert_eq!(alerts(&home)[0]["title"], "Claude: 91% of the 7d limit is used");
    reply("five_hour", 100, now_millis() / 1000 + 8);
    is_told(&home, &["7d limit", "5h limit", "5h available"]);
    assert_eq!(alerts(&home)[2]["title"], "Claude: the 5h limit is available again");
}

#[test]
fn the_text_is_a_template() {
    let home = listening("");
    let template = "\u{feff}{{alert.kind}}!\r\n\r\n{{#each sessions}}<{{project}}> & {{detail}}{{/each}}\r\n";
    home.write(".config/burgee/templates/alert.hbs", template);
    let _watcher = watching(&home);
    let _agent = blocked(&home, "a");
    assert_eq!(first_call(&home, "osascript")[7..], ["permission!", "<shop> & cargo test"]);
}

#[test]
fn stored_files_of_format_one_open_whole() {
    let home = listening("remind.permission = '1h'");
    let agents = ["muted", "told"].map(|id| blocked(&home, id));
    home.write(".local/state/burgee/alerts.json", include_str!("../../fixtures/v1/alerts.json"));
    home.write(".local/state/burgee/told.json", include_str!("../../fixtures/v1/told.json"));
    let row = agents[0].row();
    assert_eq!(
        json!([row["muted"], row["snoozed_until"], row["sound"]]),
        json!([true, 4102444800_i64, "settle"])
    );
    home.run(&["alerts", "mute"]);
    home.run(&["alerts", "unmute"]);
    let parse = |text: &str| serde_json::from_str::<Value>(text).unwrap();
    let rewritten = home.read(".local/state/burgee/alerts.json");
    assert_eq!(parse(&rewritten), parse(include_str!("../../fixtures/v1/alerts.json")));

    let _watcher = watching(&home);
    assert_eq!(drain(&home), ["told permission again"], "its last alert was long ago");
    assert!(home.read(".local/state/burgee/told.json").contains(r#""reached":"spent""#));
}
