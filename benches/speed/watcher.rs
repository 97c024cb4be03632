//! What the watcher costs while it waits, and whether its memory grows.

use std::fs;
use std::time::Duration;

use serde_json::{Value, json};

use crate::harness::{Sandbox, feed};
use crate::scene;

const AT_REST: Duration = Duration::from_secs(120);
const EVENTS: usize = 20_000;

pub fn pid(sandbox: &Sandbox) -> Value {
    let lock: Value = serde_json::from_str(&sandbox.read(".local/state/burgee/watcher.lock")).unwrap();
    lock["process"]["pid"].clone()
}

pub fn field(status: &str, name: &str) -> u64 {
    let value = status.lines().find_map(|line| line.strip_prefix(name));
    value.and_then(|value| value.split_whitespace().next()?.parse().ok()).unwrap_or(0)
}

/// Nanoseconds on a core, and times that its lasting threads were scheduled; then its children's clock ticks.
pub fn spent(pid: &Value) -> [u64; 3] {
    let numbers = |path| -> Vec<u64> {
        fs::read_to_string(path)
            .unwrap_or_default()
            .split(' ')
            .map(|word| word.trim().parse().unwrap_or(0))
            .collect()
    };
    let threads = fs::read_dir(format!("/proc/{pid}/task")).unwrap();
    let wakes =
        threads.filter_map(|thread| numbers(thread.unwrap().path().join("schedstat")).get(2).copied());
    let [own, children] = crate::events::cpu(&pid.to_string());
    [(own * 1e6) as u64, wakes.sum(), children as u64 / 10]
}

fn memory_line(pid: &Value) -> String {
    let status = fs::read_to_string(format!("/proc/{pid}/status")).unwrap();
    let megabytes = |name| field(&status, name) as f64 / 1024.0;
    let (resident, private, threads) =
        (megabytes("VmRSS:"), megabytes("RssAnon:"), field(&status, "Threads:"));
    format!("{resident:.1} MB resident, {private:.1} MB of it private, {threads} threads")
}

pub fn rest() {
    let (empty, busy) = (Sandbox::unwatched(), Sandbox::unwatched());
    let tmux = busy.tmux("bench");
    let _watcher = empty.watch();
    let agents = scene::sessions(&busy, &tmux, 20);
    agents.iter().for_each(|agent| _ = agent.stop().register("idle", json!({})));
    std::thread::sleep(Duration::from_secs(10));
    let pids = [pid(&empty), pid(&busy)];
    let before = pids.each_ref().map(spent);
    std::thread::sleep(AT_REST);
    println!("\nWatcher at rest, over {AT_REST:?}");
    for ((title, pid), before) in ["no sessions", "20 idle sessions"].into_iter().zip(&pids).zip(before) {
        let [own, wakes, children] =
            std::array::from_fn(|index| spent(pid)[index].saturating_sub(before[index]));
        let share = |seconds: f64| seconds / AT_REST.as_secs_f64() * 100.0;
        let (own, children) = (share(own as f64 / 1e9), share(children as f64 / 100.0));
        println!(
            "  {title:<17} {wakes} wake-ups, {own:.4}% of a core, children {children:.3}%, {}",
            memory_line(pid)
        );
    }
}

pub fn memory() {
    let sandbox = Sandbox::unwatched();
    let tmux = sandbox.tmux("bench");
    let agents = scene::sessions(&sandbox, &tmux, 20);
    println!("\nWatcher memory, 20 sessions");
    for number in 0..=EVENTS {
        if [0, 1000, 10_000, EVENTS].contains(&number) {
            std::thread::sleep(Duration::from_secs(1));
            println!("  after {number:>6} events  {}", memory_line(&pid(&sandbox)));
        }
        let agent = &agents[number / 5 % agents.len()];
        let event =
            ["UserPromptSubmit", "PreToolUse", "PermissionRequest", "PostToolUse", "Stop"][number % 5];
        let turn = format!("turn {}", number / 5);
        let fields = json!({"hook_event_name": event, "prompt": turn, "tool_name": "Bash", "tool_input": {"command": turn}});
        feed(&mut agent.burgee(&["hook", "claude"]), agent.payload(fields).to_string());
    }
    assert_eq!(sandbox.view()["counts"]["total"], 20, "the stand-in agents did not last");
}
