//! Going to sessions, starting and ending them, and keeping the list tidy.

mod beads;
mod clicks;
mod close;
mod fixtures;
mod folders;
mod hiding;
mod jump;
mod looking;
#[cfg(any(target_os = "macos", feature = "darwin-rules"))]
mod macos;
mod menu;
mod restore;
mod start;
mod terminals;
#[cfg(all(target_os = "linux", not(feature = "darwin-rules")))]
mod wayland;

use serde_json::{Value, json};

use crate::harness::{Agent, Sandbox, Tmux, wait_for};

/// A stand-in that logs each run's arguments as a line, joined by `|`, and then runs `more`.
fn recorder(sandbox: &Sandbox, name: &str, more: &str) {
    sandbox.script(name, &format!("(IFS='|'; printf '%s\\n' \"$*\") >> \"$HOME/{name}.log\"\n{more}"));
}

#[track_caller]
fn runs(sandbox: &Sandbox, name: &str, count: usize) -> Vec<String> {
    let read = || sandbox.read(&format!("{name}.log")).lines().map(String::from).collect::<Vec<_>>();
    wait_for(&format!("{name} has run {count} times"), read, |lines| lines.len() == count)
}

fn column(rows: &Value, field: &str) -> Vec<String> {
    rows.as_array().unwrap().iter().map(|row| row[field].as_str().unwrap().into()).collect()
}

fn listed(sandbox: &Sandbox) -> Vec<String> {
    column(&sandbox.view()["sessions"], "id")
}

fn finish(agent: &Agent) {
    agent.prompt("go").stop().becomes("done");
}

fn end(agent: &Agent) {
    agent.prompt("go").stop().hook("SessionEnd", json!({"reason": "other"}));
}

fn new_pane(tmux: &Tmux, how: &[&str]) -> String {
    tmux.run(&[how, &["-d", "-P", "-F", "#{pane_id}", "sh"]].concat())
}

/// The pane that the one attached client shows.
fn shown_pane(tmux: &Tmux) -> String {
    tmux.run(&["list-clients", "-F", "#{pane_id}"])
}

/// Rewrites the stored state as if everything had happened `millis` earlier.
fn pass_time(sandbox: &Sandbox, millis: i64) {
    fn age(value: &mut Value, millis: i64) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(|item| age(item, millis)),
            Value::Object(fields) => fields.values_mut().for_each(|field| age(field, millis)),
            Value::Number(number) => {
                let time =
                    number.as_i64().filter(|time| (1_000_000_000_000..9_000_000_000_000).contains(time));
                time.into_iter().for_each(|time| *number = (time - millis).into());
            }
            _ => {}
        }
    }
    sandbox.view();
    for name in ["state.json", "tidy.json", "kept.json", "jumps.json", "launches.json"] {
        let path = format!(".local/state/burgee/{name}");
        if let Ok(mut stored) = serde_json::from_str(&sandbox.read(&path)) {
            age(&mut stored, millis);
            std::fs::rename(sandbox.write("aged", stored.to_string()), sandbox.path(&path)).unwrap();
        }
    }
}
