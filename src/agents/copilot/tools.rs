//! Copilot's tools, and the dialogs that they raise.

use serde_json::{Value, json};

use crate::agents::calls::{self, Doing};
use crate::agents::fields;
use crate::agents::input::{self, Change};
use crate::session::{Ask, AskKind, Call};

/// The fields of a permission request that say what it would do. The rest is Copilot's analysis of them.
const SHOWN: [&str; 13] = [
    "fullCommandText",
    "intention",
    "warning",
    "fileName",
    "diff",
    "path",
    "url",
    "serverName",
    "toolName",
    "args",
    "toolArgs",
    "fact",
    "extensionName",
];

pub fn call(tool: &Value, arguments: &Value) -> Call {
    let tool = tool.as_str().unwrap_or_default();
    let field = |name: &str| arguments[name].as_str();
    let doing = match tool {
        "bash" | "powershell" => Doing::Run(field("command")),
        "view" => Doing::Read(field("path")),
        "edit" | "str_replace_editor" | "apply_patch" => Doing::Edit(field("path")),
        "create" => Doing::Write(field("path")),
        "grep" | "rg" | "glob" => Doing::Search(field("pattern")),
        "web_search" => Doing::Search(field("query")),
        "web_fetch" => Doing::Fetch(field("url")),
        "task" => Doing::Delegate(field("description")),
        "ask_user" => {
            let asked = calls::describe(tool, Doing::Ask(field("message").or(field("question"))));
            return Call { options: options(arguments), ..asked };
        }
        "exit_plan_mode" => Doing::Named("plan approval", field("summary")),
        _ => Doing::Other,
    };
    calls::describe(tool, doing)
}

/// Those of a form's first field, or of a plain question.
fn options(arguments: &Value) -> Vec<String> {
    let first = arguments["requestedSchema"]["properties"].as_object().and_then(|form| form.values().next());
    fields::options(&json!({"options": first.map_or(&arguments["choices"], |field| &field["enum"])}))
}

/// The dialog of a tool that does nothing but ask.
pub fn own_dialog(call: &Call, arguments: &Value) -> Option<Ask> {
    match call.tool.as_str() {
        "ask_user" => Some(Ask::new(AskKind::Question, call.clone())),
        "exit_plan_mode" => {
            let input = input::describe(&call.tool, arguments, Change::None);
            Some(Ask { input, ..Ask::new(AskKind::Permission, call.clone()) })
        }
        _ => None,
    }
}

pub fn permission(request: &Value) -> Ask {
    let field = |name: &str| request[name].as_str();
    let kind = field("kind").unwrap_or("permission");
    let doing = match kind {
        "shell" => Doing::Run(field("fullCommandText")),
        "write" => Doing::Edit(field("fileName")),
        "read" => Doing::Read(field("path")),
        "url" => Doing::Fetch(field("url")),
        _ => Doing::Named(field("toolName").unwrap_or(kind), field("intention")),
    };
    let shown = request.as_object().into_iter().flatten().filter(|(name, _)| SHOWN.contains(&name.as_str()));
    let mut shown: Value = shown.map(|(name, value)| (name, value.clone())).collect();
    // Its header would read as lines taken out and put in.
    if let Some(hunks) = field("diff").and_then(|diff| diff.get(diff.find("\n@@ ")? + 1..)) {
        shown["diff"] = hunks.into();
    }
    let input = input::describe(kind, &shown, Change::Patch("diff"));
    Ask { input, ..Ask::new(AskKind::Permission, calls::describe(kind, doing)) }
}
