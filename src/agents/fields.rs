//! Reads single fields of another program's JSON. A missing or mistyped one is `None`.

use std::path::PathBuf;

use serde_json::Value;

use crate::session::{Choice, Millis, PlanChange, Question, Reply, Signal, Step, StepStatus, text};

const MAX_ID: usize = 128;
const MAX_PATH: usize = 4096;
const MAX_STEPS: usize = 200;
const MAX_OPTIONS: usize = 12;

/// Text that is safe to show and store.
pub fn sanitized(value: &Value, max: usize) -> Option<String> {
    text::sanitize(value.as_str()?, max)
}

/// An id that is only ever compared, never shown.
pub fn id(value: &Value) -> Option<String> {
    let id = value.as_str().map(Into::into).or_else(|| value.as_u64().map(|number| number.to_string()));
    id.filter(|id: &String| !id.is_empty() && id.len() <= MAX_ID)
}

pub fn absolute_path(value: &Value) -> Option<PathBuf> {
    value.as_str().filter(|path| path.starts_with('/') && path.len() <= MAX_PATH).map(Into::into)
}

/// Epoch milliseconds, which may be fractional. Anything past the year 9000 is not a time.
pub fn millis(value: &Value) -> Option<Millis> {
    value.as_f64().filter(|time| (1.0..2.2e14).contains(time)).map(|time| time as Millis)
}

pub fn amount(value: &Value) -> Option<f64> {
    value.as_f64().filter(|amount| (0.0..1e12).contains(amount))
}

pub fn percent(value: &Value) -> Option<f64> {
    value.as_f64().filter(|percent| (0.0..=100.0).contains(percent))
}

/// A whole to-do list, each item having a `status` and its text under `name`.
pub fn steps(list: &Value, name: &str) -> Option<PlanChange> {
    let kept = list.as_array()?.iter().filter(|item| item["status"] != "cancelled").take(MAX_STEPS);
    let step = |(index, item): (usize, &Value)| Step {
        id: index.to_string(),
        text: sanitized(&item[name], text::LINE).unwrap_or_default(),
        status: item["status"].as_str().and_then(StepStatus::parse).unwrap_or_default(),
    };
    Some(PlanChange::Replace(kept.enumerate().map(step).collect()))
}

/// An error's message. Agents often pass on the whole JSON body of the API's reply.
pub fn api_error(report: &str) -> Option<String> {
    let body: Value = serde_json::from_str(report).unwrap_or_default();
    text::sanitize(body["error"]["message"].as_str().unwrap_or(report), text::DETAIL)
}

/// What kind of failure an HTTP status is.
pub fn failure_kind(status: Option<u64>) -> &'static str {
    match status {
        Some(401) => "authentication_failed",
        Some(429) => "rate_limit",
        Some(500..600) => "server_error",
        _ => "error",
    }
}

pub fn reply(value: &Value) -> Option<Signal> {
    Reply::parse(value.as_str()?).map(Signal::Replied)
}

/// The answers offered for a question, each a text or an object with a `label`.
pub fn options(question: &Value) -> Vec<String> {
    let label = |option: &Value| sanitized(option.get("label").unwrap_or(option), text::NAME);
    question["options"].as_array().into_iter().flatten().filter_map(label).take(MAX_OPTIONS).collect()
}

/// Its options keep their places, since an answer names them by number.
pub fn question(question: &Value) -> Question {
    let choice = |option: &Value| Choice {
        label: sanitized(option.get("label").unwrap_or(option), text::LINE).unwrap_or_default(),
        description: sanitized(&option["description"], text::DETAIL),
    };
    Question {
        text: sanitized(question.get("question").unwrap_or(&question["title"]), text::DETAIL)
            .unwrap_or_default(),
        multiple: question["multiSelect"] == true || question["multiple"] == true,
        options: question["options"].as_array().into_iter().flatten().map(choice).take(MAX_OPTIONS).collect(),
    }
}
