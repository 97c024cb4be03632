//! Codex's tools. Hooks and the rollout name some of them differently.

use serde_json::Value;

use crate::agents::calls::{self, Doing};
use crate::agents::fields;
use crate::agents::input::{self, Change};
use crate::session::{Ask, AskKind, Call, Signal, text};

/// It holds the turn until it is answered. `request_user_input_async` does not.
const QUESTION: &str = "request_user_input";

pub fn call(tool: &str, input: &Value) -> Call {
    let command = input["command"].as_str().or(input["cmd"].as_str());

    let doing = match tool.trim_start_matches("collaboration") {
        "Bash" | "exec_command" | "shell_command" => Doing::Run(command),
        "apply_patch" => patch(command.unwrap_or_default()),
        QUESTION | "request_user_input_async" => return calls::question(tool, input),
        "spawn_agent" => Doing::Delegate(input["task_name"].as_str()),
        "wait_agent" => Doing::Named("waiting for a subagent", None),
        "view_image" => Doing::Read(input["path"].as_str()),
        "update_plan" => Doing::Named("planning", None),
        _ => Doing::Other,
    };
    let mut call = calls::describe(tool, doing);
    // Only the rollout has this field, and without hooks nothing else gives the reason for a request.
    if let (Some(detail), Some(reason)) =
        (&mut call.detail, fields::sanitized(&input["justification"], text::LINE))
    {
        *detail += &format!(" (Reason: {reason})");
    }
    call
}

/// Current models call tools from JavaScript. Without hooks, the script's text is all that there is.
pub fn script(code: &str) -> Call {
    let argument_of = |function: &str| {
        let (_, rest) = code.split_once(function)?;
        serde_json::Deserializer::from_str(rest).into_iter::<Value>().next()?.ok()
    };
    match (argument_of("tools.exec_command("), argument_of("tools.apply_patch(")) {
        (Some(arguments), _) => call("exec_command", &arguments),
        (_, Some(Value::String(text))) => calls::describe("apply_patch", patch(&text)),
        _ => calls::describe("exec", Doing::Named("running a script", None)),
    }
}

/// Goes by the first file that the patch names.
pub fn patch(text: &str) -> Doing<'_> {
    let header = text.lines().find_map(|line| line.strip_prefix("*** ")?.split_once(" File: "));
    match header {
        Some(("Add", path)) => Doing::Write(Some(path)),
        header => Doing::Edit(header.map(|(_, path)| path)),
    }
}

pub fn dialog(call: Call, fields: &Value) -> Ask {
    let change = if call.tool == "apply_patch" { Change::Patch("command") } else { Change::None };
    Ask { input: input::describe(&call.tool, fields, change), ..Ask::new(AskKind::Permission, call) }
}

pub fn started(call: Call) -> Vec<Signal> {
    let question = (call.tool == QUESTION).then(|| Signal::Asked(Ask::new(AskKind::Question, call.clone())));
    [Signal::CallStarted(call)].into_iter().chain(question).collect()
}
