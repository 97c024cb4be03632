//! A hook's input. Calls have no ids, so they are matched by what they do.

use serde_json::Value;

use super::{NAME, PROGRAM};
use crate::agents::calls::{self, Doing};
use crate::agents::input::{self, Change};
use crate::agents::{Sender, fields};
use crate::session::{Ask, AskKind, Call, Event, Facts, Key, Signal, Via, text};

/// The details of a dialog that say what it would do.
const SHOWN: [&str; 7] = ["command", "filePath", "fileDiff", "prompt", "urls", "serverName", "toolName"];

pub fn decode(payload: &Value, sender: &Sender) -> Option<Event> {
    let key = Key::parse(NAME, payload["session_id"].as_str()?)?;
    let mut facts = Facts {
        cwd: fields::absolute_path(&payload["cwd"]),
        launch_dir: fields::absolute_path(&payload["cwd"]),
        transcript: fields::absolute_path(&payload["transcript_path"]),
        steerable: Some(true),
        ..sender.facts(&PROGRAM)
    };
    let (tool, input) = (payload["tool_name"].as_str().unwrap_or_default(), &payload["tool_input"]);
    // PreCompress is left out: it fires before every model request, whether or not anything is compressed.
    let mut signals = match payload["hook_event_name"].as_str()? {
        "SessionStart" => vec![Signal::Opened { resumed: payload["source"] == "resume" }],
        "SessionEnd" => vec![Signal::Closed],
        "BeforeAgent" => {
            facts.last_prompt = fields::sanitized(&payload["prompt"], text::NAME);
            vec![Signal::Prompted { text: facts.last_prompt.clone() }]
        }
        "AfterAgent" => {
            let said = Some(&payload["prompt_response"]).filter(|said| *said != "[no response text]");
            [Signal::Finished { background: None }].into_iter().chain(said.and_then(fields::reply)).collect()
        }
        "BeforeTool" => vec![Signal::CallStarted(call(tool, input))],
        "AfterTool" => {
            let plan = (tool == "write_todos").then(|| fields::steps(&input["todos"], "description"));
            [Signal::CallEnded(call(tool, input))]
                .into_iter()
                .chain(plan.flatten().map(Signal::Plan))
                .collect()
        }
        // Dialogs come one at a time, so a new one means that the last was answered.
        "Notification" if payload["notification_type"] == "ToolPermission" => {
            vec![Signal::Answered { actor: None }, Signal::Asked(dialog(&payload["details"]))]
        }
        _ => return None,
    };
    signals.insert(0, Signal::facts(facts));
    Some(Event::new(key, sender.at, Via::Hook, signals))
}

fn call(tool: &str, input: &Value) -> Call {
    let field = |name: &str| input[name].as_str();
    let doing = match tool {
        "run_shell_command" => Doing::Run(field("command")),
        "read_file" | "read_many_files" => Doing::Read(field("file_path")),
        "list_directory" => Doing::Read(field("dir_path")),
        "replace" => Doing::Edit(field("file_path")),
        "write_file" => Doing::Write(field("file_path")),
        "glob" | "grep_search" => Doing::Search(field("pattern")),
        "google_web_search" => Doing::Search(field("query")),
        "web_fetch" => Doing::Fetch(field("url").or(field("prompt"))),
        "invoke_agent" => Doing::Delegate(field("agent_name")),
        "ask_user" => return calls::question(tool, input),
        "write_todos" => Doing::Named("planning", None),
        _ => Doing::Other,
    };
    calls::describe(tool, doing)
}

/// It names no tool, so the end of any call closes it: no tool runs while a dialog is up.
fn dialog(details: &Value) -> Ask {
    let field = |name: &str| details[name].as_str();
    let doing = match field("type") {
        // The question itself came with the call.
        Some("ask_user") => return Ask::new(AskKind::Question, Call::default()),
        Some("exec") => Doing::Run(field("command")),
        Some("edit") => Doing::Edit(field("filePath")),
        Some("info") if details["urls"][0].is_string() => Doing::Fetch(details["urls"][0].as_str()),
        _ => Doing::Named(field("toolDisplayName").or(field("title")).unwrap_or("permission"), None),
    };
    // An edit also carries the whole file, twice.
    let shown = details.as_object().into_iter().flatten().filter(|(name, _)| SHOWN.contains(&name.as_str()));
    let shown: Value = shown.map(|(name, value)| (name, value.clone())).collect();
    let input = field("type").and_then(|kind| input::describe(kind, &shown, Change::Patch("fileDiff")));
    Ask { input, ..Ask::new(AskKind::Permission, Call { tool: String::new(), ..calls::describe("", doing) }) }
}
