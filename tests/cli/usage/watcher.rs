//! What the watcher does by itself.

use super::*;
use crate::harness::{wait_for, wait_until};

fn feed(sandbox: &Sandbox) -> Value {
    serde_json::from_str(&sandbox.read(".local/state/burgee/widget/feed.json")).unwrap_or_default()
}

#[test]
fn it_asks_only_for_accounts_with_an_open_session_and_not_again_after_a_restart() {
    let home = OptedIn::new(five_hours(42.0));
    home.log_in(".claude-work", "for-work");
    let mut watcher = home.sandbox.watch_with(home.burgee(&["watch"]));
    let work = home
        .sandbox
        .claude("a", "api")
        .with("CLAUDE_CONFIG_DIR", home.sandbox.path(".claude-work").display());
    work.prompt("go");
    wait_for("the feed has it", || feed(&home.sandbox), |feed| figures(&feed["usage"][0]) == "5h 42");
    assert_eq!(home.server.tokens(), ["for-work"]);

    watcher.kill();
    let _watcher = home.sandbox.watch_with(home.burgee(&["watch"]));
    let personal = home.sandbox.claude("b", "api");
    personal.prompt("go");
    wait_for("the feed has both", || feed(&home.sandbox), |feed| figures(&feed["usage"][1]) == "5h 42");
    assert_eq!(home.server.tokens(), ["for-work", TOKEN]);
}

#[test]
fn nothing_is_due_once_the_session_has_ended() {
    let home = OptedIn::new(five_hours(42.0));
    let mut session = home.sandbox.claude("a", "api");
    session.prompt("go");
    home.tick();
    session.process.kill();
    home.let_pass(HOUR);
    home.tick();
    assert_eq!(home.requests(), 1);
}

#[test]
fn it_asks_again_when_the_wait_ends_with_no_event_to_wake_it() {
    let home = OptedIn::new(five_hours(42.0));
    let session = home.sandbox.claude("a", "api");
    session.prompt("go");
    home.refresh();
    home.let_pass(297);
    let _watcher = home.sandbox.watch_with(home.burgee(&["watch"]));
    wait_until("it asks", || home.requests() == 2);
}

#[test]
fn a_hanging_endpoint_does_not_hold_it_up() {
    let home = OptedIn::new(Reply::Hang);
    home.configure("timeout_seconds = 120");
    let _watcher = home.sandbox.watch_with(home.burgee(&["watch"]));
    let session = home.sandbox.claude("a", "api");
    session.prompt("go");
    wait_until("it asks", || home.requests() == 1);
    session.ask_to_run("ls");
    wait_for("the feed follows", || feed(&home.sandbox), |feed| feed["counts"]["permission"] == 1);
    home.sandbox.run(&["watch", "--stop"]);
}

#[test]
fn a_window_leaves_the_feed_at_its_reset() {
    let sandbox = Sandbox::unwatched();
    let _watcher = sandbox.watch();
    let window = |after| json!({"used_percentage": 95, "resets_at": now() + after});
    let session = sandbox.claude("a", "api");
    session.statusline(json!({"rate_limits": {"five_hour": window(3), "seven_day": window(HOUR)}}));
    wait_for("one is left", || feed(&sandbox), |feed| figures(&feed["usage"][0]) == "7d 95");
}
