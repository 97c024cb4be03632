//! What `log` finds and `stats` adds up.

use serde_json::{Value, json};

use crate::harness::{Sandbox, now_millis};

fn write_day(home: &Sandbox, date: &str, times: &[i64]) {
    let line = |at| json!({"version": 1, "at": at, "id": "a", "ref": "claude/a", "agent": "claude", "state": "done", "label": "shop"});
    let lines: String = times.iter().map(|at| format!("{}\n", line(at))).collect();
    home.write(&format!(".local/state/burgee/journal/{date}.jsonl"), lines);
}

fn times_since(home: &Sandbox, since: &str, zone: &str) -> Vec<i64> {
    let output = home.burgee(&["log", "--json", "--since", since]).env("TZ", zone).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    let time = |line: &str| line.parse::<Value>().unwrap()["at"].as_i64().unwrap();
    String::from_utf8(output.stdout).unwrap().lines().map(time).collect()
}

#[test]
fn since_takes_a_time_of_day_and_finds_entries_written_in_any_time_zone() {
    let home = Sandbox::new();
    let hour = |hour: i64| "2026-03-10T00:00Z".parse::<jiff::Timestamp>().unwrap().as_second() + hour * 3600;
    write_day(&home, "2026-03-09", &[hour(10)]);
    write_day(&home, "2026-03-10", &[hour(9), hour(17), hour(19)]);
    write_day(&home, "2026-03-11", &[hour(18)]);
    assert_eq!(times_since(&home, "2026-03-10", "UTC"), [9, 10, 17, 18, 19].map(hour));
    for (since, zone) in [
        ("2026-03-10 18:00", "UTC"),
        ("2026-03-10T17:00:01", "UTC"),
        (" 2026-03-10  6 PM", "UTC"),
        ("2026-03-11 3:00", "JST-9"),
        ("2026-03-10T18:00:00Z", "JST-9"),
        ("2026-03-10 13:00-05:00", "UTC"),
    ] {
        assert_eq!(times_since(&home, since, zone), [18, 19].map(hour), "{since}");
    }
    assert!(home.fail(&["log", "--since", "2026-03-10 25:00"]).contains("is no time"));
    assert!(home.fail(&["stats", "--since", "2026-03-10 18:00"]).contains("write --since 2026-03-10"));
}

#[test]
fn a_time_alone_is_its_latest_occurrence() {
    let (home, now) = (Sandbox::new(), now_millis() / 1000);
    // A zone in which it is noon.
    let minutes = (now - 43_200) % 86_400 / 60;
    let zone = format!("NOON{}:{:02}", minutes / 60, minutes % 60);
    let times = [20, 15, 1].map(|hours| now - hours * 3600);
    write_day(&home, &jiff::Timestamp::now().to_string()[..10], &times);
    for (since, first) in [("9:00", 2), ("today 9am", 2), ("18:00", 1), ("yesterday 15:00", 0)] {
        assert_eq!(times_since(&home, since, &zone), times[first..], "{since}");
    }
}
