//! A hook's input.

use serde_json::Value;

use super::{PROGRAM, tools};
use crate::agents::{Sender, fields};
use crate::session::{Call, Event, Facts, Signal, Subagent, Via, text};
use crate::system::file;

pub fn decode(payload: &Value, sender: &Sender) -> Option<Event> {
    let key = super::key(&payload["session_id"])?;
    let name = payload["hook_event_name"].as_str()?;
    let mut facts = Facts { steerable: Some(true), ..sender.facts(&PROGRAM) };
    // A subagent's hooks carry its parent's session id, but a rollout, folder and model of its own.
    let mut signals = match fields::id(&payload["agent_id"]) {
        Some(id) => subagent(name, payload, &id).or_else(|| work(name, payload, Some(id)))?,
        None => {
            // A tool's hook has the directory that the call runs in.
            facts.cwd = fields::absolute_path(&payload["cwd"]).filter(|_| payload["tool_name"].is_null());
            // The hooks of `/review` name the reviewer's rollout, and have no `agent_id`.
            facts.transcript = fields::absolute_path(&payload["transcript_path"])
                .filter(|path| file::name(path).contains(key.id.as_str()));
            facts.model = fields::sanitized(&payload["model"], text::NAME);
            turn(name, payload, &mut facts).or_else(|| work(name, payload, None))?
        }
    };
    signals.insert(0, Signal::facts(facts));
    let folder = fields::absolute_path(&payload["cwd"]).filter(|_| payload["agent_id"].is_null());
    signals.extend(folder.map(Signal::FirstFolder));
    Some(Event::new(key, sender.at, Via::Hook, signals))
}

fn turn(name: &str, payload: &Value, facts: &mut Facts) -> Option<Vec<Signal>> {
    Some(vec![match name {
        "SessionStart" if payload["source"] == "compact" => Signal::Compacted,
        "SessionStart" => {
            facts.launch_dir.clone_from(&facts.cwd);
            Signal::Opened { resumed: payload["source"] == "resume" || payload["source"] == "fork" }
        }
        "UserPromptSubmit" => {
            facts.last_prompt = super::rollout::typed_text(&payload["prompt"]);
            Signal::Prompted { text: facts.last_prompt.clone() }
        }
        "PreCompact" => Signal::Compacting,
        "PostCompact" => Signal::Compacted,
        "Stop" => {
            let reply = fields::reply(&payload["last_assistant_message"]);
            return Some([Signal::Stopping].into_iter().chain(reply).collect());
        }
        "Interrupt" => Signal::Interrupted,
        "SessionEnd" => Signal::Closed,
        _ => return None,
    }])
}

fn subagent(name: &str, payload: &Value, id: &str) -> Option<Vec<Signal>> {
    Some(vec![match name {
        "SubagentStart" => Signal::SubagentStarted(Subagent {
            id: id.into(),
            name: fields::sanitized(&payload["agent_type"], text::NAME).filter(|kind| kind != "default"),
            background: true,
        }),
        "SubagentStop" | "Stop" | "Interrupt" => Signal::SubagentStopped { id: id.into() },
        _ => return None,
    }])
}

/// Tool calls and dialogs, which the main agent and subagents both have.
fn work(name: &str, payload: &Value, actor: Option<String>) -> Option<Vec<Signal>> {
    let (tool, input) = (payload["tool_name"].as_str().unwrap_or_default(), &payload["tool_input"]);
    let call =
        || Call { id: fields::id(&payload["tool_use_id"]), actor: actor.clone(), ..tools::call(tool, input) };
    Some(match name {
        "PreToolUse" => tools::started(call()),
        "PermissionRequest" => vec![Signal::Asked(tools::dialog(call(), input))],
        "PostToolUse" => vec![Signal::CallEnded(call())],
        // A refused or yielded call has no PostToolUse, but the model is asked again only once none waits.
        "PreModelRequest" if payload["kind"] == "sampling" => {
            let main_turn = actor.is_none().then_some([Signal::Compacted, Signal::Running]);
            [Signal::CallsEnded { actor }].into_iter().chain(main_turn.into_iter().flatten()).collect()
        }
        _ => return None,
    })
}
