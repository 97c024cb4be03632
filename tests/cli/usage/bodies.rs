//! The request, and every shape of successful answer.

use super::*;

fn shown(body: Value) -> Value {
    OptedIn::new(Reply::json(body)).refresh()
}

#[test]
fn the_request_is_truthful_about_who_sends_it() {
    let home = OptedIn::new(five_hours(9.0));
    home.refresh();
    let [request] = &home.server.requests()[..] else { panic!("not one request") };
    let agent = format!("user-agent: burgee/{}", env!("CARGO_PKG_VERSION"));
    for line in ["GET /api/oauth/usage HTTP/1.1", "anthropic-beta: oauth-2025-04-20", &agent] {
        assert!(request.lines().any(|sent| sent == line), "{line} is not in {request}");
    }
    assert_eq!(home.server.tokens(), [TOKEN]);
    assert_eq!(home.sandbox.view()["sessions"], json!([]));
}

#[test]
fn flat_keys() {
    let (soon, later) = (now() + HOUR, now() + 90 * HOUR);
    let account = shown(json!({
        "five_hour": {"utilization": 1.0, "resets_at": date(soon).replace('Z', ".412345+00:00")},
        "seven_day": {"utilization": 44.0, "resets_at": date(later).replace('Z', "+00:00")},
        "seven_day_opus": {"utilization": 7, "resets_at": date(later).replace('Z', ".412Z")},
        "seven_day_sonnet": {"utilization": 0.0, "resets_at": null},
        "seven_day_oauth_apps": null, "seven_day_cowork": {"utilization": 5}, "iguana_necktie": {"utilization": 5},
        "extra_usage": {"is_enabled": false, "monthly_limit": null, "used_credits": 0, "utilization": null},
    }));
    assert_eq!(figures(&account), "5h 1, 7d 44, Opus 7");
    assert_eq!([0, 1, 2].map(|index| account["windows"][index]["resets_at"].clone()), [soon, later, later]);
    assert_eq!((&account["extra"], &account["error"]), (&Value::Null, &Value::Null));
}

#[test]
fn a_products_week_is_shown_and_does_not_stop_all_work() {
    let week = |percent| json!({"utilization": percent, "resets_at": date(now() + HOUR)});
    let account = shown(
        json!({"seven_day_routines": week(100), "seven_day_oauth_apps": week(3), "seven_day_cowork": week(5)}),
    );
    assert_eq!(figures(&account), "Cowork 5, OAuth apps 3, Routines 100");
    assert_eq!(account["exhausted"], false);
}

#[test]
fn a_missing_reset_time_is_taken_from_the_windows_other_spelling() {
    let at = now() + HOUR;
    let account = shown(json!({
        "five_hour": {"utilization": 11, "resets_at": null}, "seven_day_opus": {"utilization": 1, "resets_at": date(at)},
        "limits": [
            {"kind": "session", "percent": 12, "resets_at": date(at)},
            {"kind": "weekly_scoped", "percent": 30, "scope": {"model": {"display_name": "Opus"}}},
        ],
    }));
    assert_eq!(figures(&account), "5h 11, Opus 30");
    assert_eq!([&account["windows"][0]["resets_at"], &account["windows"][1]["resets_at"]], [at, at]);
}

#[test]
fn a_limits_list() {
    let at = date(now() + HOUR);
    let scoped = |name: Value, percent: i64, at: Value| {
        let scope = json!({"model": {"id": null, "display_name": name}, "surface": null});
        json!({"kind": "weekly_scoped", "percent": percent, "resets_at": at, "scope": scope, "is_active": false})
    };
    let account = shown(json!({"five_hour": null, "limits": [
        {"kind": "session", "percent": 9, "resets_at": at, "scope": null, "is_active": false},
        {"kind": "weekly_all", "percent": 44, "resets_at": at, "scope": null, "is_active": false},
        scoped(json!("Fable"), 100, json!(at)),
        scoped(json!("All models"), 44, json!(at)),
        scoped(json!(null), 3, json!(at)),
        scoped(json!("Placeholder"), 0, json!(null)),
        "junk",
    ]}));
    assert_eq!(figures(&account), "5h 9, 7d 44, Fable 100");
    assert_eq!(account["windows"][2]["per_model"], true);
    assert_eq!((&account["level"], &account["exhausted"]), (&json!("high"), &json!(false)));
}

#[test]
fn flat_keys_win_for_the_plan_and_the_list_wins_for_a_model() {
    let at = date(now() + HOUR);
    let account = shown(json!({
        "five_hour": {"utilization": 10, "resets_at": at}, "seven_day": {"utilization": "much"},
        "seven_day_opus": {"utilization": 30, "resets_at": at},
        "limits": [
            {"kind": "session", "percent": 11, "resets_at": at},
            {"kind": "weekly_all", "percent": 21, "resets_at": at},
            {"kind": "weekly_scoped", "percent": 31, "resets_at": at, "scope": {"model": {"display_name": "Opus 5"}}},
        ],
    }));
    assert_eq!(figures(&account), "5h 10, 7d 21, Opus 5 31");
}

#[test]
fn a_window_that_has_not_begun_is_at_zero_but_a_placeholder_is_nothing() {
    let body = json!({
        "five_hour": {"utilization": 0, "resets_at": null},
        "limits": [{"kind": "weekly_all", "percent": 0, "resets_at": null}],
    });
    assert_eq!(figures(&shown(body)), "5h 0");
    assert_eq!(shown(json!({})), Value::Null);
}

#[test]
fn spend_with_no_windows_and_no_cap_is_not_fetched_again() {
    let extra = json!({"is_enabled": true, "monthly_limit": null, "used_credits": 1250.0, "currency": "EUR"});
    let home = OptedIn::new(Reply::json(json!({"five_hour": null, "seven_day": null, "extra_usage": extra})));
    home.refresh();
    let account = home.refresh();
    assert_eq!((figures(&account), home.requests()), (String::new(), 1));
    let extra = &account["extra"];
    assert_eq!(json!([extra["text"], extra["limit"], extra["percent"]]), json!(["12.50 EUR", null, null]));
}

#[test]
fn spend_with_a_cap_in_either_shape() {
    let money = |minor| json!({"amount_minor": minor, "currency": "USD", "exponent": 3});
    for body in [
        json!({"extra_usage": {"is_enabled": true, "monthly_limit": 5000, "used_credits": 3750}}),
        json!({"extra_usage": null, "spend": {"used": money(37_500), "limit": money(50_000)}}),
    ] {
        let extra = &shown(body)["extra"];
        assert_eq!(
            json!([extra["text"], extra["percent"], extra["level"]]),
            json!(["$37.50 of $50.00", 75.0, "warn"])
        );
    }
}

#[test]
fn the_endpoint_and_the_status_line_share_their_windows() {
    let reset = now() + HOUR;
    let window = |percent| json!({"utilization": percent, "resets_at": date(reset + 2)});
    let home = OptedIn::new(Reply::json(json!({"five_hour": window(40), "seven_day_opus": window(5)})));
    let session = home.sandbox.claude("a", "api");
    report(&session, 20.0, reset);
    let account = home.refresh();
    assert_eq!(
        (figures(&account).as_str(), &account["windows"][0]["resets_at"]),
        ("5h 40, Opus 5", &json!(reset))
    );
    report(&session, 45.0, reset);
    assert_eq!(figures(&usage(&home.sandbox)[0]), "5h 45, Opus 5");
}
