//! One line of a rollout, Codex's transcript.

use serde_json::Value;

use super::{limits, tools};
use crate::agents::{calls, fields};
use crate::session::{Ask, AskKind, Call, Facts, Failure, Setback, Signal, text};

pub fn decode(line: &Value) -> Vec<Signal> {
    let body = &line["payload"];
    match line["type"].as_str() {
        // Going back to an earlier prompt starts another rollout for the same thread.
        Some("session_meta") if body["history_base"].is_object() && body["forked_from_id"].is_null() => {
            [Signal::facts(origin(body))].into_iter().chain(Signal::rewound()).collect()
        }
        Some("session_meta") => vec![Signal::facts(origin(body))],
        Some("turn_context") => vec![Signal::facts(settings(body))],
        Some("compacted") => vec![Signal::Tokens(None)],
        Some("event_msg") => event(body),
        Some("response_item") => response(body),
        _ => Vec::new(),
    }
}

fn origin(meta: &Value) -> Facts {
    Facts { branch: fields::sanitized(&meta["git"]["branch"], text::NAME), ..client(meta) }
}

/// What the rollout's header and the server both say of the program that opened a thread.
pub fn client(thread: &Value) -> Facts {
    let originator = thread["originator"].as_str().unwrap_or_default();
    let (host, unattended) = match originator {
        "codex_exec" => (None, Some(true)),
        "codex_vscode" => (Some("VS Code"), None),
        "Codex Desktop" => (Some("desktop"), None),
        sdk if sdk.starts_with("codex_sdk") => (Some("SDK"), Some(true)),
        _ => (None, None),
    };
    Facts {
        cwd: fields::absolute_path(&thread["cwd"]),
        launch_dir: fields::absolute_path(&thread["cwd"]),
        entrypoint: text::sanitize(originator, text::NAME),
        host: host.map(Into::into),
        unattended,
        steerable: Some(true),
        forked_from: super::key(&thread["forked_from_id"]).or_else(|| super::key(&thread["forkedFromId"])),
        side_panel: (thread["attached_thread"] == true || thread["threadSource"] == "tui_side_chat")
            .then_some(true),
        ..Facts::default()
    }
}

fn settings(settings: &Value) -> Facts {
    Facts {
        cwd: fields::absolute_path(&settings["cwd"]),
        model: fields::sanitized(&settings["model"], text::NAME),
        auto_review: settings["approvals_reviewer"].as_str().map(|reviewer| reviewer != "user"),
        ..Facts::default()
    }
}

fn event(event: &Value) -> Vec<Signal> {
    let window = |holder: &Value| holder["model_context_window"].as_u64().map(Signal::Window);
    match event["type"].as_str().unwrap_or_default() {
        // A prompt that a hook refuses, and the user's own `!command`, are tasks in which the model says nothing.
        "task_started" => window(event)
            .into_iter()
            .chain([Signal::Running, Signal::Setback(Some(Setback::Refused))])
            .collect(),
        "task_complete" if event["error"].is_null() => match fields::reply(&event["last_agent_message"]) {
            Some(reply) => vec![Signal::Finished { background: None }, reply],
            None => vec![Signal::Stopped],
        },
        "thread_rolled_back" => Signal::rewound().into(),
        "task_complete" => vec![Signal::Failed(failure(&event["error"]))],
        "turn_aborted" => vec![Signal::Interrupted],
        "thread_settings_applied" => vec![Signal::facts(settings(&event["thread_settings"]))],
        "item_completed" => item(&event["item"]),
        "token_count" => {
            let used = event["info"]["last_token_usage"]["total_tokens"].as_u64();
            let limits = limits::reading(&event["rate_limits"]).map(Signal::Limits);
            let tokens = used.map(|used| Signal::Tokens(Some(used)));
            [window(&event["info"]), tokens, limits, used.and(Some(Signal::Setback(None)))]
                .into_iter()
                .flatten()
                .collect()
        }
        _ => Vec::new(),
    }
}

fn failure(error: &Value) -> Failure {
    let info = &error["codex_error_info"];
    let named = info.as_str().or_else(|| Some(info.as_object()?.keys().next()?.as_str()));
    let kind = match named.unwrap_or("other") {
        "usage_limit_exceeded" | "rate_limit_exceeded" => "rate_limit",
        "internal_server_error" | "server_overloaded" => "server_error",
        "other" => "error",
        kind => kind,
    };
    Failure {
        kind: text::sanitize(kind, text::NAME).unwrap_or_else(|| "error".into()),
        message: error["message"].as_str().and_then(fields::api_error),
    }
}

/// A prompt as a title. The editor extension and the app put open files and selections ahead of it.
pub fn typed_text(prompt: &Value) -> Option<String> {
    let prompt = prompt.as_str()?;
    let request = prompt.rsplit_once("## My request for Codex:").map_or(prompt, |(_, request)| request);
    text::sanitize(request, text::NAME)
}

fn item(item: &Value) -> Vec<Signal> {
    match item["type"].as_str().unwrap_or_default() {
        "UserMessage" => {
            let mut parts = item["content"].as_array().into_iter().flatten();
            let text = parts.find_map(|part| typed_text(&part["text"]));
            let facts = Facts { last_prompt: text.clone(), ..Facts::default() };
            vec![Signal::facts(facts), Signal::Prompted { text }.echo()]
        }
        // The only sign of the dialog that offers to carry the plan out.
        "Plan" => {
            let detail = fields::sanitized(&item["text"], text::DETAIL);
            let call = Call { label: "Implement this plan?".into(), detail, ..Call::default() };
            let ask = Signal::Asked(Ask { after_turn: true, ..Ask::new(AskKind::Question, call) });
            [ask, Signal::Setback(None)].into_iter().chain(fields::reply(&item["text"])).collect()
        }
        "ExitedReviewMode" if item["review_output"].is_object() => {
            let verdict = fields::reply(&item["review_output"]["overall_explanation"]);
            [Signal::Setback(None)].into_iter().chain(verdict).collect()
        }
        // On request it is a task of its own. Within a turn, the model's next answer takes this back.
        "ContextCompaction" => vec![Signal::Setback(Some(Setback::Refused))],
        // A subagent that fails or is interrupted fires no hook.
        "SubAgentActivity" if item["kind"] == "completed" || item["kind"] == "interrupted" => {
            fields::id(&item["agent_thread_id"])
                .map(|id| Signal::SubagentStopped { id })
                .into_iter()
                .collect()
        }
        _ => Vec::new(),
    }
}

fn response(item: &Value) -> Vec<Signal> {
    let id = fields::id(&item["call_id"]);
    let tool = item["name"].as_str().unwrap_or_default();
    let (input, arguments) = (item["input"].as_str(), item["arguments"].as_str());
    let arguments: Value = arguments.and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default();
    let call = match (item["type"].as_str().unwrap_or_default(), tool) {
        ("function_call", "update_plan") => {
            return fields::steps(&arguments["plan"], "step").map(Signal::Plan).into_iter().collect();
        }
        ("function_call", _) => tools::call(tool, &arguments),
        ("custom_tool_call", "apply_patch") => calls::describe(tool, tools::patch(input.unwrap_or_default())),
        ("custom_tool_call", _) => tools::script(input.unwrap_or_default()),
        ("function_call_output" | "custom_tool_call_output", _) if id.is_some() => {
            return vec![Signal::CallEnded(Call { id, ..Call::default() }).echo()];
        }
        _ => return Vec::new(),
    };
    tools::started(Call { id, ..call }).into_iter().map(Signal::echo).collect()
}
