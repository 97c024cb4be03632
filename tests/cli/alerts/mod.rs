//! Being told, and answering. The desktop's programs are stand-ins that record their arguments.

pub mod answers;
pub mod away;
mod commands;
mod deaths;
mod delivery;
mod failed_clicks;
mod menu;
mod recordings;
mod telling;

use serde_json::{Value, json};

use crate::harness::{Agent, Running, Sandbox, wait_for, wait_until};

const PLAYERS: [&str; 4] = ["afplay", "pw-play", "paplay", "aplay"];

/// A home whose alerts are appended to a file, and reach no real desktop. `more` continues `[alerts]`.
fn listening(more: &str) -> Sandbox {
    let home = Sandbox::unwatched();
    PLAYERS.iter().chain(&["osascript", "notify-send"]).for_each(|name| record(&home, name, 0));
    home.config(&format!("[alerts]\ncommand = ['sh', '-c', 'cat >> alerts.jsonl']\n{more}"));
    home
}

fn record(home: &Sandbox, name: &str, status: u8) {
    home.script(name, &format!("printf '%s\\0' \"$@\" '<end>' >> \"$HOME/{name}.calls\"\nexit {status}"));
}

fn calls(home: &Sandbox, name: &str) -> Vec<Vec<String>> {
    let recorded = home.read(&format!("{name}.calls"));
    let whole = recorded.split_inclusive("<end>\0").filter_map(|call| call.strip_suffix("<end>\0"));
    whole.map(|call| call.split_terminator('\0').map(Into::into).collect()).collect()
}

#[track_caller]
fn first_call(home: &Sandbox, name: &str) -> Vec<String> {
    wait_for(&format!("{name} is run"), || calls(home, name), |calls| !calls.is_empty()).remove(0)
}

/// Starts the watcher, and returns once it has had its first look at the sessions.
pub fn watching(home: &Sandbox) -> Running {
    let watcher = home.watch();
    // The second record is taken in by a later refresh than the first, so a whole pass lies between.
    for _ in 0..2 {
        let record = home.write(".local/state/burgee/spool/0.json", "");
        wait_until("the watcher refreshes", || !record.exists());
    }
    watcher
}

fn alerts(home: &Sandbox) -> Vec<Value> {
    home.read("alerts.jsonl").lines().filter_map(|line| serde_json::from_str(line).ok()).collect()
}

/// Each is `session kind`, with `again` after a reminder.
pub fn told(home: &Sandbox) -> Vec<String> {
    let brief = |alert: &Value| {
        let subject = alert["session"]["id"].as_str().or(alert["limit"]["window"].as_str()).unwrap();
        let again = if alert["reminder"] == true { " again" } else { "" };
        format!("{subject} {}{again}", alert["kind"].as_str().unwrap())
    };
    alerts(home).iter().map(brief).collect()
}

#[track_caller]
pub fn is_told(home: &Sandbox, expected: &[&str]) {
    assert_eq!(wait_for("the alerts come", || told(home), |told| told.len() >= expected.len()), expected);
}

/// Shows that no alert is on its way, by raising one that would come after it. Returns those so far, and
/// forgets them.
#[track_caller]
fn drain(home: &Sandbox) -> Vec<String> {
    let last = home.claude(&format!("last{}", crate::harness::now_millis()), "last");
    last.prompt("go").stop();
    let done = format!("{} done", last.id);
    let mut told = wait_for("the last alert comes", || told(home), |told| told.contains(&done));
    told.retain(|alert| *alert != done);
    last.hook("SessionEnd", json!({}));
    home.write("alerts.jsonl", "");
    told
}

fn blocked<'a>(home: &'a Sandbox, id: &str) -> Agent<'a> {
    let agent = home.claude(id, "shop");
    agent.prompt("Fix the login").ask_to_run("cargo test");
    agent
}
