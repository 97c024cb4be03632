//! What `log` finds and `stats` adds up.

use serde_json::{Value, json};

use crate::harness::{Agent, Sandbox, feed, now_millis, wait_for};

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

#[track_caller]
fn adds_up(home: &Sandbox, turns: u32, usd: f64) {
    let total = || home.run(&["stats", "--json"]).parse::<Value>().unwrap()["total"].take();
    assert_eq!(wait_for("the turns are in", total, |total| total["turns"] == turns)["cost_usd"], usd);
}

/// Opens a conversation in a new process and runs one turn, in which the status line states these totals.
fn converse<'a>(home: &'a Sandbox, id: &str, source: &str, totals: &[f64]) -> Agent<'a> {
    let agent = home.claude(id, "shop");
    agent.hook("SessionStart", json!({"source": source})).prompt("go").becomes("working");
    totals.iter().for_each(|usd| _ = agent.statusline(json!({"cost": {"total_cost_usd": usd}})));
    agent.stop().becomes("done");
    agent.hook("SessionEnd", json!({"reason": "other"})).becomes("ended");
    agent
}

#[test]
fn each_dollar_counts_once_across_forks_and_resumes() {
    let home = Sandbox::unwatched();
    let _watcher = home.watch();
    let mut sum = 0.0;
    let story: [(_, _, &[f64], _); 7] = [
        ("a", "startup", &[5.0], 5.0),
        ("fork", "resume", &[5.0, 6.0], 1.0),
        ("a", "resume", &[5.5], 0.5),
        // After a kill, the total comes back as it was last saved.
        ("a", "resume", &[5.0, 7.0], 2.0),
        ("a", "resume", &[0.0, 7.0, 7.25], 0.25),
        // Older versions start again at zero.
        ("a", "resume", &[0.0, 1.0], 1.0),
        ("never-seen", "resume", &[40.0, 43.0], 3.0),
    ];
    for (turns, (id, source, totals, spent)) in (1..).zip(story) {
        converse(&home, id, source, totals);
        sum += spent;
        adds_up(&home, turns, sum);
    }
}

#[test]
fn an_opencode_subagent_counts_in_the_totals_and_not_in_its_parents_cost() {
    let home = Sandbox::unwatched();
    let _watcher = home.watch();
    let send = |kind: &str, id: &str, cost: f64| {
        let info = json!({"id": id, "cost": cost, "parentID": (id != "ses_a").then_some("ses_a")});
        let (kind, status) = kind.split_once(' ').unwrap_or((kind, ""));
        let properties = json!({"sessionID": id, "info": info, "status": {"type": status}});
        let event =
            json!({"type": kind, "directory": home.home(), "root": "ses_a", "properties": properties});
        feed(&mut home.burgee(&["hook", "opencode"]), event.to_string());
    };
    send("observer.route", "ses_a", 10.0);
    send("session.status busy", "ses_a", 0.0);
    send("session.created", "ses_new", 0.0);
    for (id, cost) in
        [("ses_new", 1.0), ("ses_old", 8.0), ("ses_new", 3.0), ("ses_old", 8.5), ("ses_a", 12.0)]
    {
        send("session.updated", id, cost);
    }
    send("session.status idle", "ses_new", 0.0);
    send("session.status idle", "ses_a", 0.0);
    adds_up(&home, 1, 5.5);
    assert_eq!(home.row("ses_a")["cost_usd"], 12.0);
}
