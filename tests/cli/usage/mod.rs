//! Plan limits. Whatever fetches is pointed at a [`server::Server`] on loopback.

mod bodies;
mod failures;
mod keyring;
mod koryph;
mod outputs;
mod readings;
mod server;
mod token;
mod watcher;

use std::path::Path;

use serde_json::{Value, json};

use crate::harness::{Agent, Sandbox, now_millis};
use server::{Reply, Server};

const TOKEN: &str = "made-up-access-Qz81";
const REFRESH_TOKEN: &str = "made-up-refresh-Xw47";
const HOUR: i64 = 3600;

fn now() -> i64 {
    now_millis() / 1000
}

fn date(seconds: i64) -> String {
    jiff::Timestamp::from_second(seconds).unwrap().to_string()
}

fn usage(sandbox: &Sandbox) -> Value {
    serde_json::from_str(&sandbox.run(&["usage", "--json"])).unwrap()
}

/// One account's windows in short: `5h 31.5, 7d 12`.
fn figures(account: &Value) -> String {
    let windows = account["windows"].as_array().into_iter().flatten();
    let windows = windows.map(|window| format!("{} {}", window["name"].as_str().unwrap(), window["percent"]));
    windows.collect::<Vec<_>>().join(", ")
}

fn error(account: &Value) -> &str {
    account["error"].as_str().unwrap_or_default()
}

/// Runs the status line with a five-hour window.
fn report(agent: &Agent, percent: f64, resets_at: i64) -> String {
    agent.statusline(
        json!({"rate_limits": {"five_hour": {"used_percentage": percent, "resets_at": resets_at}}}),
    )
}

fn credentials(token: &str) -> Value {
    json!({"claudeAiOauth": {
        "accessToken": token, "refreshToken": REFRESH_TOKEN, "expiresAt": now_millis() + 8 * HOUR * 1000,
        "scopes": ["user:inference", "user:profile"],
    }})
}

fn five_hours(percent: f64) -> Reply {
    Reply::json(json!({"five_hour": {"utilization": percent, "resets_at": date(now() + 4 * HOUR)}}))
}

/// A home that is logged in and has opted in, with an endpoint of its own.
struct OptedIn {
    sandbox: Sandbox,
    server: Server,
}

impl OptedIn {
    fn new(reply: Reply) -> Self {
        let opted_in = Self { sandbox: Sandbox::unwatched(), server: Server::start(reply) };
        opted_in.configure("");
        opted_in.log_in(".claude", TOKEN);
        opted_in
    }

    fn configure(&self, more: &str) {
        self.sandbox.config(&format!("[usage]\napi = true\n{more}"));
    }

    fn log_in(&self, folder: &str, token: &str) {
        self.sandbox.write(&format!("{folder}/.credentials.json"), credentials(token).to_string());
    }

    fn burgee(&self, args: &[&str]) -> std::process::Command {
        let mut command = self.sandbox.burgee(args);
        command.env("BURGEE_USAGE_URL", self.server.url());
        command
    }

    /// Returns the first account's usage.
    #[track_caller]
    fn refresh(&self) -> Value {
        usage_from(&mut self.burgee(&["usage", "--refresh", "--json"]))[0].clone()
    }

    /// Does what the watcher's timer does, and returns the first account's usage.
    #[track_caller]
    fn tick(&self) -> Value {
        assert!(self.burgee(&["usage", "--due"]).status().unwrap().success());
        usage(&self.sandbox)[0].clone()
    }

    fn requests(&self) -> usize {
        self.server.requests().len()
    }

    fn let_pass(&self, seconds: i64) {
        let_pass(&self.sandbox, seconds);
    }
}

#[track_caller]
fn usage_from(command: &mut std::process::Command) -> Value {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{output:?}");
    serde_json::from_slice(&output.stdout).unwrap()
}

/// Moves the start of every stored wait back, as if that much time had passed.
fn let_pass(sandbox: &Sandbox, seconds: i64) {
    fn shift(value: &mut Value, by: i64) {
        for (key, member) in value.as_object_mut().into_iter().flatten() {
            match member.as_i64() {
                Some(time) if key == "from" => *member = json!(time - by),
                _ => shift(member, by),
            }
        }
    }
    let mut stored = serde_json::from_str(&sandbox.read(".local/state/burgee/usage.json")).unwrap();
    shift(&mut stored, seconds * 1000);
    std::fs::rename(sandbox.write("shifted", stored.to_string()), sandbox.state("usage.json")).unwrap();
}

/// The files under `dir` that hold `text`.
fn files_with(dir: &Path, text: &str) -> Vec<std::path::PathBuf> {
    let paths = std::fs::read_dir(dir).into_iter().flatten().flatten().map(|entry| entry.path());
    let holds = |path: &Path| {
        path.is_file()
            && std::fs::read(path).is_ok_and(|bytes| String::from_utf8_lossy(&bytes).contains(text))
    };
    paths.flat_map(|path| if holds(&path) { vec![path] } else { files_with(&path, text) }).collect()
}
