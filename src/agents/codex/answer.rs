//! Answers and replies go to the shared server. A subscriber keeps a conversation loaded after its terminal has
//! gone, so each has a connection of its own, which ends at once.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::{Map, Value, json};

use super::server::exchange::Exchange;
use super::{Codex, NAME, is_at_a_terminal, sessions, tools};
use crate::agents::answering::{self, Answer, Answering};
use crate::session::{Ask, AskKind, Board, Route, Session, Verdict};
use crate::system::process;
use crate::tools::terminal::{self, Variables};

/// What a request can ask for besides the command or patch that its hook showed.
const UNSHOWN: [&str; 4] = ["additionalPermissions", "networkApprovalContext", "grantRoot", "approvalId"];

impl Answering for Codex {
    fn offer(&self, payload: &Value, _variables: Variables, ask: &mut Ask) -> Option<Route> {
        if ask.kind == AskKind::Permission {
            let mut fields = payload["tool_input"].as_object()?.clone();
            // A tool's hook has the directory that the call runs in.
            fields.entry("cwd").or_insert(payload["cwd"].clone());
            ask.input = tools::dialog(ask.call.clone(), &fields.into()).input;
        }
        (ask.kind == AskKind::Question || self.always(payload).is_some()).then_some(Route::Server)
    }

    fn always(&self, payload: &Value) -> Option<String> {
        match payload["tool_name"].as_str()? {
            "Bash" => Some("this exact command, in this directory".into()),
            "apply_patch" => Some("every change to these files".into()),
            _ => None,
        }
    }

    fn answer(&self, inbox: &Path, session: &Session, ask: &Ask, verdict: &Verdict) -> Result<()> {
        let thread = ask.call.actor.as_deref().unwrap_or(session.key.id.as_str());
        let item =
            ask.call.id.as_deref().context("Codex has not said which call asks; answer in its terminal")?;
        let mut server = Exchange::open(inbox)?;
        // Resuming would revive a thread that is no longer loaded.
        ensure!(status(&mut server, thread)? == "active", "it has been answered already");
        server.call("thread/resume", json!({"threadId": thread, "excludeTurns": true}))?;
        let request = server
            .next(|message| !message["id"].is_null() && message["params"]["itemId"] == item)
            .context("Codex no longer asks that")?;
        let params = &request["params"];
        ensure!(
            !verdict.approves() || UNSHOWN.iter().all(|name| params[name].is_null()),
            "it also asks for access that only its terminal shows; allow it there"
        );
        let result = match verdict {
            Verdict::Allow => json!({"decision": "accept"}),
            Verdict::Always => json!({"decision": "acceptForSession"}),
            Verdict::Deny | Verdict::DenyWith(_) => json!({"decision": "decline"}),
            Verdict::Answer(typed) => {
                let keyed =
                    |it: &Answer| Some((it.question["id"].as_str()?.into(), json!({"answers": it.words})));
                let answers: Option<Map<_, _>> =
                    answering::answers(params, typed).and_then(|all| all.iter().map(keyed).collect());
                json!({"answers": answers.context("Codex asks something else; answer in its terminal")?})
            }
        };
        // A refusal has no room for a reason, so that joins the turn first.
        if let Verdict::DenyWith(reason) = verdict {
            let steer =
                json!({"threadId": thread, "expectedTurnId": params["turnId"], "input": input(reason)});
            server.call("turn/steer", steer)?;
        }
        server.send(&json!({"id": request["id"], "result": result}))?;
        let is_resolved = |message: &Value| {
            message["method"] == "serverRequest/resolved" && message["params"]["requestId"] == request["id"]
        };
        server.next(is_resolved).map(drop).context("Codex did not take the answer; see its terminal")
    }

    fn reply(&self, inbox: &Path, session: &Session, board: &Board, text: &str) -> Result<()> {
        ensure!(has_terminal(session, board), "no terminal is known to show it, and it would run unseen");
        let (mut server, thread) = (Exchange::open(inbox)?, session.key.id.as_str());
        let status = status(&mut server, thread)?;
        ensure!(status == "idle" || status == "systemError", "it is no longer at rest");
        server.call("turn/start", json!({"threadId": thread, "input": input(text)})).map(drop)
    }
}

fn input(text: &str) -> Value {
    json!([{"type": "text", "text": text}])
}

fn status(server: &mut Exchange, thread: &str) -> Result<Value> {
    Ok(server.call("thread/read", json!({"threadId": thread}))?["thread"]["status"]["type"].clone())
}

/// The server keeps a conversation for a minute after its terminal has left it, and does not say which those are.
/// Without a pane to go by, there must be a terminal for every conversation in its directory.
fn has_terminal(session: &Session, board: &Board) -> bool {
    let is_running =
        |pid: &u32| process::info(*pid).is_some_and(|it| it.name.starts_with(NAME) && !it.zombie);
    let running = process::all().into_iter().filter(is_running).filter(|pid| is_at_a_terminal(*pid));
    let clients: BTreeMap<_, _> =
        running.filter_map(|pid| Some((process::tty(pid)?, process::launch(pid)))).collect();
    let mut panes = clients.values().filter_map(|client| terminal::facts(&|name| client.variable(name)).pane);
    if let Some(pane) = &session.facts.pane {
        return panes.any(|shown| shown == *pane);
    }
    let real = |dir: &Path| dir.canonicalize().ok();
    let Some(dir) = session.home_dir().and_then(real) else { return false };
    let terminals = clients.values().filter_map(|client| real(client.variable("PWD")?.as_ref()));
    let attended =
        sessions(board).filter(|other| !other.is_unattended()).filter_map(|other| real(other.home_dir()?));
    terminals.filter(|it| *it == dir).count() >= attended.filter(|it| *it == dir).count()
}
