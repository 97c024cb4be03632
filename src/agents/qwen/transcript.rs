//! One line of a chat's transcript. What hooks report sooner is an echo.

use serde_json::Value;

use super::tools;
use crate::agents::fields;
use crate::session::{Call, Facts, Failure, Reply, Signal, Trigger, text};

pub fn decode(line: &Value) -> Vec<Signal> {
    let details = &line["systemPayload"];
    match (line["type"].as_str(), line["subtype"].as_str()) {
        _ if line["isSidechain"] == true => Vec::new(),
        (Some("user"), None) => {
            let first = || parts(line).find_map(|part| fields::sanitized(&part["text"], text::NAME));
            let text = fields::sanitized(&details["displayText"], text::NAME).or_else(first);
            let facts = Signal::facts(Facts { last_prompt: text.clone(), ..Facts::default() });
            vec![facts.echo(), Signal::Prompted { text }.echo()]
        }
        // A background subagent's result starts a turn with no hook.
        (Some("user"), Some("notification")) => vec![Signal::Running],
        (Some("user"), Some("cron")) => vec![Signal::Triggered { by: Trigger::Schedule, text: None }],
        (Some("assistant"), None) => reply(line),
        (Some("tool_result"), _) if line["toolCallResult"]["status"] == "cancelled" => {
            vec![Signal::Interrupted.echo()]
        }
        (Some("tool_result"), _) => {
            let call = |id| Call { id: Some(id), ..Call::default() };
            Vec::from_iter(
                fields::id(&line["toolCallResult"]["callId"]).map(|id| Signal::CallEnded(call(id)).echo()),
            )
        }
        (Some("system"), Some("custom_title")) => {
            let name = fields::sanitized(&details["customTitle"], text::NAME);
            let (title, generated_title) =
                if details["titleSource"] == "auto" { (None, name) } else { (name, None) };
            vec![Signal::facts(Facts { title, generated_title, ..Facts::default() })]
        }
        (Some("system"), Some("rewind")) => Signal::rewound().into(),
        (Some("system"), Some("ui_telemetry")) => Vec::from_iter(failure(line, &details["uiEvent"])),
        _ => Vec::new(),
    }
}

fn parts(line: &Value) -> impl Iterator<Item = &Value> {
    line["message"]["parts"].as_array().into_iter().flatten().filter(|part| part["thought"] != true)
}

fn reply(line: &Value) -> Vec<Signal> {
    let tokens = line["usageMetadata"]["promptTokenCount"].as_u64();
    let mut signals = vec![Signal::facts(Facts {
        model: fields::sanitized(&line["model"], text::NAME),
        ..Facts::default()
    })];
    signals.extend(line["contextWindowSize"].as_u64().map(Signal::Window));
    signals.extend(tokens.map(|tokens| Signal::Tokens(Some(tokens))));
    let started = |call: &Value| {
        let described = tools::call(call["name"].as_str()?, &call["args"]);
        Some(Signal::CallStarted(Call { id: fields::id(&call["id"]), ..described }))
    };
    let mut turn: Vec<_> = parts(line).filter_map(|part| started(&part["functionCall"])).collect();
    if turn.is_empty() {
        let said: String = parts(line).filter_map(|part| part["text"].as_str()).collect();
        // A reply that Esc cut short was never counted.
        turn.push(tokens.map_or(Signal::Interrupted, |_| Signal::Finished { background: None }));
        turn.extend(tokens.and(Reply::parse(&said)).map(Signal::Replied));
    }
    signals.extend(turn.into_iter().map(Signal::echo));
    signals
}

/// Subagents' requests and Qwen Code's own errands fail here too. A turn's prompt id is `<session>########<n>`.
fn failure(line: &Value, event: &Value) -> Option<Signal> {
    let rest = event["prompt_id"].as_str()?.strip_prefix(line["sessionId"].as_str()?)?;
    (event["event.name"] == "qwen-code.api_error" && rest.starts_with("##")).then(|| {
        let kind = if event["status_code"] == 429 { "rate_limit" } else { "error" };
        let message = event["error_message"].as_str().and_then(fields::api_error);
        Signal::Failed(Failure { kind: kind.into(), message }).echo()
    })
}
