use serde_json::{Value, json};

use super::*;
use crate::config::alerts::Interval;

const MINUTE: Millis = 60_000;
const NOTHING: [&str; 0] = [];

/// A watcher on a virtual clock, woken only when it asks to be.
struct Watch {
    decider: Decider,
    view: View,
    config: Alerts,
    now: Millis,
    again_at: Option<Millis>,
    /// Each is `second subject kind`, with `again` after a reminder.
    raised: Vec<String>,
}

impl Watch {
    /// At second 0, having started a minute earlier.
    fn new() -> Self {
        let (decider, view, config) =
            (Decider::new(SentAlerts::default()), View::default(), Alerts::default());
        let mut watch = Self { decider, view, config, now: -MINUTE, again_at: None, raised: Vec::new() };
        watch.decide().wait(MINUTE);
        watch
    }

    fn decide(&mut self) -> &mut Self {
        let decision = self.decider.decide(&self.view, &Board::default(), &self.config, self.now);
        for (alert, row) in decision.alerts {
            let subject = row.map(|row| row.id.clone()).or(alert.limit.map(|limit| limit.window)).unwrap();
            let (kind, again) = (json!(alert.kind), if alert.reminder { " again" } else { "" });
            self.raised.push(format!("{} {subject} {}{again}", self.now / 1000, kind.as_str().unwrap()));
        }
        assert!(decision.again_at.is_none_or(|at| at > self.now), "it would spin");
        self.again_at = decision.again_at;
        self
    }

    fn wait(&mut self, time: Millis) -> &mut Self {
        let until = self.now + time;
        while let Some(at) = self.again_at.filter(|at| *at <= until) {
            self.now = at;
            self.decide();
        }
        self.now = until;
        self
    }

    fn put(&mut self, id: &str, state: &str, mut fields: Value) -> &mut Self {
        let basics = json!({"id": id, "ref": format!("claude/{id}"), "agent": "claude", "state": state, "since": seconds(self.now)});
        fields.as_object_mut().unwrap().extend(basics.as_object().unwrap().clone());
        let row: Row = serde_json::from_value(fields).unwrap();
        self.view.sessions.retain(|row| row.id != id);
        self.view.sessions.push(Row { needs_you: row.state.needs_you(), ..row });
        self
    }

    fn set(&mut self, id: &str, state: &str) -> &mut Self {
        self.put(id, state, json!({})).decide()
    }

    /// Windows as name, percent and reset; a capital starts a model's name.
    fn usage(&mut self, account: &str, windows: &[(&str, f64, Option<i64>)]) -> &mut Self {
        let window = |&(name, percent, resets_at): &(&str, f64, Option<i64>)| {
            let level = ["ok", "warn", "high"][usize::from(percent >= 70.0) + usize::from(percent >= 90.0)];
            let per_model = name.starts_with(char::is_uppercase);
            json!({"name": name, "percent": percent, "resets_at": resets_at, "level": level, "per_model": per_model})
        };
        let windows: Vec<_> = windows.iter().map(window).collect();
        self.view.usage.retain(|usage| usage.account != account);
        let usage = json!({"agent": "claude", "account": account, "windows": windows});
        self.view.usage.push(serde_json::from_value(usage).unwrap());
        self.decide()
    }

    fn restart(&mut self) -> &mut Self {
        self.decider = Decider::new(serde_json::from_value(json!(self.decider.sent)).unwrap());
        self.decide()
    }
}

#[test]
fn a_wait_is_announced_once_and_then_reminded_of_by_its_kind() {
    let mut watch = Watch::new();
    watch.set("a", "done").set("b", "permission").wait(1000).decide().wait(16 * MINUTE);
    let expected = [
        "2 b permission",
        "2 a done",
        "302 b permission again",
        "602 b permission again",
        "902 b permission again",
    ];
    assert_eq!(watch.raised, expected);
    assert_eq!(watch.set("a", "idle").set("b", "working").again_at, None);
}

#[test]
fn a_state_that_lasts_under_two_seconds_is_not_announced() {
    let mut watch = Watch::new();
    for state in ["permission", "question", "error", "done"] {
        watch.set("a", state).wait(1999).set("a", "working");
    }
    assert_eq!(watch.wait(60 * MINUTE).raised, NOTHING);
}

#[test]
fn the_next_prompt_is_news_even_if_the_work_between_was_never_seen() {
    let mut watch = Watch::new();
    watch.set("a", "permission").wait(9000).set("a", "permission").wait(9000);
    assert_eq!(watch.raised, ["2 a permission", "11 a permission"]);
}

#[test]
fn only_a_real_finish_is_announced_but_any_need_is() {
    let unfinished = [json!({"loop": {"cycle": 2}, "routine": true}), json!({"subagents": 1})];
    for fields in unfinished.into_iter().chain([json!({"unattended": true}), json!({"bead": {}})]) {
        let mut watch = Watch::new();
        watch.put("a", "done", fields.clone()).decide().wait(5000);
        assert_eq!(watch.again_at, None);
        assert_eq!(watch.put("a", "error", fields).decide().wait(5000).raised, ["7 a error"]);
    }
}

#[test]
fn compaction_brings_no_old_result_back_and_hides_no_new_one() {
    let mut watch = Watch::new();
    for state in ["done", "compacting", "done", "working", "compacting", "done"] {
        watch.set("a", state).wait(5000).decide().wait(5000);
    }
    assert_eq!(watch.raised, ["2 a done", "52 a done"]);
}

#[test]
fn what_is_found_at_start_up_is_only_reminded_of_and_only_if_blocked() {
    let mut watch = Watch::new();
    watch.put("a", "question", json!({})).put("b", "done", json!({})).set("c", "working");
    watch.decider = Decider::new(SentAlerts::default());
    watch.decide().wait(500).set("slow-source", "done").set("c", "error").wait(5 * MINUTE);
    assert_eq!(watch.raised, ["2 c error", "300 a question again"]);
}

#[test]
fn a_restart_repeats_nothing_and_keeps_what_was_due() {
    let mut watch = Watch::new();
    watch.set("a", "permission").wait(MINUTE).set("b", "done").wait(1000).restart().wait(5000).restart();
    assert_eq!(watch.wait(4 * MINUTE).raised, ["2 a permission", "62 b done", "302 a permission again"]);
}

#[test]
fn a_long_sleep_ends_in_one_reminder_and_a_clock_set_back_in_none() {
    let mut watch = Watch::new();
    watch.set("a", "permission").wait(5000).now = 600 * MINUTE;
    watch.decide().wait(MINUTE).now = -60 * MINUTE;
    watch.set("a", "permission").wait(6 * MINUTE);
    assert_eq!(watch.raised, ["2 a permission", "36000 a permission again", "-3300 a permission again"]);
}

#[test]
fn nothing_is_scheduled_with_nothing_to_remind_of() {
    let hushes: [fn(&mut Watch); 5] = [
        |watch| watch.config.remind.permission = Interval::OFF,
        |watch| watch.config.enabled = false,
        |watch| watch.view.alerts.muted = true,
        |watch| watch.view.sessions[0].muted = true,
        |watch| watch.view.sessions[0].snoozed = true,
    ];
    for hush in hushes {
        let mut watch = Watch::new();
        assert!(watch.set("a", "permission").wait(5000).again_at.is_some());
        hush(&mut watch);
        assert_eq!(watch.decide().again_at, None);
    }
    assert_eq!(Watch::new().usage("default", &[("5h", 95.0, Some(9000))]).again_at, None);
}

#[test]
fn a_timed_snooze_ends_with_the_reminder_that_is_due() {
    let mut watch = Watch::new();
    watch.view.alerts.snoozed_until = Some(1800);
    assert!(watch.set("a", "question").wait(30 * MINUTE).raised.is_empty());
    let snapshot = crate::view::Snapshot::bare(Board::default());
    assert_eq!(crate::view::expires_at(&watch.view, &snapshot, 0), Some(1_801_000));
    watch.view.alerts.snoozed_until = None;
    assert_eq!(watch.wait(1000).decide().raised, ["1801 a question again"]);
}

#[test]
fn each_threshold_is_announced_once_however_the_figures_wobble() {
    let mut watch = Watch::new();
    for (step, percent) in [50.0, 70.0, 69.0, 71.0, 91.0, 89.0, 92.0, 100.0, 100.0].into_iter().enumerate() {
        watch.usage("default", &[("5h", percent, Some(9000 + step as i64 * 2))]).restart().wait(1000);
    }
    assert_eq!(watch.raised, ["1 5h limit", "4 5h limit", "7 5h limit"]);
}

#[test]
fn a_spent_limit_is_available_once_at_its_reset() {
    let spent = |resets_at| [("5h", 100.0, Some(resets_at))];
    let mut watch = Watch::new();
    watch.usage("default", &spent(600)).usage("default", &[]).wait(MINUTE).usage("default", &spent(600));
    watch.wait(541_000).usage("default", &spent(603)).wait(5000).usage("default", &[]).restart();
    watch.usage("default", &[("5h", 75.0, Some(19_000))]);
    assert_eq!(watch.raised, ["0 5h limit", "601 5h available", "606 5h limit"]);
}

#[test]
fn nothing_is_available_while_the_week_is_spent() {
    let week = ("7d", 100.0, Some(6000));
    let mut watch = Watch::new();
    watch.usage("default", &[("5h", 100.0, Some(600)), ("Opus", 100.0, Some(6000)), week]).raised.clear();
    watch.wait(11 * MINUTE).usage("default", &[week]).wait(90 * MINUTE);
    assert_eq!(watch.raised, ["6001 7d available"]);
}

#[test]
fn a_fall_frees_the_limit_once_it_has_lasted_and_a_stray_one_never() {
    for resets_at in [Some(9000), None] {
        let mut watch = Watch::new();
        for percent in [100.0, 99.0, 0.0, 100.0, 3.0, 4.0] {
            watch.usage("default", &[("5h", percent, resets_at)]).wait(1000);
        }
        assert_eq!(watch.wait(2 * MINUTE).raised, ["0 5h limit", "65 5h available"]);
    }
}

#[test]
fn accounts_have_alerts_of_their_own_and_none_at_start_up() {
    let mut watch = Watch::new();
    watch.decider = Decider::new(SentAlerts::default());
    watch.usage("home", &[("7d", 100.0, Some(9000))]).wait(1000).usage("work", &[("5h", 100.0, Some(60))]);
    assert_eq!(watch.wait(2 * MINUTE).raised, ["1 5h limit", "61 5h available"]);
}

#[test]
fn a_limit_that_will_lift_by_itself_gets_no_reminder() {
    let mut watch = Watch::new();
    watch.put("a", "error", json!({"continues": "at 7pm"})).decide().wait(60 * MINUTE);
    assert_eq!(watch.raised, ["2 a error"]);
}
