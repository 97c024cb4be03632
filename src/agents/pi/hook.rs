//! One event from the extension.

use serde_json::Value;

use super::{NAME, PROGRAM, dialog};
use crate::agents::calls::{self, Doing};
use crate::agents::{Sender, fields};
use crate::session::{Call, Event, Facts, Failure, Key, Reply, Setback, Signal, Subagent, Via, text};

const SUBAGENT: &str = "subagent";

pub fn decode(payload: &Value, sender: &Sender) -> Option<Event> {
    // A subagent is another Pi in the same pane, in another mode.
    let key = Key::parse(NAME, payload["session_id"].as_str().filter(|_| payload["mode"] == "tui")?)?;
    let kind = payload["type"].as_str()?;
    let facts = Facts {
        title: fields::sanitized(&payload["session_name"], text::NAME),
        last_prompt: fields::sanitized(&payload["text"], text::NAME),
        cwd: fields::absolute_path(&payload["cwd"]),
        launch_dir: fields::absolute_path(&payload["cwd"]),
        model: fields::sanitized(&payload["model_id"], text::NAME),
        cost_usd: fields::amount(&payload["cost"]),
        steerable: Some(true),
        ..sender.facts(&PROGRAM)
    };
    let mut signals = vec![Signal::facts(facts)];
    match kind {
        "session_start" => signals.push(Signal::Opened { resumed: payload["reason"] != "reload" }),
        "session_shutdown" if payload["reason"] != "reload" => signals.push(Signal::Closed),
        // An extension can handle a prompt itself, so `input` starts no turn.
        "input" | "session_info_changed" | "model_select" => {}
        "agent_start" => signals.push(Signal::Began),
        // `agent_end` also follows each attempt that will be retried.
        "agent_settled" if payload["aborted"] == true => signals.push(Signal::Interrupted),
        "agent_settled" => signals.push(Signal::Stopped),
        "message_end" if payload["message"]["role"] == "assistant" => {
            signals.extend(message(&payload["message"]))
        }
        "tool_execution_start" => {
            let call = call(payload)?;
            signals.extend(subagent(payload).map(Signal::SubagentStarted));
            signals.push(Signal::CallStarted(call));
        }
        "tool_execution_end" => {
            let call = call(payload)?;
            let id = call.id.clone().filter(|_| call.tool == SUBAGENT);
            signals.extend(id.map(|id| Signal::SubagentStopped { id }));
            signals.push(Signal::CallEnded(call));
        }
        "ui_prompt_start" => signals.push(dialog::opened(payload)?),
        "ui_prompt_end" => signals.push(dialog::closed()),
        "session_before_compact" => signals.push(Signal::Compacting),
        // The user is leaving this branch, so its result is seen.
        "session_before_tree" => signals.extend([Signal::Seen, Signal::Compacting]),
        "session_tree" => signals.extend(Signal::rewound().into_iter().chain([Signal::Compacted])),
        "session_compact" | "session_compact_failed" => signals.push(Signal::Compacted),
        _ => return None,
    }
    // In `message_end` it does not count that message yet.
    let context = Some(&payload["context"]).filter(|context| context.is_object() && kind != "message_end");
    if let Some(context) = context {
        signals.extend(context["contextWindow"].as_u64().map(Signal::Window));
        signals.push(Signal::Tokens(context["tokens"].as_u64().filter(|tokens| *tokens > 0)));
    }
    Some(Event::new(key, sender.at, Via::Hook, signals))
}

fn message(message: &Value) -> impl Iterator<Item = Signal> {
    let setback = match message["stopReason"].as_str() {
        Some("error") => Some(Setback::Failed(failure(message["errorMessage"].as_str().unwrap_or_default()))),
        Some("aborted") => Some(Setback::Refused),
        _ => None,
    };
    let blocks = message["content"].as_array().into_iter().flatten();
    let said: Vec<_> = blocks.filter_map(|block| block["text"].as_str()).collect();
    let is_last = setback.is_none() && message["stopReason"] != "toolUse";
    let reply = is_last.then(|| Reply::parse(&said.join("\n\n"))).flatten().map(Signal::Replied);
    let spent = fields::amount(&message["usage"]["cost"]["total"]).map(Signal::Spent);
    [Some(Signal::Setback(setback)), reply, spent].into_iter().flatten()
}

/// Most providers give the HTTP status, and then the body: `429 {"error":{"message":"…"}}`.
fn failure(report: &str) -> Failure {
    let (first, rest) = report.split_once(' ').unwrap_or_default();
    let status = first.trim_end_matches(':').parse().ok();
    let report = if status.is_some() { rest } else { report };
    let body: Value = serde_json::from_str(report).unwrap_or_default();
    let message = fields::api_error(body["message"].as_str().unwrap_or(report));
    Failure { kind: fields::failure_kind(status).into(), message }
}

fn call(payload: &Value) -> Option<Call> {
    let (tool, args) = (payload["toolName"].as_str()?, &payload["args"]);
    let field = |name: &str| args[name].as_str();
    let doing = match tool {
        "bash" | "powershell" => Doing::Run(field("command")),
        "read" | "ls" => Doing::Read(field("path")),
        "edit" => Doing::Edit(field("path")),
        "write" => Doing::Write(field("path")),
        "grep" | "find" => Doing::Search(field("pattern")),
        SUBAGENT => Doing::Delegate(field("task")),
        _ if args["question"].is_string() => Doing::Ask(field("question")),
        _ => Doing::Other,
    };
    let call = match args["questions"].is_array() {
        true => calls::question(tool, args),
        false => Call { options: fields::options(args), ..calls::describe(tool, doing) },
    };
    Some(Call { id: fields::id(&payload["toolCallId"]), ..call })
}

/// The tool of Pi's example extension. One call counts as one, however many tasks it has.
fn subagent(payload: &Value) -> Option<Subagent> {
    let id = fields::id(&payload["toolCallId"]).filter(|_| payload["toolName"] == SUBAGENT)?;
    Some(Subagent { id, name: fields::sanitized(&payload["args"]["agent"], text::NAME), background: false })
}
