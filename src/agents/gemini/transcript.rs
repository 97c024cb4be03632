//! One line of a chat's transcript.

use serde_json::Value;

use crate::agents::fields;
use crate::session::{Facts, Failure, Signal, text};

/// The windows that Gemini CLI itself assumes; the transcript states none.
const WINDOW: u64 = 1_048_576;
const GEMMA_WINDOW: u64 = 256_000;
/// Notices of a turn that cannot go on, which come with no error.
const LIMITS: [&str; 2] = ["reached the maximum number of turns", "might exceed the context window limit"];

pub fn decode(line: &Value) -> Vec<Signal> {
    let content = line["content"].as_str().or(line["content"][0]["text"].as_str()).unwrap_or_default();
    match line["type"].as_str() {
        Some("info") if matches!(content, "Request cancelled." | "User cancelled the request.") => {
            vec![Signal::Interrupted]
        }
        // By a hook of the user's, and by their own answer to the dialog about a loop.
        Some("info") if content.starts_with("Agent execution stopped") => vec![Signal::Halted],
        Some("info") if content.ends_with("The request has been halted.") => vec![Signal::Interrupted],
        Some("info") if LIMITS.iter().any(|words| content.contains(words)) => vec![failure(content)],
        // A mistyped slash command is an `error` line too, and fails no turn.
        Some("error") => content.strip_prefix("[API Error: ").map(failure).into_iter().collect(),
        Some("gemini") => reply(line),
        None if line["$rewindTo"].is_string() => Signal::rewound().into(),
        _ => {
            let summary = fields::sanitized(&line["$set"]["summary"], text::NAME);
            let facts = |title| Signal::facts(Facts { generated_title: Some(title), ..Facts::default() });
            summary.map(facts).into_iter().collect()
        }
    }
}

fn failure(report: &str) -> Signal {
    let report = report.rsplit_once(']').map_or(report, |(report, _advice)| report);
    let has = |words: &[&str]| words.iter().any(|word| report.contains(word));
    let kind = match () {
        () if has(&["RESOURCE_EXHAUSTED", "quota"]) => "rate_limit",
        () if has(&["UNAVAILABLE", "INTERNAL"]) => "server_error",
        () => "error",
    };
    Signal::Failed(Failure { kind: kind.into(), message: fields::api_error(report) })
}

fn reply(line: &Value) -> Vec<Signal> {
    let Some(model) = fields::sanitized(&line["model"], text::NAME) else { return Vec::new() };
    let window = Signal::Window(if model.starts_with("gemma") { GEMMA_WINDOW } else { WINDOW });
    let tokens = line["tokens"]["input"].as_u64().map(|tokens| Signal::Tokens(Some(tokens)));
    // A message is written again once it has calls.
    let said = if line["toolCalls"][0].is_null() {
        fields::reply(&line["content"])
    } else {
        Some(Signal::ReplyGone)
    };
    [Signal::facts(Facts { model: Some(model), ..Facts::default() }), window]
        .into_iter()
        .chain(tokens)
        .chain(said)
        .collect()
}
