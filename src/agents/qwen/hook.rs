//! A hook's input. A subagent's has its parent's session id, and an `agent_id`.

use serde_json::Value;

use super::{NAME, PROGRAM, tools};
use crate::agents::{Sender, fields, schedule};
use crate::session::{Call, Event, Facts, Failure, Key, Millis, Signal, Subagent, Via, text};
use crate::system::clock;

/// A payload's time that is further back than this is not from our clock.
const MAX_DELAY: Millis = 5000;
const MAX_SUBAGENTS: usize = 256;

pub fn decode(payload: &Value, sender: &Sender) -> Option<Event> {
    let key = Key::parse(NAME, payload["session_id"].as_str()?)?;
    let name = payload["hook_event_name"].as_str()?;
    let actor = fields::id(&payload["agent_id"]);
    let mut facts = Facts { steerable: Some(true), ..sender.facts(&PROGRAM) };
    let own = match &actor {
        None => turn(name, payload, &mut facts),
        Some(id) => subagent(name, payload, id),
    };
    let mut signals = own.or_else(|| work(name, payload, actor.clone()))?;
    // A subagent can have a mode and a worktree of its own.
    if actor.is_none() {
        facts.cwd = fields::absolute_path(&payload["cwd"]);
        facts.transcript = fields::absolute_path(&payload["transcript_path"]);
        facts.permission_mode = fields::sanitized(&payload["permission_mode"], text::NAME);
    }
    signals.insert(0, Signal::facts(facts));
    Some(Event::new(key, sent_at(payload, sender.at), Via::Hook, signals))
}

/// Qwen Code does not wait for a notification's hook, so the next turn's can overtake it.
fn sent_at(payload: &Value, heard_at: Millis) -> Millis {
    let stated = payload["timestamp"].as_str().and_then(clock::parse);
    stated.filter(|at| (0..MAX_DELAY).contains(&(heard_at - at))).unwrap_or(heard_at)
}

/// The events that only the main agent's turn has.
fn turn(name: &str, payload: &Value, facts: &mut Facts) -> Option<Vec<Signal>> {
    Some(vec![match name {
        "SessionStart" if payload["source"] == "compact" => Signal::Compacted,
        "SessionStart" => {
            facts.launch_dir = fields::absolute_path(&payload["cwd"]);
            facts.model = fields::sanitized(&payload["model"], text::NAME);
            Signal::Opened { resumed: payload["source"] == "resume" || payload["source"] == "branch" }
        }
        "SessionEnd" => Signal::Closed,
        "UserPromptSubmit" => {
            facts.last_prompt = typed(payload);
            facts.last_prompt.clone().map_or(Signal::Running, |text| Signal::Prompted { text: Some(text) })
        }
        "Stop" => return Some(stop(payload)),
        "StopFailure" => Signal::Failed(Failure {
            kind: fields::sanitized(&payload["error"], text::NAME)
                .filter(|kind| kind != "unknown")
                .unwrap_or_else(|| "error".into()),
            message: payload["error_details"].as_str().and_then(fields::api_error),
        }),
        // It follows every turn, and is the only word of Esc or a refusal. StopFailure can come after it.
        "Notification" if payload["notification_type"] == "idle_prompt" => Signal::Halted,
        "PreCompact" => Signal::Compacting,
        "PostCompact" => return Some(vec![Signal::Compacted, Signal::Tokens(None)]),
        _ => return None,
    }])
}

/// The hook fires again after each batch of tools, with no text or with Qwen Code's own markup. In Vim mode and
/// in editors, even a typed prompt has no `submitted_prompt`.
fn typed(payload: &Value) -> Option<String> {
    let plain = payload["prompt"].as_str().filter(|prompt| !prompt.trim_start().starts_with('<'));
    text::sanitize(payload["submitted_prompt"].as_str().or(plain)?, text::NAME)
}

fn stop(payload: &Value) -> Vec<Signal> {
    let subagent = |task: &Value| {
        let name = fields::sanitized(&task["description"], text::NAME);
        (task["status"] == "running").then_some(Subagent {
            id: fields::id(&task["id"])?,
            name,
            background: true,
        })
    };
    let tasks = payload["background_tasks"].as_array();
    let background = tasks.map(|tasks| tasks.iter().filter_map(subagent).take(MAX_SUBAGENTS).collect());
    let window = payload["context_limit"].as_u64().map(Signal::Window);
    let tokens = payload["input_tokens"].as_u64().map(|tokens| Signal::Tokens(Some(tokens)));
    let said = Some(&payload["last_assistant_message"]).filter(|said| *said != "[no response text]");
    // A background subagent's result starts a turn with no hook.
    let ended = [Signal::Running, Signal::Finished { background }];
    let scheduled = payload["crons"].as_array().map(|crons| Signal::Scheduled(schedule::of_crons(crons)));
    scheduled
        .into_iter()
        .chain(ended)
        .chain(window)
        .chain(tokens)
        .chain(said.and_then(fields::reply))
        .collect()
}

fn subagent(name: &str, payload: &Value, id: &str) -> Option<Vec<Signal>> {
    let name_of_type = fields::sanitized(&payload["agent_type"], text::NAME);
    Some(vec![match name {
        "SubagentStart" => {
            Signal::SubagentStarted(Subagent { id: id.into(), name: name_of_type, background: false })
        }
        "SubagentStop" | "StopFailure" => Signal::SubagentStopped { id: id.into() },
        _ => return None,
    }])
}

/// Tool calls and dialogs, which the main agent and subagents both have.
fn work(name: &str, payload: &Value, actor: Option<String>) -> Option<Vec<Signal>> {
    let (tool, input) = (payload["tool_name"].as_str().unwrap_or_default(), &payload["tool_input"]);
    let call = |tool| Call {
        id: fields::id(&payload["tool_use_id"]),
        actor: actor.clone(),
        ..tools::call(tool, input)
    };
    Some(match name {
        // Another hook may decide it, and a background subagent's is refused with no dialog.
        "PermissionRequest" => vec![Signal::Requested(tools::dialog(call(tool), input))],
        "Notification" if payload["notification_type"] == "permission_prompt" => {
            let tool = payload["message"].as_str().and_then(|message| message.rsplit_once(" to use "));
            vec![Signal::Shown(tools::dialog(call(tool.unwrap_or_default().1), input))]
        }
        // No call of a batch starts until all its dialogs are answered.
        "PreToolUse" => vec![Signal::Answered { actor: actor.clone() }, Signal::CallStarted(call(tool))],
        "PostToolUse" => {
            let effect = tools::effect(tool, payload).filter(|_| actor.is_none());
            [Signal::CallEnded(call(tool))].into_iter().chain(effect).collect()
        }
        "PostToolUseFailure" => vec![Signal::CallEnded(call(tool))],
        "PostToolBatch" => vec![Signal::CallsEnded { actor }],
        _ => return None,
    })
}
