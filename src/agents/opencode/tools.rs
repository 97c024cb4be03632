//! OpenCode's tools, and its requests for permission to use them.

use serde_json::{Map, Value};

use crate::agents::calls::{self, Doing};
use crate::agents::fields;
use crate::agents::input::{self, Change};
use crate::session::{Ask, AskKind, Call};

pub fn call(tool: &str, input: &Value) -> Call {
    let field = |name: &str| input[name].as_str();
    let path = field("filePath").or(field("filepath"));
    let doing = match tool {
        "bash" => Doing::Run(field("command")),
        "read" => Doing::Read(path),
        "edit" | "apply_patch" => Doing::Edit(path),
        "write" => Doing::Write(path),
        "glob" | "grep" => Doing::Search(field("pattern")),
        "websearch" => Doing::Search(field("query")),
        "webfetch" => Doing::Fetch(field("url")),
        "task" => Doing::Delegate(field("description")),
        "question" => return calls::question(tool, input),
        "todowrite" => Doing::Named("planning", None),
        "external_directory" => Doing::Named("wants to work outside the project", path.or(field("command"))),
        "doom_loop" => Doing::Named("wants to repeat the same call", field("tool")),
        _ => Doing::Other,
    };
    calls::describe(tool, doing)
}

/// `input` is that of the call which asks. The request's own id closes the dialog: one call can ask twice.
pub fn permission(request: &Value, input: &Value) -> Ask {
    let name = request["permission"].as_str().unwrap_or("permission");
    let mut shown = request["metadata"].as_object().cloned().unwrap_or_default();
    // A diff is the whole of an edit. `files` repeats it, and so does the call's input.
    if let Some(Value::String(diff)) = shown.get_mut("diff") {
        *diff = without_headers(diff);
        shown.shift_remove("files");
    } else {
        let more: Map<_, _> = input.as_object().cloned().unwrap_or_default();
        more.into_iter().for_each(|(field, value)| _ = shown.entry(field).or_insert(value));
    }
    // An MCP tool's request says nothing of its arguments, so without them it can only be denied.
    let is_described = !shown.is_empty();
    let shown = Value::from(shown);
    let call = Call { id: fields::id(&request["id"]), ..call(name, &shown) };
    let input = input::describe(name, &shown, Change::Patch("diff")).filter(|_| is_described);
    Ask { input, ..Ask::new(AskKind::Permission, call) }
}

/// After each `Index: FILE` come a rule and the file's name twice, which would read as a changed line.
fn without_headers(diff: &str) -> String {
    let mut expected: &[&str] = &[];
    let is_kept = |line: &&str| {
        let is_header = expected.first().is_some_and(|start| line.starts_with(start));
        expected = match is_header {
            true => &expected[1..],
            false if line.starts_with("Index: ") => &["====", "--- ", "+++ "],
            false => &[],
        };
        !is_header
    };
    diff.split_inclusive('\n').filter(is_kept).collect()
}
