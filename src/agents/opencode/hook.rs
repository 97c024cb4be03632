//! One event from the plugin. [`family`] then decides which rows it concerns.

use serde_json::Value;

use super::{NAME, PROGRAM, family, tools};
use crate::agents::calls::{self, Doing};
use crate::agents::{Sender, fields};
use crate::session::{Ask, AskKind, Call, Event, Facts, Failure, Key, Setback, Signal, Subagent, Via, text};

const RETRY: &str = "retry";
const OWN_COMMAND: &str = "The following tool was executed by the user";
const UNTITLED: [&str; 2] = ["New session - ", "Child session - "];

pub fn decode(payload: &Value, sender: &Sender) -> Option<Event> {
    let (kind, properties) = (payload["type"].as_str()?, &payload["properties"]);
    let info = &properties["info"];
    let id = properties["sessionID"].as_str();
    let mut facts = Facts { beside_others: Some(true), steerable: Some(true), ..sender.facts(&PROGRAM) };
    let mut signals = match kind {
        "observer.disposed" => vec![Signal::Closed],
        "observer.route" => {
            facts.merge(Facts { out_of_sight: Some(false), ..described(info) });
            shown(properties)
        }
        // Another plugin can make a session that never comes on the screen.
        "session.created" => {
            facts.merge(Facts { standby: Some(true), ..described(info) });
            facts.cost_usd = facts.cost_usd.or(info["parentID"].is_string().then_some(0.0));
            vec![Signal::Opened { resumed: false }]
        }
        "session.updated" => {
            let undone = Signal::rewound().into_iter().filter(|_| info["revert"].is_object());
            [Signal::facts(described(info))].into_iter().chain(undone).collect()
        }
        "session.deleted" => vec![Signal::Withdrawn],
        "session.status" => status(&properties["status"])?,
        "session.error" => vec![error(&properties["error"])],
        "session.compacted" => vec![Signal::Compacted, Signal::Tokens(None)],
        "permission.asked" => vec![Signal::Asked(tools::permission(properties, &payload["input"]))],
        "question.asked" => {
            let call = Call { id: fields::id(&properties["id"]), ..calls::question("question", properties) };
            vec![Signal::Asked(Ask::new(AskKind::Question, call))]
        }
        "permission.replied" | "question.replied" | "question.rejected" => {
            let is_refusal = kind == "question.rejected" || properties["reply"] == "reject";
            let refusal = is_refusal.then_some(Signal::Setback(Some(Setback::Refused)));
            [Signal::CallApproved { id: fields::id(&properties["requestID"])? }]
                .into_iter()
                .chain(refusal)
                .collect()
        }
        "message.updated" => message(info),
        "message.part.updated" => part(&properties["part"])?,
        "todo.updated" => vec![Signal::Plan(fields::steps(&properties["todos"], "content")?)],
        _ => return None,
    };
    signals.splice(..0, [Signal::facts(facts)]);
    signals.extend(fields::absolute_path(&payload["directory"]).map(Signal::FirstFolder));
    let id = id.or(kind.starts_with("observer.").then_some(family::NO_SESSION))?;
    let event = Event::new(Key::parse(NAME, id)?, sender.at, Via::Hook, signals);

    // A message's `parentID` is another message.
    let parent = info["parentID"].as_str().filter(|_| kind != "message.updated");
    let Some(root) = payload["root"].as_str().filter(|root| *root != id).or(parent) else {
        return Some(event);
    };
    let is_new = kind == "session.created";
    let name = fields::sanitized(&info["title"], text::NAME);
    let mut event = family::as_subagent(event, Key::parse(NAME, root)?);
    event
        .signals
        .extend(is_new.then(|| Signal::SubagentStarted(Subagent { id: id.into(), name, background: false })));
    Some(event)
}

fn described(info: &Value) -> Facts {
    let is_titled = |title: &String| !UNTITLED.iter().any(|start| title.starts_with(start));
    Facts {
        generated_title: fields::sanitized(&info["title"], text::NAME).filter(is_titled),
        cwd: fields::absolute_path(&info["directory"]),
        launch_dir: fields::absolute_path(&info["directory"]),
        model: fields::sanitized(&info["model"]["id"], text::NAME),
        cost_usd: fields::amount(&info["cost"]),
        ..Facts::default()
    }
}

/// A session has come on the screen, with whatever it did before.
fn shown(route: &Value) -> Vec<Signal> {
    let listed = Signal::facts(Facts { standby: Some(false), ..Facts::default() });
    let window = route["limit"]["context"].as_u64().filter(|window| *window > 0).map(Signal::Window);
    let is_busy = matches!(route["status"]["type"].as_str(), Some("busy" | "retry"));
    let plan = fields::steps(&route["todos"], "content").map(Signal::Plan);
    let known = [window, tokens(&route["last"]), plan, is_busy.then_some(Signal::Began)];
    [Signal::Opened { resumed: false }, listed].into_iter().chain(known.into_iter().flatten()).collect()
}

fn status(status: &Value) -> Option<Vec<Signal>> {
    let retry = |cause| Call {
        id: Some(RETRY.into()),
        retry_at: fields::millis(&status["next"]),
        ..calls::describe(RETRY, Doing::Named("retrying", cause))
    };
    Some(match status["type"].as_str()? {
        "busy" => vec![Signal::Began, Signal::CallEnded(retry(None))],
        // A spent plan is retried until it resets, behind a dialog that offers another.
        "retry" if status["action"].is_object() => {
            let offer = calls::describe(RETRY, Doing::Ask(status["action"]["title"].as_str()));
            let ask = Ask::new(AskKind::Question, Call { id: Some(RETRY.into()), ..offer });
            vec![Signal::Began, Signal::CallApproved { id: RETRY.into() }, Signal::Asked(ask)]
        }
        "retry" => vec![Signal::Began, Signal::CallStarted(retry(status["message"].as_str()))],
        "idle" => vec![Signal::Stopped],
        _ => return None,
    })
}

fn error(error: &Value) -> Signal {
    let kind = match error["name"].as_str() {
        Some("ProviderAuthError") => "authentication_failed",
        _ => fields::failure_kind(error["data"]["statusCode"].as_u64()),
    };
    let message = error["data"]["message"].as_str().or(error["name"].as_str()).and_then(fields::api_error);
    let failure = Failure { kind: kind.into(), message };
    match error["name"].as_str() {
        Some("MessageAbortedError") => Signal::Interrupted,
        // OpenCode compacts and goes on, unless that is turned off.
        Some("ContextOverflowError") => Signal::Setback(Some(Setback::Failed(failure))),
        _ => Signal::Failed(failure),
    }
}

/// An assistant's message is complete.
fn message(info: &Value) -> Vec<Signal> {
    let outcome = match info["error"]["name"].as_str() {
        // Esc between two requests sends no `session.error`.
        Some("MessageAbortedError") => Some(Signal::Interrupted),
        // Esc during the wait for a retry leaves neither an error nor a reason.
        None if info["finish"].is_null() => Some(Signal::Setback(Some(Setback::Refused))),
        None if info["finish"] != "tool-calls" && info["summary"] != true => Some(Signal::Setback(None)),
        _ => None,
    };
    outcome.into_iter().chain(tokens(info)).collect()
}

/// An aborted message has none, and a summary has those of the history that it replaces.
fn tokens(message: &Value) -> Option<Signal> {
    let total = message["tokens"]["total"].as_u64().filter(|total| *total > 0 && message["summary"] != true);
    total.map(|total| Signal::Tokens(Some(total)))
}

fn part(part: &Value) -> Option<Vec<Signal>> {
    let state = &part["state"];
    Some(match part["type"].as_str()? {
        "compaction" => vec![Signal::Compacting],
        // The user's own `!command` is busy as a turn is, and has no result to tell of.
        "text" if part["synthetic"] == true && part["text"] == OWN_COMMAND => {
            vec![Signal::Setback(Some(Setback::Refused))]
        }
        "text" if part["synthetic"] == true || part["ignored"] == true => return None,
        // A prompt starts no turn by itself: a plugin can add one that asks for no reply.
        "text" if part["time"].is_null() => {
            let last_prompt = fields::sanitized(&part["text"], text::NAME);
            vec![Signal::facts(Facts { last_prompt, ..Facts::default() })]
        }
        "text" => vec![fields::reply(&part["text"])?],
        "tool" => {
            let call = Call {
                id: fields::id(&part["callID"]),
                ..tools::call(part["tool"].as_str()?, &state["input"])
            };
            let task = fields::id(&state["metadata"]["sessionId"]).filter(|_| part["tool"] == "task");
            let background = state["metadata"]["background"] == true;
            let (subagent, call) = match state["status"].as_str()? {
                "running" => {
                    let started = |id| Subagent { id, name: call.detail.clone(), background };
                    (task.map(started).map(Signal::SubagentStarted), Signal::CallStarted(call))
                }
                "completed" | "error" => (
                    task.filter(|_| !background).map(|id| Signal::SubagentStopped { id }),
                    Signal::CallEnded(call),
                ),
                _ => return None,
            };
            subagent.into_iter().chain([call]).collect()
        }
        _ => return None,
    })
}
