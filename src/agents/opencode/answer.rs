//! What a waiting hook prints is the argument of the plugin's call to OpenCode.

use serde_json::{Value, json};

use super::OpenCode;
use crate::agents::answering::{self, Answering};
use crate::session::{Ask, Route, Verdict};
use crate::tools::terminal::Variables;

impl Answering for OpenCode {
    /// A plugin that does not say so passes on no answer to a question.
    fn offer(&self, payload: &Value, _variables: Variables, _ask: &mut Ask) -> Option<Route> {
        match payload["answerable"] == true {
            true => Some(Route::Plugin),
            false => (payload["type"] == "permission.asked").then_some(Route::Hook),
        }
    }

    fn always(&self, payload: &Value) -> Option<String> {
        let (name, patterns) =
            (payload["properties"]["permission"].as_str()?, &payload["properties"]["always"]);
        let rule = |pattern: &Value| Some(format!("{name}({})", pattern.as_str()?));
        let rules: Vec<_> = patterns.as_array()?.iter().map(rule).collect::<Option<_>>()?;
        (!rules.is_empty()).then(|| format!("{}, in every session until OpenCode exits", rules.join("; ")))
    }

    fn decision(&self, payload: &Value, verdict: &Verdict) -> Option<Value> {
        Some(match verdict {
            Verdict::Allow => json!({"reply": "once"}),
            Verdict::Always => json!({"reply": "always"}),
            // A refusal with no message would end the turn.
            Verdict::Deny | Verdict::DenyWith(_) => json!({"reply": "reject", "message": verdict.refusal()}),
            Verdict::Answer(typed) => {
                let answers = answering::answers(&payload["properties"], typed)?;
                json!({"answers": Vec::from_iter(answers.into_iter().map(|answer| answer.words))})
            }
        })
    }
}
