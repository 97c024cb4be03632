//! Agent teams. A teammate in a pane of its own is a separate process and session, with no registry entry.

use serde_json::Value;

use super::NAME;
use crate::agents::{Poll, calls, fields};
use crate::session::{Ask, AskKind, Call, Event, Facts, Signal, Subagent, Teammate, Via, text};
use crate::system::process;
use crate::tools::terminal;

/// Some versions give the lead an agent name too.
const LEAD: &str = "team-lead";
const MESSAGE_OPENINGS: [&str; 3] =
    ["<teammate-message", "Another Claude session sent a message", "A peer session sent a message"];

/// Hooks do not say that a session is a teammate, so this reads the command line of each new one.
pub fn poll(poll: &mut Poll) {
    let is_new = |event: &&Event| {
        let known = poll.board.get(&event.key).is_some_and(|session| session.is_live());
        event.key.agent == NAME && event.via == Via::Hook && !known
    };
    let mut new: Vec<_> = poll.events.iter().filter(is_new).collect();
    new.dedup_by_key(|event| &event.key);
    let identify = |event: &Event| {
        let process = event.facts().find_map(|facts| facts.process).filter(|it| process::is_alive(*it))?;
        let launch = process::launch(process.pid);
        let option = |name| option(&launch.args, name);
        let name = option("--agent-name").or_else(|| option("--agent-id")?.split('@').next());
        let teammate = Some(teammate(name?, option("--team-name")?)?);
        // Its hooks call it unattended, but the pane is its own.
        let facts = Facts { teammate, ..terminal::facts(&|name| launch.variable(name)) };
        Some(Event::new(event.key.clone(), event.at, Via::Other, vec![Signal::facts(facts)]))
    };
    let found: Vec<_> = new.into_iter().filter_map(identify).collect();
    poll.events.extend(found);
}

fn option<'a>(args: &'a [String], name: &str) -> Option<&'a str> {
    args.iter().enumerate().find_map(|(index, arg)| match arg.strip_prefix(name)? {
        "" => args.get(index + 1).map(String::as_str),
        joined => joined.strip_prefix('='),
    })
}

fn teammate(name: &str, team: &str) -> Option<Teammate> {
    let name = text::sanitize(name, text::NAME).filter(|name| name != LEAD)?;
    Some(Teammate { name, team: text::sanitize(team, text::NAME)? })
}

/// A teammate's transcript names it on each prompt.
pub fn member(line: &Value) -> Option<Signal> {
    let teammate = Some(teammate(line["agentName"].as_str()?, line["teamName"].as_str()?)?);
    Some(Signal::facts(Facts { teammate, ..Facts::default() }))
}

/// Whether a prompt is another session's message, which starts a turn with no hook.
pub fn is_message(prompt: &str) -> bool {
    MESSAGE_OPENINGS.iter().any(|opening| prompt.trim_start().starts_with(opening))
}

/// For the result of a call that started a teammate in a pane: the lead's team, and the teammate as a subagent.
pub fn spawned(result: &Value) -> Option<[Signal; 2]> {
    if result["status"] != "teammate_spawned" || result["tmux_session_name"] == "in-process" {
        return None;
    }
    let Teammate { name, team } = teammate(result["name"].as_str()?, result["team_name"].as_str()?)?;
    let subagent = Subagent { id: Teammate::subagent_id(&name), name: Some(name), background: false };
    Some([
        Signal::facts(Facts { leads_team: Some(team), ..Facts::default() }),
        Signal::SubagentStarted(subagent),
    ])
}

/// The lead shows its teammates' dialogs, and says only `NAME needs permission for TOOL`.
pub fn request(message: &Value) -> Option<Signal> {
    let message = fields::sanitized(message, text::LINE)?;
    let actor = Some(Teammate::subagent_id(message.split(" needs ").next()?));
    let call = Call { actor, ..calls::describe("teammate", calls::Doing::Ask(Some(&message))) };
    Some(Signal::Asked(Ask::new(AskKind::Permission, call)))
}
