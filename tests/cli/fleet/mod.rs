//! Every source but Claude Code.

mod accounts;
mod codex;
mod codex_server;
mod copilot;
mod gemini;
mod koryph;
mod opencode;
mod panes;
mod pi;
mod qwen;
mod report;
mod screens;

use serde_json::Value;

use crate::harness::Sandbox;

/// Checks the fields that `expected` names, and no others.
#[track_caller]
fn assert_has(row: &Value, expected: Value) {
    for (field, value) in expected.as_object().unwrap() {
        assert_eq!(&row[field], value, "{field} of {row:#}");
    }
}

/// One field of every row, sorted.
fn column(sandbox: &Sandbox, field: &str) -> Vec<String> {
    let view = sandbox.view();
    let rows = view["sessions"].as_array().unwrap().iter();
    let mut values: Vec<String> = rows.map(|row| row[field].as_str().unwrap().into()).collect();
    values.sort();
    values
}

/// Times are kept in milliseconds, and a line of a transcript that ties with a hook has no set order.
fn next_millisecond() {
    std::thread::sleep(std::time::Duration::from_millis(2));
}
