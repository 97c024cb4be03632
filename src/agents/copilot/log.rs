//! One line of `events.jsonl`. A subagent's lines are in its parent's file, with an `agentId`.

use serde_json::Value;

use super::tools;
use crate::agents::fields;
use crate::session::{Call, Facts, Failure, Schedule, Signal, Subagent, Trigger, text};

pub fn decode(line: &Value) -> Vec<Signal> {
    let (kind, data) = (line["type"].as_str().unwrap_or_default(), &line["data"]);
    let actor = fields::id(&line["agentId"]);
    let own = match &actor {
        None => turn(kind, data).or_else(|| description(kind, data)),
        Some(id) => subagent(kind, data, id),
    };
    own.or_else(|| work(kind, data, actor)).unwrap_or_default()
}

/// Copilot's own "turn" is one request to the model, and no line says that it is idle.
fn turn(kind: &str, data: &Value) -> Option<Vec<Signal>> {
    let finished =
        |said| [Signal::Finished { background: None }, Signal::Hold].into_iter().chain(fields::reply(said));
    Some(vec![match kind {
        "user.message" => return Some(prompt(data)),
        "assistant.turn_start" => Signal::Running,
        "assistant.message" if is_final(data) => return Some(finished(&data["content"]).collect()),
        "session.task_complete" if data["outcome"] != "continue" && data["success"] != false => {
            return Some(finished(&data["summary"]).collect());
        }
        // The user's own hook, which can take a while and send the turn back.
        "hook.start" if data["hookType"] == "agentStop" => Signal::Running,
        "hook.end" if data["hookType"] == "agentStop" && data["output"]["decision"] != "block" => {
            return Some(finished(&Value::Null).collect());
        }
        "session.schedule_created" if data["recurring"] != false || data["selfPaced"] == true => {
            let every = fields::amount(&data["intervalMs"]).map(|millis| (millis / 1000.0) as i64);
            let prompt = fields::sanitized(&data["prompt"], text::NAME);
            Signal::Scheduled(Some(Schedule { every, prompt, recurring: true, ..Schedule::default() }))
        }
        "session.schedule_cancelled" => Signal::Scheduled(None),
        // The next request follows at once, if there is one.
        "assistant.turn_end" => Signal::Quiet,
        "abort" => Signal::Interrupted,
        "session.error" => Signal::Failed(failure(data)),
        "session.compaction_start" => Signal::Compacting,
        "session.compaction_complete" => {
            let tokens = Signal::Tokens(data["postCompactionTokens"].as_u64());
            return Some(
                [Signal::Compacted].into_iter().chain((data["success"] == true).then_some(tokens)).collect(),
            );
        }
        "session.shutdown" => Signal::Closed,
        _ => return None,
    }])
}

fn prompt(data: &Value) -> Vec<Signal> {
    if data["source"].as_str().is_some_and(|source| source.starts_with("schedule")) {
        let by = Signal::Triggered { by: Trigger::Schedule, text: None };
        return vec![Signal::Prompted { text: None }, by, Signal::CycleBegan];
    }
    // Skills, other agents and autopilot write as the user too.
    if data["source"].as_str().is_some_and(|source| source != "user")
        || data["isAutopilotContinuation"] == true
    {
        return Vec::new();
    }
    let text = fields::sanitized(&data["content"], text::NAME);
    vec![Signal::facts(Facts { last_prompt: text.clone(), ..Facts::default() }), Signal::Prompted { text }]
}

/// A long reply comes in chunks, and any but the last may be followed by one that calls a tool.
fn is_final(message: &Value) -> bool {
    let chunk = message["chunkIndex"].as_u64().zip(message["chunkCount"].as_u64());
    message["toolRequests"].as_array().is_none_or(Vec::is_empty)
        && chunk.is_none_or(|(index, count)| index >= count.saturating_sub(1))
}

fn failure(data: &Value) -> Failure {
    let kind = match (data["errorType"].as_str(), data["statusCode"].as_u64()) {
        (Some("rate_limit" | "quota"), _) | (_, Some(429)) => "rate_limit",
        (Some("authentication" | "authorization"), _) => "authentication_failed",
        (_, Some(500..)) => "server_error",
        _ => "error",
    };
    Failure { kind: kind.into(), message: data["message"].as_str().and_then(fields::api_error) }
}

fn description(kind: &str, data: &Value) -> Option<Vec<Signal>> {
    let model =
        |name| Signal::facts(Facts { model: fields::sanitized(name, text::NAME), ..Facts::default() });
    Some(match kind {
        "session.start" | "session.resume" => vec![model(&data["selectedModel"])],
        "session.model_change" => vec![model(&data["newModel"])],
        "session.usage_record" => {
            // Its errands, such as naming the session, are logged too.
            let usage = Some(&data["usage"]).filter(|usage| {
                usage["interactionType"].as_str().is_none_or(|kind| kind == "conversation-agent")
            })?;
            let window = usage["maxPromptTokens"].as_u64().map(Signal::Window);
            let tokens = usage["inputTokens"].as_u64().map(|tokens| Signal::Tokens(Some(tokens)));
            let name =
                usage.get("modelDisplayName").filter(|name| name.is_string()).unwrap_or(&usage["model"]);
            [model(name)].into_iter().chain(window).chain(tokens).collect()
        }
        _ => return None,
    })
}

fn subagent(kind: &str, data: &Value, id: &str) -> Option<Vec<Signal>> {
    Some(vec![match kind {
        "subagent.started" => Signal::SubagentStarted(Subagent {
            id: id.into(),
            name: ["agentDescription", "agentDisplayName"]
                .iter()
                .find_map(|name| fields::sanitized(&data[name], text::NAME)),
            background: data["executionMode"] == "background",
        }),
        // One that is woken by a message neither starts nor completes again.
        "assistant.turn_start" => Signal::SubagentStarted(Subagent { id: id.into(), ..Subagent::default() }),
        "assistant.message" if is_final(data) => Signal::SubagentStopped { id: id.into() },
        "subagent.completed" | "subagent.failed" | "abort" | "session.error" => {
            Signal::SubagentStopped { id: id.into() }
        }
        _ => return None,
    }])
}

/// Tool calls and dialogs, which the main agent and subagents both have.
fn work(kind: &str, data: &Value, actor: Option<String>) -> Option<Vec<Signal>> {
    let id = fields::id(&data["toolCallId"]);
    Some(match kind {
        "tool.execution_start" => {
            let call = Call { id, actor, ..tools::call(&data["toolName"], &data["arguments"]) };
            let dialog = tools::own_dialog(&call, &data["arguments"]).map(Signal::Asked);
            [Signal::CallStarted(call)].into_iter().chain(dialog).collect()
        }
        "tool.execution_complete" => {
            vec![Signal::CallEnded(Call { id: Some(id?), actor, ..Call::default() })]
        }
        // A dialog goes by its request's id, since one call can raise several.
        "permission.requested" if data["resolvedByHook"] != true => {
            let mut ask = tools::permission(&data["permissionRequest"]);
            (ask.call.id, ask.call.actor) = (fields::id(&data["requestId"]), actor);
            vec![Signal::Asked(ask)]
        }
        "permission.completed" => vec![Signal::CallApproved { id: fields::id(&data["requestId"])? }],
        _ => return None,
    })
}
