//! A hook's input.

use serde_json::Value;

use super::{model, origin, team, tools, transcript};
use crate::agents::calls::{self, Doing};
use crate::agents::{Sender, fields, schedule};
use crate::session::{
    Ask, AskKind, Call, Event, Facts, Failure, Ongoing, Signal, Subagent, Trigger, Via, text,
};

pub fn decode(payload: &Value, sender: &Sender) -> Option<Event> {
    let key = super::key(&payload["session_id"]).filter(|_| !origin::is_foreign(payload, sender))?;
    let name = payload["hook_event_name"].as_str()?;
    if name == "Notification" && payload["notification_type"] == "agent_needs_input" {
        // The agent view sends this about background sessions too, so it must not create a row.
        let notice = calls::describe("dialog", Doing::Ask(payload["message"].as_str()));
        let signals = vec![Signal::Notice(Call { tool: String::new(), ..notice })];
        return Some(Event::new(key, sender.at, Via::Other, signals));
    }
    let actor = fields::id(&payload["agent_id"]);
    let mut facts = origin::of_sender(payload, sender);
    let mut signals = match (name, &actor) {
        ("SessionStart", None) => start(payload, sender, &mut facts),
        ("UserPromptSubmit", None) => prompt(payload, &mut facts),
        (_, None) => turn(name, payload).or_else(|| work(name, payload, None))?,
        (_, Some(id)) => subagent(name, payload, id).or_else(|| work(name, payload, actor.clone()))?,
    };
    // A subagent can have a model and a worktree of its own.
    if actor.is_none() {
        facts.cwd = fields::absolute_path(&payload["cwd"]);
        facts.permission_mode = fields::sanitized(&payload["permission_mode"], text::NAME);
        signals.extend(model::signal(&payload["model"]));
        signals.extend(payload["context_window"]["context_window_size"].as_u64().map(Signal::Window));
    }
    facts.signalled = signals.contains(&Signal::Closed).then(|| payload["reason"] == "other");
    signals.insert(0, Signal::facts(facts));
    Some(Event::new(key, sender.at, Via::Hook, signals))
}

fn start(payload: &Value, sender: &Sender, facts: &mut Facts) -> Vec<Signal> {
    let source = payload["source"].as_str().unwrap_or("startup");
    if source == "compact" {
        return vec![Signal::Compacted];
    }
    if source != "clear" {
        facts.launch_dir = fields::absolute_path(&payload["cwd"]);
    }
    if source == "startup" && (origin::is_detached(sender) || origin::prewarms(facts)) {
        facts.standby = Some(true);
    }
    let tokens = payload["context_tokens"].as_u64().map(|tokens| Signal::Tokens(Some(tokens)));
    [Signal::Opened { resumed: matches!(source, "resume" | "fork") }].into_iter().chain(tokens).collect()
}

fn prompt(payload: &Value, facts: &mut Facts) -> Vec<Signal> {
    let text = payload["prompt"].as_str().and_then(transcript::typed_text);
    facts.last_prompt.clone_from(&text);
    facts.title = fields::sanitized(&payload["session_title"], text::NAME);
    let by_monitor = payload["prompt"].as_str().is_some_and(transcript::is_monitor_event);
    let trigger = by_monitor.then_some(Signal::Triggered { by: Trigger::Monitor, text: None });
    [Signal::Prompted { text }].into_iter().chain(trigger).collect()
}

/// The events that only the main agent's turn has.
fn turn(name: &str, payload: &Value) -> Option<Vec<Signal>> {
    Some(vec![match name {
        "Stop" => return Some(stop(payload)),
        "StopFailure" => Signal::Failed(Failure {
            kind: fields::sanitized(&payload["error"], text::NAME)
                .or_else(|| fields::sanitized(&payload["error_type"], text::NAME))
                .unwrap_or_else(|| "error".into()),
            message: fields::sanitized(&payload["last_assistant_message"], text::DETAIL),
        }),
        "Interrupt" => Signal::Interrupted,
        "PreCompact" => Signal::Compacting,
        "PostCompact" => Signal::Compacted,
        "SessionEnd" => Signal::Closed,
        _ => return None,
    }])
}

fn stop(payload: &Value) -> Vec<Signal> {
    // A background shell is not listed: the screen says that the turn is done.
    let runs =
        |task: &Value, kind: &str| task["type"] == kind && task["status"].as_str().is_none_or(is_active);
    let running = |task: &&Value| runs(task, "subagent");
    let subagent = |task: &Value| {
        let name = fields::sanitized(&task["description"], text::NAME);
        Some(Subagent { id: fields::id(&task["id"])?, name, background: true })
    };
    let tasks = payload["background_tasks"].as_array();
    let background = tasks.map(|tasks| tasks.iter().filter(running).filter_map(subagent).take(256).collect());
    let ongoing = tasks.map(|tasks| {
        let [workflow, team, monitor] =
            ["workflow", "teammate", "monitor"].map(|kind| tasks.iter().any(|task| runs(task, kind)));
        Signal::Ongoing(Ongoing { workflow, team, monitor })
    });
    let scheduled =
        payload["session_crons"].as_array().map(|crons| Signal::Scheduled(schedule::of_crons(crons)));
    // A failed turn has no Stop, so this is a later one: a queued prompt and `!command` start with no hook.
    let ended = [Signal::Running, Signal::Finished { background }];
    scheduled
        .into_iter()
        .chain(ongoing)
        .chain(ended)
        .chain(fields::reply(&payload["last_assistant_message"]))
        .collect()
}

fn is_active(status: &str) -> bool {
    matches!(status, "running" | "pending")
}

fn subagent(name: &str, payload: &Value, id: &str) -> Option<Vec<Signal>> {
    let kind = fields::sanitized(&payload["agent_type"], text::NAME);
    let started =
        || Signal::SubagentStarted(Subagent { id: id.into(), name: kind.clone(), background: false });
    Some(vec![match name {
        // Its start may have come before the hooks were installed, or under another session id.
        "PreToolUse" if kind.is_some() => {
            return Some([vec![started()], work(name, payload, Some(id.into()))?].concat());
        }
        // Compaction and prompt suggestions stop subagents that have no type and never started.
        "SubagentStop" if payload["agent_type"] == "" => return None,
        "SubagentStart" => started(),
        "SubagentStop" | "Stop" | "StopFailure" => Signal::SubagentStopped { id: id.into() },
        "Interrupt" => Signal::CallsEnded { actor: Some(id.into()) },
        _ => return None,
    }])
}

/// Tool calls and dialogs, which the main agent and subagents both have.
fn work(name: &str, payload: &Value, actor: Option<String>) -> Option<Vec<Signal>> {
    let call = || Call {
        id: fields::id(&payload["tool_use_id"]),
        actor: actor.clone(),
        ..tools::call(&payload["tool_name"], &payload["tool_input"])
    };
    let dialog = |kind| Signal::Waiting(Ask::new(kind, Call { actor: actor.clone(), ..Call::default() }));
    Some(vec![match (name, payload["notification_type"].as_str()) {
        ("PreToolUse", _) => Signal::CallStarted(call()),
        ("PermissionRequest", _) => {
            let tool = payload["tool_name"].as_str().unwrap_or_default();
            Signal::Asked(tools::dialog(call(), tool, &payload["tool_input"]))
        }
        ("PostToolUse", _) => return Some(succeeded(call(), payload)),
        ("PostToolUseFailure" | "PermissionDenied", _) => Signal::CallEnded(call()),
        ("PostToolBatch", _) => Signal::CallsEnded { actor },
        ("Elicitation", _) => {
            let form = calls::describe("form", Doing::Ask(payload["message"].as_str()));
            Signal::Asked(Ask::new(AskKind::Question, Call { tool: String::new(), actor, ..form }))
        }
        ("ElicitationResult", _) | ("Notification", Some("elicitation_response")) => {
            Signal::Answered { actor }
        }
        ("Notification", Some("permission_prompt")) => dialog(AskKind::Permission),
        // Older versions give no type.
        ("Notification", None) if payload["message"].as_str()?.contains("needs your permission") => {
            dialog(AskKind::Permission)
        }
        ("Notification", Some("elicitation_dialog" | "elicitation_url_dialog")) => dialog(AskKind::Question),
        ("Notification", Some("worker_permission_prompt")) => team::request(&payload["message"])?,
        ("Notification", Some(kind)) if kind.starts_with("quota_auto_resume_") => Signal::Continues(None),
        ("Notification", Some("idle_prompt")) => Signal::Quiet,
        _ => return None,
    }])
}

fn succeeded(call: Call, payload: &Value) -> Vec<Signal> {
    let result = &payload["tool_response"];
    let effects = tools::effect_of_input(&call.tool, &payload["tool_input"]).into_iter();
    let effects =
        effects.chain(tools::effect_of_result(result)).chain(team::spawned(result).into_iter().flatten());
    // A subagent's to-do list is its own, and an MCP tool's result can have any shape.
    let counts = call.actor.is_none() && !call.tool.starts_with("mcp__") && result["success"] != false;
    [Signal::CallEnded(call)].into_iter().chain(effects.filter(|_| counts)).collect()
}
