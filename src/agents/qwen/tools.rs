//! Qwen Code's tools: what a call does, and what it means for the plan and the subagents.

use serde_json::Value;

use crate::agents::calls::{self, Doing};
use crate::agents::fields;
use crate::agents::input::{self, Change};
use crate::session::{Ask, AskKind, Call, Signal, Subagent, text};

pub fn call(tool: &str, input: &Value) -> Call {
    let field = |name: &str| input[name].as_str();
    let doing = match tool {
        "run_shell_command" => Doing::Run(field("command")),
        "read_file" => Doing::Read(field("file_path")),
        "list_directory" => Doing::Read(field("path")),
        "edit" => Doing::Edit(field("file_path")),
        "notebook_edit" => Doing::Edit(field("notebook_path")),
        "write_file" => Doing::Write(field("file_path")),
        "glob" | "grep_search" => Doing::Search(field("pattern")),
        "web_search" => Doing::Search(field("query")),
        "web_fetch" => Doing::Fetch(field("url")),
        "agent" => Doing::Delegate(field("description")),
        "ask_user_question" => return calls::question(tool, input),
        "exit_plan_mode" => Doing::Named("plan approval", field("plan")),
        "todo_write" => Doing::Named("updating the plan", None),
        _ => Doing::Other,
    };
    calls::describe(tool, doing)
}

pub fn dialog(call: Call, fields: &Value) -> Ask {
    let change = match call.tool.as_str() {
        "ask_user_question" => return Ask::new(AskKind::Question, call),
        "edit" => Change::Edit("old_string", "new_string"),
        "write_file" => Change::Write("content"),
        _ => Change::None,
    };
    Ask { input: input::describe(&call.tool, fields, change), ..Ask::new(AskKind::Permission, call) }
}

/// What follows from a call that has succeeded.
pub fn effect(tool: &str, payload: &Value) -> Option<Signal> {
    match tool {
        "todo_write" => fields::steps(&payload["tool_input"]["todos"], "content").map(Signal::Plan),
        "agent" => {
            let result =
                Some(&payload["tool_response"]["returnDisplay"]).filter(|it| it["status"] == "background")?;
            let id = format!("{}-{}", result["subagentName"].as_str()?, payload["tool_call_id"].as_str()?);
            let name = fields::sanitized(&result["taskDescription"], text::NAME);
            Some(Signal::SubagentStarted(Subagent { id: fields::id(&id.into())?, name, background: true }))
        }
        _ => None,
    }
}
