//! Figures with no token and no network: Claude Code's status line and Codex's rollout.

use super::*;

fn shown(sandbox: &Sandbox) -> String {
    figures(&usage(sandbox)[0])
}

/// A recording's payloads that have limits, with their times moved to the present.
fn recorded(name: &str) -> Vec<Value> {
    fn postpone(value: &mut Value, by: i64) {
        for (key, member) in value.as_object_mut().into_iter().flatten() {
            match member.as_i64() {
                Some(time) if key == "resets_at" => *member = json!(time + by),
                _ => postpone(member, by),
            }
        }
    }
    const RECORDED_AT: i64 = 1_798_218_000;
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/recordings").join(name);
    let lines = std::fs::read_to_string(path).unwrap();
    let lines = lines.lines().filter(|line| line.contains("rate_limits"));
    let payload = |line| serde_json::from_str::<Value>(line).unwrap()["payload"].take();
    let mut payloads: Vec<_> = lines.map(payload).collect();
    let by = now() - RECORDED_AT;
    for payload in &mut payloads {
        postpone(payload, by);
        payload.as_object_mut().unwrap().remove("timestamp");
    }
    payloads
}

/// Its last reading says 42% again, but the turn has just been refused for the limit.
#[test]
fn the_subscription_limits_recording() {
    let sandbox = Sandbox::new();
    let session = sandbox.claude("a", "api");
    let step = |input| {
        session.statusline(input);
        shown(&sandbox)
    };
    let steps: Vec<_> = recorded("claude/subscription-limits.jsonl").into_iter().map(step).collect();
    assert_eq!(steps, ["5h 42, 7d 17.3", "5h 100, 7d 17.3", "5h 100, 7d 17.3"]);
}

#[test]
fn the_usage_limit_recording() {
    let sandbox = Sandbox::new();
    let session = sandbox.agent("codex", "a", "api");
    session.prompt("go");
    let step = |line| {
        session.log(line);
        let account = &usage(&sandbox)[0];
        json!([account["agent"], figures(account), account["exhausted"]])
    };
    let steps: Vec<_> = recorded("codex/usage_limit.jsonl").into_iter().map(step).collect();
    assert_eq!(steps, [json!(["codex", "5h 42, 7d 12.5", false]), json!(["codex", "5h 100, 7d 12.5", true])]);
}

fn token_count(at: i64, rate_limits: Value) -> Value {
    json!({"timestamp": date(at), "type": "event_msg", "payload": {"type": "token_count", "rate_limits": rate_limits}})
}

#[test]
fn a_codex_window_is_named_by_its_length_and_a_models_allowance_is_kept_apart() {
    let sandbox = Sandbox::new();
    let window = |minutes, percent| json!({"used_percent": percent, "window_minutes": minutes, "resets_at": now() + HOUR});
    let session = sandbox.agent("codex", "a", "api");
    session.prompt("go").log(token_count(now(), json!({"primary": window(10_080, 30), "secondary": null})));
    session.log(token_count(
        now(),
        json!({"limit_id": "codex_x", "limit_name": "Spark", "primary": window(10_080, 80)}),
    ));
    assert_eq!(shown(&sandbox), "7d 30, Spark 7d 80");
}

#[test]
fn pace_and_age_come_from_the_readings_own_times() {
    let (sandbox, now) = (Sandbox::new(), now());
    let limits = |percent| json!({"primary": {"used_percent": percent, "window_minutes": 300, "resets_at": now + 3 * HOUR}});
    let session = sandbox.agent("codex", "a", "api");
    session.prompt("go").log(token_count(now - 1800, limits(40)));
    let window = &usage(&sandbox)[0]["windows"][0];
    assert_eq!(json!([window["read_at"], window["stale"], window["lasts"]]), json!([now - 1800, true, null]));
    session.log(token_count(now, limits(60)));
    let window = &usage(&sandbox)[0]["windows"][0];
    assert_eq!(
        json!([window["stale"], window["lasts"], window["runs_out_at"]]),
        json!([false, false, now + HOUR])
    );
}

#[test]
fn an_idle_session_never_overrides_a_newer_reading() {
    let (sandbox, reset) = (Sandbox::new(), now() + HOUR);
    let [idle, active, unheard] = ["a", "b", "c"].map(|id| sandbox.claude(id, "api"));
    report(&idle, 20.0, reset);
    report(&active, 60.0, reset);
    for redraw in 0..3 {
        let limits = json!({"five_hour": {"used_percentage": 20, "resets_at": reset}});
        let line = idle.statusline(json!({"rate_limits": limits, "session_name": format!("name {redraw}")}));
        assert!(line.contains("60%") && !line.contains("20%"), "{line}");
        report(&unheard, 10.0, reset);
    }
    assert_eq!(shown(&sandbox), "5h 60");
}

#[test]
fn an_early_reset_is_accepted_once_confirmed_and_a_stray_zero_never() {
    let (sandbox, reset) = (Sandbox::new(), now() + HOUR);
    let [session, idle] = ["a", "b"].map(|id| sandbox.claude(id, "api"));
    report(&idle, 100.0, reset);
    let steps = [100.0, 0.0, 0.0, 100.0, 2.0, 3.0].map(|percent| {
        report(&session, percent, reset);
        report(&idle, 100.0, reset);
        shown(&sandbox)
    });
    assert_eq!(steps, ["5h 100", "5h 100", "5h 100", "5h 100", "5h 100", "5h 3"]);
}

#[test]
fn an_impossible_or_expired_window_costs_only_itself() {
    let later = now() + HOUR;
    for (percent, resets_at) in [
        (json!(1_779_124_800), later),
        (json!(-1), later),
        (json!(101), later),
        (json!(null), later),
        (json!(50), now() - 1),
    ] {
        let sandbox = Sandbox::new();
        sandbox.claude("a", "api").statusline(json!({"rate_limits": {
            "five_hour": {"used_percentage": percent, "resets_at": resets_at},
            "seven_day": {"used_percentage": 12, "resets_at": later},
        }}));
        assert_eq!(shown(&sandbox), "7d 12", "{percent}");
    }
}

#[test]
fn models_and_a_gateways_spend_come_from_the_status_line_too() {
    let sandbox = Sandbox::new();
    let window = |percent| json!({"used_percentage": percent, "resets_at": now() + HOUR});
    sandbox.claude("a", "api").statusline(json!({"rate_limits": {
        "seven_day_sonnet": window(4), "spend_limit": window(130), "five_hour": window(1),
        "model_scoped": [{"display_name": "Fable", "utilization": 71, "resets_at": date(now() + HOUR)}],
    }}));
    assert_eq!(shown(&sandbox), "5h 1, spend 130, Fable 71, Sonnet 4");
}

#[test]
fn accounts_are_kept_apart_and_outlive_their_sessions() {
    let (sandbox, reset) = (Sandbox::new(), now() + HOUR);
    report(
        &sandbox.claude("a", "api").with("CLAUDE_CONFIG_DIR", sandbox.path(".claude-acme").display()),
        80.0,
        reset,
    );
    let line = report(&sandbox.claude("b", "api"), 10.0, reset);
    assert!(line.contains("10%") && !line.contains("80%"), "{line}");
    let all = usage(&sandbox);
    let all = [0, 1].map(|index| json!([all[index]["account"], figures(&all[index])]));
    assert_eq!(all, [json!(["default", "5h 10"]), json!(["acme", "5h 80"])]);
}

#[test]
fn a_new_login_in_the_same_folder_drops_the_old_figures() {
    for (folder, settings) in [(None, ".claude.json"), (Some(".claude-work"), ".claude-work/.claude.json")] {
        let (sandbox, reset) = (Sandbox::new(), now() + HOUR);
        let log_in = |who: Value| sandbox.write(settings, json!({"oauthAccount": who}).to_string());
        let [old, new] = ["a", "b"].map(|id| match folder {
            Some(folder) => {
                sandbox.claude(id, "api").with("CLAUDE_CONFIG_DIR", sandbox.path(folder).display())
            }
            None => sandbox.claude(id, "api"),
        });
        log_in(json!({"accountUuid": "one"}));
        report(&old, 80.0, reset);
        for who in [json!({"accountUuid": "one", "displayName": "Renamed"}), Value::Null] {
            log_in(who);
            assert_eq!(shown(&sandbox), "5h 80");
        }
        log_in(json!({"accountUuid": "two"}));
        report(&old, 80.0, reset);
        assert_eq!(usage(&sandbox), json!([]));
        report(&new, 5.0, reset);
        assert_eq!(shown(&sandbox), "5h 5");
    }
}

#[test]
fn a_new_codex_login_drops_the_old_figures_and_a_renewed_token_does_not() {
    let sandbox = Sandbox::unwatched();
    let session = sandbox.agent("codex", "a", "api");
    let log_in = |auth: Value| {
        // A login is told by its file's time, in milliseconds.
        std::thread::sleep(std::time::Duration::from_millis(20));
        sandbox.write(".codex/auth.json", auth.to_string());
        shown(&sandbox)
    };
    let subscription =
        |id, token| json!({"OPENAI_API_KEY": null, "tokens": {"account_id": id, "access_token": token}});
    let report = |percent| {
        let window = json!({"used_percent": percent, "window_minutes": 300, "resets_at": now() + HOUR});
        session.prompt("go").log(json!({"type": "event_msg", "payload": {"type": "token_count", "rate_limits": {"primary": window}}}));
        shown(&sandbox)
    };
    log_in(subscription("one", "first"));
    assert_eq!([report(80), log_in(subscription("one", TOKEN))], ["5h 80", "5h 80"]);
    assert_eq!([log_in(subscription("two", TOKEN)), report(5)], ["", "5h 5"]);
    assert_eq!(log_in(json!({"OPENAI_API_KEY": TOKEN})), "");
    assert!(files_with(&sandbox.state(""), TOKEN).is_empty());
}

#[test]
fn a_gateways_limit_shows_its_dollars_as_they_grow() {
    let sandbox = Sandbox::new();
    let agent = sandbox.claude("a", "api");
    for (spent, percent) in [(150, json!(75)), (240, Value::Null)] {
        let limit = json!({"used_percentage": percent, "used_usd": spent, "limit_usd": 200, "resets_at": now() + HOUR});
        agent.statusline(json!({"rate_limits": {"spend_limit": limit}}));
        assert_eq!(shown(&sandbox), format!("spend {}", spent / 2));
        for output in [&["usage"][..], &["render", "swiftbar"]] {
            let text = sandbox.run(output);
            assert!(text.contains(&format!("${spent}.00 of $200.00")), "{text}");
        }
    }
}

#[test]
fn levels_follow_the_configured_thresholds() {
    let sandbox = Sandbox::new();
    report(&sandbox.claude("a", "api"), 70.0, now() + HOUR);
    let levels = ["", "warn_percent = 70.5", "warn_percent = 50\nhigh_percent = 70"].map(|thresholds| {
        sandbox.config(&format!("[usage]\n{thresholds}"));
        usage(&sandbox)[0]["windows"][0]["level"].take()
    });
    assert_eq!(levels, ["warn", "ok", "high"]);
}
