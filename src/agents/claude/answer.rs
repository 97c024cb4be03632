//! Dialogs are answered by a waiting hook, and replies go to the socket that takes other sessions' messages.

use std::path::Path;

use anyhow::Result;
use serde_json::{Map, Value, json};

use super::Claude;
use crate::agents::answering::{self, Answer, Answering};
use crate::agents::fields;
use crate::session::{Ask, Board, Route, Session, Verdict};
use crate::system::digest;
use crate::tools::terminal::Variables;

const PLAN: &str = "ExitPlanMode";

impl Answering for Claude {
    /// A subagent's dialog stays hidden until the hook exits. Editors and SDKs draw their own, and may do the same.
    fn offer(&self, payload: &Value, variables: Variables, ask: &mut Ask) -> Option<Route> {
        let tool =
            payload["tool_name"].as_str().filter(|_| payload["hook_event_name"] == "PermissionRequest")?;
        let unset_or = |name, wanted| variables(name).is_none_or(|value| value == wanted);
        let shows_dialog = payload["agent_id"].is_null()
            && tool != "EnterPlanMode"
            && unset_or("CLAUDE_CODE_SESSION_ATTENDED", "1")
            && unset_or("CLAUDE_CODE_ENTRYPOINT", "cli");
        if tool == PLAN {
            // What gets approved is the file as it is by then.
            let (input, plan) = (&payload["tool_input"], payload["tool_input"]["plan"].as_str()?);
            ask.terms.file = fields::absolute_path(&input["planFilePath"]).map(|path| (path, digest(&plan)));
        }
        shows_dialog.then_some(Route::Hook)
    }

    fn always(&self, payload: &Value) -> Option<String> {
        let grants: Vec<_> = grants(payload)?.into_iter().map(|(words, _)| words).collect();
        Some(grants.join("; ")).filter(|_| !grants.is_empty() && payload["tool_name"] != PLAN)
    }

    fn decision(&self, payload: &Value, verdict: &Verdict) -> Option<Value> {
        let input = &payload["tool_input"];
        let decision = match verdict {
            // Left unset, the mode from before the plan returns, which can be a wider one.
            Verdict::Allow if payload["tool_name"] == PLAN => json!({"behavior": "allow", "updatedInput": {},
                "updatedPermissions": [{"type": "setMode", "mode": "default", "destination": "session"}]}),
            Verdict::Allow => json!({"behavior": "allow"}),
            Verdict::Always => {
                let updates: Vec<_> = grants(payload)?.into_iter().map(|(_, update)| update).collect();
                json!({"behavior": "allow", "updatedPermissions": updates})
            }
            Verdict::Deny | Verdict::DenyWith(_) => json!({"behavior": "deny", "message": verdict.refusal()}),
            Verdict::Answer(typed) => {
                let answers: Map<_, _> =
                    answering::answers(input, typed)?.iter().map(keyed).collect::<Option<_>>()?;
                json!({"behavior": "allow", "updatedInput": {"questions": input["questions"], "answers": answers}})
            }
        };
        Some(json!({"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": decision}}))
    }

    fn reply(&self, inbox: &Path, session: &Session, _board: &Board, text: &str) -> Result<()> {
        let message = json!({"role": "user", "content": text});
        answering::send_line(
            inbox,
            &json!({"type": "user", "session_id": session.key.id, "message": message}),
        )
    }

    fn reply_caveat(&self) -> Option<&'static str> {
        Some("Claude Code takes it as a message from a peer, not as your own prompt")
    }

    fn reply_advice(&self) -> &'static str {
        "in bypass mode, or as crossSessionInbound says, Claude Code refuses a peer's message or holds it in its terminal"
    }
}

/// Several labels are joined with commas, so one that could be misread there is quoted.
fn keyed(Answer { question, words, is_free_text }: &Answer) -> Option<(String, Value)> {
    let is_list = question["multiSelect"] == true && !is_free_text;
    let quoted = |word: &&str| {
        if is_list && word.contains([',', '"']) { json!(word).to_string() } else { word.to_string() }
    };
    Some((
        question["question"].as_str()?.into(),
        words.iter().map(quoted).collect::<Vec<_>>().join(", ").into(),
    ))
}

/// Claude Code's suggestions in words, each kept to the session so that no settings file is written.
/// `None` if one is of a kind that cannot be described.
fn grants(payload: &Value) -> Option<Vec<(String, Value)>> {
    let rule = |rule: &Value| {
        let tool = rule["toolName"].as_str()?;
        Some(
            rule["ruleContent"]
                .as_str()
                .map_or(format!("every use of {tool}"), |content| format!("{tool}({content})")),
        )
    };
    let directory = |path: &Value| Some(format!("working in {}", path.as_str()?));
    let grant = |suggestion: &Value| {
        let words: Option<Vec<_>> = match suggestion["type"].as_str()? {
            "addRules" if suggestion["behavior"] == "allow" => {
                suggestion["rules"].as_array()?.iter().map(rule).collect()
            }
            "addDirectories" => suggestion["directories"].as_array()?.iter().map(directory).collect(),
            "setMode" if suggestion["mode"] == "acceptEdits" => {
                Some(vec!["acceptEdits mode: every edit and file command in the project".into()])
            }
            _ => None,
        };
        let mut update = suggestion.clone();
        update["destination"] = "session".into();
        Some((words?.join("; "), update))
    };
    payload["permission_suggestions"].as_array()?.iter().map(grant).collect()
}
