//! One line of a transcript.

use serde_json::Value;

use super::{model, origin, prompt, team, tools};
use crate::agents::fields;
use crate::session::{Call, Facts, Failure, Reply, Signal, Subagent, Trigger, text};

const SMALL_WINDOW: u64 = 200_000;
const LARGE_WINDOW: u64 = 1_000_000;

pub fn decode(line: &Value) -> Vec<Signal> {
    if line["isSidechain"] == true {
        return Vec::new();
    }
    let name = |field: &str| fields::sanitized(&line[field], text::NAME);
    let none = Facts::default;
    let signal = match line["type"].as_str().unwrap_or_default() {
        "user" => return user(line),
        "assistant" => return assistant(line),
        "system" => return system(line),
        "custom-title" => Some(Signal::facts(Facts { title: name("customTitle"), ..none() })),
        "ai-title" => Some(Signal::facts(Facts { generated_title: name("aiTitle"), ..none() })),
        "last-prompt" => Some(Signal::facts(Facts {
            last_prompt: line["lastPrompt"].as_str().and_then(typed_text),
            ..none()
        })),
        "relocated" => {
            Some(Signal::facts(Facts { launch_dir: fields::absolute_path(&line["relocatedCwd"]), ..none() }))
        }
        "cost-state" => Some(Signal::facts(Facts {
            cost_usd: fields::amount(&line["totalCostUSD"]),
            lines_added: line["totalLinesAdded"].as_u64(),
            lines_removed: line["totalLinesRemoved"].as_u64(),
            ..none()
        })),
        "call-started" => fields::id(&line["toolUseId"]).map(|id| Signal::CallApproved { id }),
        "declined-call" => ended(&line["call"]["id"]),
        // The only word of a loop that Esc has called off.
        "attachment" if line["attachment"]["type"] == "session_cron_carry" => line["attachment"]["tasks"]
            .as_array()
            .filter(|tasks| tasks.is_empty())
            .map(|_| Signal::Scheduled(None)),
        "continued-in" => Some(Signal::Withdrawn),
        _ => None,
    };
    signal.into_iter().collect()
}

/// A prompt as a title; `None` for what Claude Code submits by itself.
pub fn typed_text(prompt: &str) -> Option<String> {
    text::sanitize(prompt::typed(prompt)?, text::NAME)
}

/// A monitor's last notice has a status, and is a result like any other.
pub fn is_monitor_event(prompt: &str) -> bool {
    let head = prompt.split("<event>").next().unwrap_or_default();
    head.trim_start().starts_with("<task-notification>")
        && head.contains("<summary>Monitor event")
        && !head.contains("<status>")
}

fn blocks(line: &Value) -> impl Iterator<Item = &Value> {
    line["message"]["content"].as_array().into_iter().flatten()
}

fn first_text(line: &Value) -> Option<&str> {
    line["message"]["content"].as_str().or_else(|| blocks(line).find_map(|block| block["text"].as_str()))
}

/// The first text that a person typed, else the first text. An editor's tags come in blocks of their own.
fn prompt_text(line: &Value) -> &str {
    let texts = line["message"]["content"]
        .as_str()
        .into_iter()
        .chain(blocks(line).filter_map(|block| block["text"].as_str()));
    texts.into_iter().find_map(prompt::typed).or_else(|| first_text(line)).unwrap_or_default()
}

fn ended(id: &Value) -> Option<Signal> {
    Some(Signal::CallEnded(Call { id: Some(fields::id(id)?), ..Call::default() }))
}

fn user(line: &Value) -> Vec<Signal> {
    let results: Vec<_> = blocks(line).filter(|block| block["type"] == "tool_result").collect();
    if !results.is_empty() {
        let ends = results.iter().flat_map(|result| {
            let id = &result["tool_use_id"];
            ended(id).into_iter().chain(fields::id(id).map(|id| Signal::SubagentStopped { id }.echo()))
        });
        let result = &line["toolUseResult"];
        // Without hooks nothing would say that the teammate has stopped, so it is not counted.
        let led = team::spawned(result).map(|[led, _]| led);
        return ends.chain(tools::effect_of_result(result).map(Signal::echo)).chain(led).collect();
    }
    let raw = prompt_text(line);
    if raw.starts_with("[Request interrupted by user") {
        return vec![Signal::Interrupted];
    }
    if team::is_message(raw) {
        let turn = [
            Signal::Prompted { text: None }.echo(),
            Signal::Triggered { by: Trigger::User, text: None },
            Signal::Running,
        ];
        return team::member(line).into_iter().chain(turn).collect();
    }
    let notifies = raw.starts_with("<task-notification>");
    // Older versions have no `turnOrigin`. Local commands start no turn, and are logged as the user's too.
    let plain = line["isMeta"] != true && line["isCompactSummary"] != true && !raw.starts_with(['<', '/']);
    if !(line["turnOrigin"].is_string() || notifies || plain) {
        return Vec::new();
    }
    let text = typed_text(raw).filter(|_| line["turnOrigin"] != "scheduled");
    let mut facts =
        Facts { last_prompt: text.clone(), cwd: fields::absolute_path(&line["cwd"]), ..Facts::default() };
    if let Some(entrypoint) = line["entrypoint"].as_str().filter(|_| line["turnOrigin"] == "sdk") {
        origin::apply_entrypoint(&mut facts, entrypoint);
    }
    let mut signals = vec![Signal::facts(facts).echo(), Signal::Prompted { text }.echo()];
    let by = match line["turnOrigin"].as_str() {
        Some("scheduled") => Some(Trigger::Schedule),
        Some("human") => Some(Trigger::User),
        _ => is_monitor_event(raw).then_some(Trigger::Monitor),
    };
    signals.extend(by.map(|by| Signal::Triggered { by, text: typed_text(raw) }));
    signals.extend(team::member(line));
    if notifies {
        let task = raw.split_once("<task-id>").and_then(|(_, rest)| rest.split_once('<'));
        signals
            .extend(task.and_then(|(id, _)| fields::id(&id.into())).map(|id| Signal::SubagentStopped { id }));
    }
    // No hook fires when a queued prompt starts its turn.
    if notifies || line["promptSource"] == "queued" {
        signals.push(Signal::Running);
    }
    signals
}

fn assistant(line: &Value) -> Vec<Signal> {
    let message = &line["message"];
    if line["isApiErrorMessage"] == true {
        return vec![Signal::Failed(Failure {
            kind: fields::sanitized(&line["error"], text::NAME).unwrap_or_else(|| "error".into()),
            message: first_text(line).and_then(|message| text::sanitize(message, text::DETAIL)),
        })];
    }
    if message["model"] == "<synthetic>" {
        return Vec::new();
    }
    let mut signals = Vec::from_iter(model::signal(&message["model"]));
    let tokens = context_tokens(&message["usage"]);
    signals.extend(tokens.map(|tokens| Signal::Tokens(Some(tokens))));
    let models = [&message["model"], &line["requestedModel"]];
    let has_outgrown = tokens.is_some_and(|tokens| tokens > SMALL_WINDOW);
    if has_outgrown || models.iter().any(|model| model.as_str().is_some_and(|id| id.contains("[1m]"))) {
        signals.push(Signal::WindowGuessed(LARGE_WINDOW));
    }
    for block in blocks(line).filter(|block| block["type"] == "tool_use") {
        let call = Call { id: fields::id(&block["id"]), ..tools::call(&block["name"], &block["input"]) };
        let subagent = call.id.clone().filter(|_| tools::delegates(&call)).map(|id| {
            let name = fields::sanitized(&block["input"]["description"], text::NAME);
            Signal::SubagentStarted(Subagent { id, name, background: false })
        });
        let effect = tools::effect_of_input(&call.tool, &block["input"]);
        signals.extend(
            [Some(Signal::CallStarted(call)), subagent, effect].into_iter().flatten().map(Signal::echo),
        );
    }
    if message["stop_reason"] == "end_turn" && blocks(line).any(|block| block["type"] == "text") {
        signals.push(Signal::Finished { background: None }.echo());
        let texts: Vec<_> = blocks(line).filter_map(|block| block["text"].as_str()).collect();
        signals.extend(Reply::parse(&texts.join("\n\n")).map(Signal::Replied));
    }
    signals
}

/// All that the last request sent. Every line of one reply repeats it, so it is never summed.
pub fn context_tokens(usage: &Value) -> Option<u64> {
    // A reply that consulted the advisor took several requests, and its totals add them up.
    let is_own = |step: &&Value| {
        step["type"].as_str().is_some_and(|kind| kind.ends_with("message") && !kind.starts_with("advisor"))
    };
    let last = usage["iterations"].as_array().and_then(|steps| steps.iter().rfind(is_own));
    last.and_then(input_tokens).or_else(|| input_tokens(usage))
}

fn input_tokens(usage: &Value) -> Option<u64> {
    let parts = ["input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"];
    parts.iter().filter_map(|part| usage[part].as_u64()).reduce(u64::saturating_add).filter(|sum| *sum > 0)
}

fn system(line: &Value) -> Vec<Signal> {
    match line["subtype"].as_str().unwrap_or_default() {
        "turn_duration" => vec![Signal::Finished { background: None }],
        "compact_boundary" => {
            vec![Signal::Tokens(line["compactMetadata"]["postTokens"].as_u64()), Signal::Compacted]
        }
        "scheduled_task_fire" => vec![Signal::CycleBegan.echo()],
        "informational" => line["content"].as_str().and_then(continuation).into_iter().collect(),
        _ => Vec::new(),
    }
}

/// What a notice says about going on once a usage limit has reset.
fn continuation(notice: &str) -> Option<Signal> {
    match notice.split_once("set to continue automatically") {
        Some((_, when)) => {
            let when = when.split(" · ").next().and_then(|when| text::sanitize(when, text::NAME));
            Some(Signal::Continues(when.or_else(|| Some("by itself".into()))))
        }
        // Cancelled, stopped or turned off.
        None => notice.starts_with("Automatic continue").then_some(Signal::Continues(None)),
    }
}
