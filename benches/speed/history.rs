//! `burgee stats` on a month of 50 sessions a day.

use jiff::tz::TimeZone;
use serde_json::{Map, Value, json};

use crate::harness::{Sandbox, now_millis};
use crate::race::race;

const DAYS: i64 = 30;
const DAY: i64 = 86_400_000;
const SESSIONS: i64 = 50;
const TURNS: i64 = 20;

fn write_month(sandbox: &Sandbox) {
    let write = |name: &str, text: String| sandbox.write(&format!(".local/state/burgee/{name}"), text);
    let document = |data: Value| json!({"version": 1, "data": data}).to_string();
    let today = now_millis() / DAY * DAY;
    let totals =
        json!({"turns": TURNS, "working": TURNS * 240_000, "waiting": TURNS * 60_000, "cost_usd": 3.42});
    // Each session has a project of its own, which is the most work.
    let projects: Map<_, _> =
        (0..SESSIONS).map(|number| (format!("project{number}"), totals.clone())).collect();
    for start in (0..DAYS).map(|back| today - back * DAY) {
        let date = jiff::Timestamp::from_millisecond(start).unwrap().to_zoned_datetime(TimeZone::UTC).date();
        let line = |number: i64| {
            let (id, state) = (number % SESSIONS, ["working", "permission", "done"][number as usize % 3]);
            let entry = json!({
                "version": 1, "at": start / 1000 + number, "id": format!("s{id}"), "ref": format!("claude/s{id}"),
                "agent": "claude", "state": state, "label": format!("project{id}"), "project": format!("project{id}"),
                "reply": (state == "done").then(|| "word ".repeat(200)),
            });
            format!("{entry}\n")
        };
        write(&format!("journal/{date}.jsonl"), (0..SESSIONS * TURNS * 3).map(line).collect());
        let name = if start == today { "today.json".into() } else { format!("journal/{date}.json") };
        write(&name, document(json!({"starts_at": start, "ends_at": start + DAY, "projects": projects})));
    }
    let strip = |number: i64| {
        let starts = (0..TURNS).map(|turn| today + (number + turn) * 600_000);
        let turn = |at: i64| {
            [json!([at, at + 240_000, "working"]), json!([at + 240_000, at + 300_000, "permission"])]
        };
        let spans: Vec<_> = starts.flat_map(turn).collect();
        (format!("claude/s{number}"), json!({"label": format!("project{number}"), "spans": spans}))
    };
    let strips: Map<_, _> = (0..SESSIONS).map(strip).collect();
    // The watcher saves it a few seconds after the last line.
    write("timeline.json", document(json!({"counted_to": now_millis() + 4000, "strips": strips})));
}

pub fn stats() {
    let sandbox = Sandbox::unwatched();
    write_month(&sandbox);
    let month = ["stats", "--since", "30d"];
    let figures: Value = serde_json::from_str(&sandbox.run(&[&month[..], &["--json"]].concat())).unwrap();
    assert_eq!(figures["total"]["turns"], DAYS * SESSIONS * TURNS);
    let runners = vec![("cat", sandbox.program("/bin/cat")), ("burgee", sandbox.burgee(&month))];
    race("Stats, 30 days of 50 sessions", runners, |_| String::new());
}
