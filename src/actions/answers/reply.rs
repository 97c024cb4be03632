//! A follow-up prompt to a session at rest.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};

use super::pending::{self, OFF};
use crate::agents;
use crate::config::Config;
use crate::remote::{self, wire};
use crate::session::{Event, Facts, Inbox, Session, Signal, State, check_text, text};
use crate::system::{Home, clock, create_private_dir, file, process};
use crate::view::{Row, Snapshot};

/// Another machine gives its reason when it is asked.
pub fn ensure_can_reply(snapshot: &Snapshot, row: &Row) -> Result<()> {
    ensure!(snapshot.config.answers.enabled, OFF);
    match snapshot.session_of(row).ok().and_then(Session::reply_objection) {
        Some(why) => bail!("cannot reply to {}: {why}", row.label),
        None => Ok(()),
    }
}

/// Returns once the agent has reported the prompt.
pub fn reply(snapshot: &Snapshot, row: &Row, words: &str) -> Result<()> {
    let Snapshot { home, config, board, .. } = snapshot;
    check_text(words).map_err(anyhow::Error::msg)?;
    ensure_can_reply(snapshot, row)?;
    if let Some(machine) = &row.machine {
        let ask = wire::Ask::Reply { session: row.own_ref(), text: words.into() };
        return remote::ask(home, config, machine, &ask).map(drop);
    }
    let session = snapshot.session_of(row)?;
    let (agent, inbox) =
        agents::answering(&row.agent).zip(session.inbox()).context("its agent takes no replies")?;
    let (sent_at, expected) = (clock::now(), text::sanitize(words, text::NAME));
    agent.reply(inbox, session, board, words).with_context(|| format!("cannot reply to {}", row.label))?;
    let arrived = pending::outcome(home, &session.key, |now| {
        let is_ours = now.facts.last_prompt.is_none() || now.facts.last_prompt == expected;
        match now.state {
            _ if is_ours && now.has_turned_since(sent_at) => Some(true),
            // A dialog with no turn holds the message.
            State::Permission | State::Question | State::Ended => Some(false),
            _ => None,
        }
    });
    ensure!(arrived == Some(true), "the reply did not arrive at {}; {}", row.label, agent.reply_advice());
    Ok(())
}

/// For a plugin that offers to listen for replies: notes its socket in `event`, and returns what to tell it.
pub fn open_inbox(home: &Home, payload: &Value, event: &mut Event) -> Option<Value> {
    let pid = event.facts().find_map(|facts| facts.process).filter(|_| payload["listens"] == true)?.pid;
    let dir = home.runtime().join("inbox");
    Config::load(home).0.answers.enabled.then(|| create_private_dir(&dir).ok())??;
    // A killed agent leaves its socket.
    let is_abandoned =
        |socket: &PathBuf| file::name(socket).parse().is_ok_and(|pid| process::info(pid).is_none());
    file::list(&dir).into_iter().filter(is_abandoned).for_each(|socket| _ = fs::remove_file(socket));
    let socket = dir.join(pid.to_string());
    let order = json!({"listen": socket.to_str()?});
    event.signals.push(Signal::facts(Facts { inbox: Some(Inbox { socket, pid }), ..Facts::default() }));
    Some(order)
}
