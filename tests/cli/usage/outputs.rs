//! What each output shows.

use super::*;

/// A full five hours, a middling week, a model and some spend, for an account with an open session.
fn busy() -> OptedIn {
    let window = |percent, after| json!({"utilization": percent, "resets_at": date(now() + after)});
    OptedIn::new(Reply::json(json!({
        "five_hour": window(93, 2 * HOUR + 1830), "seven_day": window(44, 72 * HOUR),
        "seven_day_opus": window(12, 72 * HOUR),
        "extra_usage": {"is_enabled": true, "monthly_limit": 5000, "used_credits": 1250},
    })))
}

#[track_caller]
fn assert_has_line(text: &str, parts: &[&str]) {
    let found = text.lines().any(|line| parts.iter().all(|part| line.contains(part)));
    assert!(found, "no line has {parts:?} in:\n{text}");
}

#[test]
fn the_menu_and_the_command_show_bars_resets_models_spend_and_failures() {
    let home = busy();
    let reset = home.refresh()["windows"][0]["resets_at"].as_i64().unwrap();
    let clock = &date(reset)[11..16];
    home.let_pass(301);
    home.server.answer(Reply::with(500, "", ""));
    home.refresh();
    for command in [&["usage"][..], &["render", "swiftbar"]] {
        let text = home.sandbox.run(command);
        assert_has_line(&text, &["5h", "93%", "resets in 2h", clock]);
        assert_has_line(&text, &["Opus", "12%"]);
        assert_has_line(&text, &["$12.50 of $50.00"]);
        assert_has_line(&text, &["answered 500"]);
    }
    assert_has_line(&home.sandbox.run(&["render", "swiftbar"]), &["Refresh", "usage", "--refresh"]);
    let doctor = home.burgee(&["doctor"]).output().unwrap().stdout;
    assert_has_line(&String::from_utf8_lossy(&doctor), &["usage of default", "answered 500"]);
}

#[test]
fn tmux_shows_only_what_is_high_and_the_status_line_only_what_matters() {
    let home = busy();
    home.refresh();
    let bar = home.sandbox.run(&["render", "tmux"]);
    assert!(bar.contains("5h 93%") && !bar.contains("44%"), "{bar}");
    let line = home.sandbox.claude("a", "api").with("COLUMNS", 200).statusline(json!({}));
    assert!(line.contains("5h 93%") && line.contains("7d 44%") && !line.contains("Opus"), "{line}");
    home.configure("high_percent = 95");
    assert!(!home.sandbox.run(&["render", "tmux"]).contains('%'));
}

#[test]
fn with_no_figures_nothing_is_drawn_as_zero() {
    let sandbox = Sandbox::new();
    assert_has_line(&sandbox.run(&["usage"]), &["No plan limits yet"]);
    let line = sandbox.claude("a", "api").statusline(json!({"rate_limits": {"five_hour": null}}));
    assert!(!(line + &sandbox.run(&["render", "swiftbar"])).contains("0%"));
}

#[test]
fn the_first_format_of_the_stored_file_opens_whole() {
    let home = OptedIn::new(five_hours(1.0));
    let fixture = include_str!("../../fixtures/v1/usage.json");
    let fixture = fixture.replace("/home/dev", home.sandbox.home().to_str().unwrap());
    let fixture = fixture.replace("1800000000000", &now_millis().to_string());
    home.sandbox.write(".local/state/burgee/usage.json", &fixture);
    let account = home.refresh();
    assert_eq!((&account["extra"]["text"], home.requests()), (&json!("$12.50 of $50.00"), 0));
    assert_eq!(figures(&usage(&home.sandbox)[1]), "5h 95");

    // Fetching for another account writes the file back.
    home.log_in(".claude-work", "for-work");
    home.refresh();
    let mut kept: Value = serde_json::from_str(&home.sandbox.read(".local/state/burgee/usage.json")).unwrap();
    let accounts = kept["data"]["endpoint"].as_object_mut().unwrap();
    assert!(accounts.remove(home.sandbox.path(".claude-work").to_str().unwrap()).is_some());
    assert_eq!(kept, serde_json::from_str::<Value>(&fixture).unwrap());
}
