//! Turns the server's messages into events. It reports changes, never a lasting status, which nothing
//! would correct once the watcher had stopped.

use std::collections::BTreeMap;

use serde_json::Value;

use super::connection::{LIST_LOADED, READ, Request};
use crate::agents::codex::{key, rollout};
use crate::agents::fields;
use crate::session::{
    Ask, AskKind, Call, Event, Facts, Failure, Key, MAX_LIVE, Millis, Signal, Subagent, Via, text,
};

/// Subagents and helpers count too.
const MAX_THREADS: usize = 4 * MAX_LIVE;

pub enum Step {
    Ask(Request),
    Report(Event),
}

enum Role {
    /// A read is pending. `just_loaded` unless it was loaded before we connected.
    Unknown {
        just_loaded: bool,
        asked_at: Millis,
    },
    Session(Key),
    Subagent {
        of: Key,
        name: Option<String>,
    },
    /// An internal thread, in which Codex writes a title or reviews an approval.
    Helper,
}

pub struct Threads {
    /// What all of this server's sessions have in common.
    common: Facts,
    roles: BTreeMap<String, Role>,
    listed: bool,
}

impl Threads {
    pub fn new(common: Facts) -> Self {
        Self { common, roles: BTreeMap::new(), listed: false }
    }

    pub fn are_all_known(&self) -> bool {
        self.listed && !self.roles.values().any(|role| matches!(role, Role::Unknown { .. }))
    }

    pub fn take(&mut self, message: &Value, now: Millis) -> Vec<Step> {
        // When it was sent, so that it falls into order with the hooks however late we are.
        let at = fields::millis(&message["emittedAtMs"]).unwrap_or(now);
        let (params, result) = (&message["params"], &message["result"]);
        let reply_to = message["id"].as_str().unwrap_or_default();
        match (message["method"].as_str(), fields::id(&params["threadId"])) {
            (None, _) if reply_to == LIST_LOADED => {
                self.listed = true;
                let ids = result["data"].as_array().into_iter().flatten().filter_map(fields::id);
                ids.filter_map(|id| self.inquire(id, false, at)).collect()
            }
            (None, _) if result["thread"].is_object() => self.describe(&result["thread"], at),
            (None, _) => {
                // Its next change of status asks again.
                reply_to.strip_prefix(READ).and_then(|id| self.roles.remove(id.trim()));
                Vec::new()
            }
            (Some("thread/started"), _) => self.describe(&params["thread"], at),
            (Some("thread/closed"), Some(id)) => self.close(&id, at).into_iter().collect(),
            (Some("thread/status/changed"), Some(id)) => {
                self.change(id, &params["status"], at).into_iter().collect()
            }
            // Only subscribers hear of turns.
            (Some("turn/started"), Some(thread)) => vec![Step::Ask(Request::Unsubscribe { thread })],
            _ => Vec::new(),
        }
    }

    fn inquire(&mut self, thread: String, just_loaded: bool, asked_at: Millis) -> Option<Step> {
        (!self.roles.contains_key(&thread) && self.roles.len() < MAX_THREADS).then(|| {
            self.roles.insert(thread.clone(), Role::Unknown { just_loaded, asked_at });
            Step::Ask(Request::Read { thread })
        })
    }

    fn describe(&mut self, thread: &Value, now: Millis) -> Vec<Step> {
        let Some(id) = fields::id(&thread["id"]) else { return Vec::new() };
        let (just_loaded, at) = match self.roles.get(&id) {
            // Dated by the thread's last notification, so that later hooks override the reply.
            Some(Role::Unknown { just_loaded, asked_at }) => (*just_loaded, *asked_at),
            None if self.roles.len() < MAX_THREADS => (true, now),
            _ => return Vec::new(),
        };
        let role = role(thread);
        let mut event = status(&id, &role, &thread["status"], at);
        if let (Role::Session(_), Some(event)) = (&role, &mut event) {
            let opened = just_loaded.then_some(Signal::Opened { resumed: true });
            event.signals.splice(..0, [Signal::facts(self.facts(thread))].into_iter().chain(opened));
        }
        if thread["status"]["type"] == "notLoaded" {
            self.roles.remove(&id);
        } else {
            self.roles.insert(id, role);
        }
        event.map(Step::Report).into_iter().collect()
    }

    fn facts(&self, thread: &Value) -> Facts {
        let mut facts = Facts {
            title: fields::sanitized(&thread["name"], text::NAME),
            model: fields::sanitized(&thread["model"], text::NAME),
            transcript: fields::absolute_path(&thread["path"]),
            ..rollout::client(thread)
        };
        facts.merge(self.common.clone());
        facts
    }

    fn change(&mut self, id: String, new: &Value, at: Millis) -> Option<Step> {
        match self.roles.get_mut(&id) {
            _ if new["type"] == "notLoaded" => self.close(&id, at),
            None => self.inquire(id, true, at),
            Some(Role::Unknown { asked_at, .. }) => {
                *asked_at = at;
                None
            }
            Some(role) => {
                let mut event = status(&id, role, new, at)?;
                // Its row may have ended meanwhile, and a row that comes back must not outlive the server.
                event.signals.insert(0, Signal::facts(self.common.clone()));
                Some(Step::Report(event))
            }
        }
    }

    fn close(&mut self, id: &str, at: Millis) -> Option<Step> {
        let event = match self.roles.remove(id)? {
            Role::Session(key) => Event::new(key, at, Via::Registry, vec![Signal::Closed]),
            Role::Subagent { of, .. } => stopped(id, &of, at),
            Role::Unknown { .. } | Role::Helper => return None,
        };
        Some(Step::Report(event))
    }
}

fn role(thread: &Value) -> Role {
    let spawn = &thread["source"]["subAgent"]["thread_spawn"];
    let parent = key(&thread["sessionId"]).or_else(|| key(&spawn["parent_thread_id"]));
    if let Some(of) = parent.filter(|_| spawn.is_object()) {
        let task = spawn["agent_path"].as_str().and_then(|path| path.rsplit('/').next());
        let name =
            task.or(spawn["agent_nickname"].as_str()).and_then(|name| text::sanitize(name, text::NAME));
        return Role::Subagent { of, name };
    }
    let is_helper = thread["ephemeral"] == true
        || !thread["source"]["subAgent"].is_null()
        || !thread["parentThreadId"].is_null();
    key(&thread["id"]).filter(|_| !is_helper).map_or(Role::Helper, Role::Session)
}

fn status(id: &str, role: &Role, status: &Value, at: Millis) -> Option<Event> {
    let (key, signals) = match (role, status["type"].as_str()?) {
        (Role::Session(key), "active") => (key, vec![Signal::Running, dialog(status, None)]),
        (Role::Session(key), "idle") => (key, vec![Signal::Quiet]),
        (Role::Session(key), "systemError") => {
            (key, vec![Signal::Failed(Failure { kind: "error".into(), message: None })])
        }
        (Role::Subagent { of, name }, "active") => {
            let subagent = Subagent { id: id.into(), name: name.clone(), background: true };
            (of, vec![Signal::SubagentStarted(subagent), dialog(status, Some(id.into()))])
        }
        (Role::Subagent { of, .. }, _) => return Some(stopped(id, of, at)),
        _ => return None,
    };
    Some(Event::new(key.clone(), at, Via::Registry, signals))
}

/// `Via::Log` never creates a row, which matters when a subagent is unloaded after its parent.
fn stopped(id: &str, parent: &Key, at: Millis) -> Event {
    Event::new(parent.clone(), at, Via::Log, vec![Signal::SubagentStopped { id: id.into() }])
}

fn dialog(status: &Value, actor: Option<String>) -> Signal {
    let has =
        |flag: &str| status["activeFlags"].as_array().is_some_and(|flags| flags.iter().any(|f| f == flag));
    let kind = match (has("waitingOnApproval"), has("waitingOnUserInput")) {
        (true, _) => AskKind::Permission,
        (_, true) => AskKind::Question,
        _ => return Signal::Answered { actor },
    };
    Signal::Waiting(Ask::new(kind, Call { actor, ..Call::default() }))
}
