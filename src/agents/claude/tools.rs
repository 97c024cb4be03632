//! Claude Code's tools: what a call does, and what it means for the plan, the loop and the subagents.

use serde_json::Value;

use crate::agents::calls::{self, Doing};
use crate::agents::input::{self, Change};
use crate::agents::{fields, schedule};
use crate::session::{Ask, AskKind, Call, PlanChange, Schedule, Signal, StepStatus, Subagent, text};

pub fn call(tool: &Value, input: &Value) -> Call {
    let tool = tool.as_str().unwrap_or_default();
    let field = |name: &str| input[name].as_str();
    let doing = match tool {
        "Bash" | "PowerShell" => Doing::Run(field("command")),
        "Read" => Doing::Read(field("file_path")),
        "Edit" | "MultiEdit" => Doing::Edit(field("file_path")),
        "NotebookEdit" => Doing::Edit(field("notebook_path")),
        "Write" => Doing::Write(field("file_path")),
        "Grep" | "Glob" => Doing::Search(field("pattern")),
        "WebSearch" => Doing::Search(field("query")),
        "WebFetch" => Doing::Fetch(field("url")),
        "Agent" | "Task" => Doing::Delegate(field("description")),
        "AskUserQuestion" => return calls::question(tool, input),
        "ExitPlanMode" => Doing::Named("plan approval", field("plan")),
        "TodoWrite" | "TaskCreate" | "TaskUpdate" => Doing::Named("updating the plan", None),
        _ => Doing::Other,
    };
    calls::describe(tool, doing)
}

pub fn dialog(call: Call, tool: &str, fields: &Value) -> Ask {
    let change = match tool {
        "AskUserQuestion" => return Ask::new(AskKind::Question, call),
        "Edit" => Change::Edit("old_string", "new_string"),
        "Write" => Change::Write("content"),
        "NotebookEdit" => Change::Write("new_source"),
        _ => Change::None,
    };
    let mut fields = fields.clone();
    // In prose, a space at the end of a line or an emoji's selector hides nothing.
    if let Some(Value::String(plan)) = fields.get_mut("plan").filter(|_| tool == "ExitPlanMode") {
        *plan = plan.replace('\u{fe0f}', "").lines().map(str::trim_end).collect::<Vec<_>>().join("\n");
    }
    Ask { input: input::describe(tool, &fields, change), ..Ask::new(AskKind::Permission, call) }
}

pub fn delegates(call: &Call) -> bool {
    matches!(call.tool.as_str(), "Agent" | "Task")
}

/// What follows from a call's input, given that it succeeds.
pub fn effect_of_input(tool: &str, input: &Value) -> Option<Signal> {
    let status = |item: &Value| item["status"].as_str().and_then(StepStatus::parse);
    Some(match tool {
        "TodoWrite" => Signal::Plan(fields::steps(&input["todos"], "content")?),
        "TaskUpdate" if input["status"] == "deleted" => {
            Signal::Plan(PlanChange::Remove { id: fields::id(&input["taskId"])? })
        }
        "TaskUpdate" => Signal::Plan(PlanChange::Put {
            id: fields::id(&input["taskId"])?,
            text: fields::sanitized(&input["subject"], text::LINE),
            status: status(input),
        }),
        "CronCreate" if input["recurring"] != false => {
            Signal::Scheduled(Some(schedule::of_job(input, "cron")))
        }
        "CronDelete" => Signal::Scheduled(None),
        _ => return None,
    })
}

/// What follows from a call's result. A transcript does not name the tool there, so this goes by shape.
pub fn effect_of_result(result: &Value) -> Option<Signal> {
    let scheduled = |schedule| Some(Signal::Scheduled(Some(schedule)));
    if let Some(subject) = fields::sanitized(&result["task"]["subject"], text::LINE) {
        let id = fields::id(&result["task"]["id"])?;
        Some(Signal::Plan(PlanChange::Put { id, text: Some(subject), status: None }))
    } else if result["isAsync"] == true {
        let name = fields::sanitized(&result["description"], text::NAME);
        Some(Signal::SubagentStarted(Subagent {
            id: fields::id(&result["agentId"])?,
            name,
            background: true,
        }))
    } else if result["scheduledFor"].is_number() && result["stopped"] == true {
        Some(Signal::Scheduled(None))
    } else if let next_at @ Some(_) = fields::millis(&result["scheduledFor"]) {
        let every = fields::amount(&result["clampedDelaySeconds"]).map(|seconds| seconds as i64);
        scheduled(Schedule { every, next_at, ..Schedule::default() })
    } else if let next_at @ Some(_) = fields::millis(&result["nextFireAt"]) {
        scheduled(Schedule { next_at, recurring: true, ..Schedule::default() })
            .filter(|_| result["recurring"] == true)
    } else {
        None
    }
}
