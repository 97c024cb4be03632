//! Answering an agent's dialogs, and prompting it, through its own channels.

use std::collections::BTreeSet;
use std::io::Write;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use serde_json::{Value, json};

use super::{fields, input};
use crate::session::{Ask, Board, Route, Session, Verdict, text};
use crate::tools::terminal::Variables;

pub trait Answering: Sync {
    /// How the dialog in a hook's input can be answered, if the agent goes on showing it meanwhile.
    fn offer(&self, _payload: &Value, _variables: Variables, _ask: &mut Ask) -> Option<Route> {
        None
    }

    /// What [`Verdict::Always`] grants.
    fn always(&self, _payload: &Value) -> Option<String> {
        None
    }

    /// What a waiting hook prints.
    fn decision(&self, _payload: &Value, _verdict: &Verdict) -> Option<Value> {
        None
    }

    /// For [`Route::Server`]. Returns once the agent has taken the answer.
    fn answer(&self, _inbox: &Path, _session: &Session, _ask: &Ask, _verdict: &Verdict) -> Result<()> {
        bail!("its agent has no server")
    }

    /// Sends a prompt, by default to burgee's plugin. Only the agent's events say whether it arrived.
    fn reply(&self, inbox: &Path, session: &Session, _board: &Board, text: &str) -> Result<()> {
        send_line(inbox, &json!({"session_id": session.key.id, "text": text}))
    }

    /// How it takes a reply, if not as the user's own prompt.
    fn reply_caveat(&self) -> Option<&'static str> {
        None
    }

    /// What to check when a reply has not arrived.
    fn reply_advice(&self) -> &'static str {
        "see its terminal"
    }
}

pub(super) fn send_line(socket: &Path, message: &Value) -> Result<()> {
    let send = || {
        let mut stream = UnixStream::connect(socket)?;
        stream.set_write_timeout(Some(Duration::from_secs(5)))?;
        stream.write_all(format!("{message}\n").as_bytes())
    };
    send().context("its agent does not listen")
}

/// The answer to one of a tool's questions, in the agent's own words rather than the sanitized ones.
pub(super) struct Answer<'a> {
    pub question: &'a Value,
    /// The chosen labels, or the free text.
    pub words: Vec<&'a str>,
    pub is_free_text: bool,
}

pub(super) fn answers<'a>(input: &'a Value, typed: &'a [String]) -> Option<Vec<Answer<'a>>> {
    let answer = |(question, typed): (&'a Value, &'a String)| {
        let chosen: BTreeSet<_> = fields::question(question).chosen(typed).ok()?;
        let label = |index: &usize| question["options"][index]["label"].as_str();
        let labels: Vec<_> = chosen.iter().map(label).collect::<Option<_>>()?;
        let is_free_text = labels.is_empty();
        Some(Answer { question, words: if is_free_text { vec![typed] } else { labels }, is_free_text })
    };
    input["questions"]
        .as_array()
        .filter(|all| all.len() == typed.len())?
        .iter()
        .zip(typed)
        .map(answer)
        .collect()
}

/// A grant is offered only in words that every output shows as they are.
pub fn is_exact(grant: &str) -> bool {
    input::is_drawn(grant) && text::sanitize(grant, text::DETAIL).as_deref() == Some(grant)
}
