//! Says what a tool call does, in the same words for every agent.

use std::path::Path;

use serde_json::Value;

use super::fields;
use crate::session::{Call, text};
use crate::system::file;

const LABEL: usize = 60;
const MAX_QUESTIONS: usize = 12;

/// How labels begin, and how they begin while the call still waits for permission.
const REQUESTS: [(&str, &str); 7] = [
    ("running", "run"),
    ("reading", "read"),
    ("editing", "edit"),
    ("writing", "write"),
    ("searching", "search"),
    ("fetching", "fetch"),
    ("updating", "update"),
];

/// `wants to write a.py` for `writing a.py`. Any other label reads as a request already.
pub fn as_request(label: &str) -> String {
    let (first, rest) = label.split_at(label.find(' ').unwrap_or(label.len()));
    let verb = REQUESTS.iter().find(|(doing, _)| *doing == first);
    verb.map_or_else(|| label.into(), |(_, verb)| format!("wants to {verb}{rest}"))
}

/// What a call does, with its raw subject. The subject is `None` when it is missing or oversized.
#[derive(Clone, Copy)]
pub enum Doing<'a> {
    Run(Option<&'a str>),
    Read(Option<&'a str>),
    Edit(Option<&'a str>),
    Write(Option<&'a str>),
    Search(Option<&'a str>),
    Fetch(Option<&'a str>),
    Delegate(Option<&'a str>),
    Ask(Option<&'a str>),
    /// A fixed label, and more detail if there is any.
    Named(&'a str, Option<&'a str>),
    /// Only the tool's name is known.
    Other,
}

/// The caller fills in `id` and `actor`.
pub fn describe(tool: &str, doing: Doing) -> Call {
    let tool = text::sanitize(tool, text::NAME).unwrap_or_else(|| "tool".into());
    let (prefix, subject, bare) = match doing {
        Doing::Run(command) => ("$ ", command, "running a command"),
        Doing::Read(path) => ("reading ", path, "reading"),
        Doing::Edit(path) => ("editing ", path, "editing"),
        Doing::Write(path) => ("writing ", path, "writing"),
        Doing::Search(pattern) => ("searching ", pattern, "searching"),
        Doing::Fetch(url) => ("fetching ", url, "fetching"),
        Doing::Delegate(task) => ("subagent: ", task, "running a subagent"),
        Doing::Ask(question) => ("", question, "a question"),
        Doing::Named(label, detail) => ("", detail, label),
        Doing::Other => ("", None, ""),
    };
    let detail = subject.and_then(|subject| text::sanitize(subject, text::DETAIL));
    let brief = match doing {
        Doing::Read(_) | Doing::Edit(_) | Doing::Write(_) => {
            subject.and_then(|path| text::sanitize(file::name(Path::new(path)), LABEL))
        }
        Doing::Named(..) => None,
        _ => detail.clone(),
    };
    let label = match brief {
        // Not redacted again: on one line, a flag could pass for the previous command's.
        Some(brief) => Some(text::cut(format!("{prefix}{brief}"), LABEL)),
        None if bare.is_empty() => {
            text::sanitize(&tool.trim_start_matches("mcp__").replacen("__", ": ", 1), LABEL)
        }
        None => text::sanitize(bare, LABEL),
    };
    Call { label: label.unwrap_or_else(|| tool.clone()), tool, detail, ..Call::default() }
}

/// Named for the first of its questions, which is the one that its dialog opens on.
pub fn question(tool: &str, input: &Value) -> Call {
    let first = &input["questions"][0];
    let asked = first["question"].as_str().or(first["title"].as_str());
    let questions =
        input["questions"].as_array().into_iter().flatten().take(MAX_QUESTIONS).map(fields::question);
    Call {
        options: fields::options(first),
        questions: questions.collect(),
        ..describe(tool, Doing::Ask(asked))
    }
}

/// The call as named for the question that is on the screen, if that is a later one.
pub fn as_showing(call: &Call) -> Option<Call> {
    let question = call.questions.get(call.showing).filter(|_| call.showing > 0)?;
    Some(Call {
        label: text::cut(question.text.clone(), LABEL),
        detail: Some(question.text.clone()),
        options: question.options.iter().map(|option| option.label.clone()).collect(),
        ..call.clone()
    })
}
