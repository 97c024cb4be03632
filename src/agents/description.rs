//! The one description of an agent. It drives decoding, install, doctor, launch, answers and help.

use serde_json::Value;
use tokio::task::JoinSet;

use super::answering::Answering;
use super::dispatcher::Dispatcher;
use super::endpoint::Endpoint;
use super::listener::Listener;
use super::plugin::Plugin;
use super::program::Program;
use super::screen::Screens;
use super::setup::Setup;
use super::{Caller, Poll, Sender};
use crate::session::{Board, Event, Key, Millis, Session, SessionId, Signal, text};
use crate::system::{Home, process};
use crate::tools::terminal::Variables;

/// Every method but `name` is optional.
pub trait Agent: Sync {
    fn name(&self) -> &'static str;

    /// How the agent is started and where it keeps its config; `None` for a source that is not an agent.
    fn program(&self) -> Option<&'static Program> {
        None
    }

    /// What `burgee install` writes for it, and what `doctor` checks.
    fn setup(&self) -> Option<&'static Setup> {
        None
    }

    /// The same, for an agent that loads a script in place of hooks.
    fn plugin(&self) -> Option<&'static Plugin> {
        None
    }

    /// What only its terminal shows.
    fn screens(&self) -> &'static Screens {
        &Screens::NONE
    }

    /// Who is running this hook or status line. The only part of a hook that looks at the machine.
    fn caller(&self, _variables: Variables) -> Caller {
        Caller::default()
    }

    /// As `caller`, for a recording, which gives only the pid.
    fn recorded_caller(&self, pid: Option<u32>) -> Caller {
        Caller { process: pid.map(process::identify), shared: false }
    }

    /// For an agent that runs another's hooks too: a variable that gives it away there.
    fn marker_variable(&self) -> Option<&'static str> {
        None
    }

    /// Decodes a hook's input.
    fn hook(&self, _payload: &Value, _sender: &Sender) -> Option<Event> {
        None
    }

    /// Why `hook` made nothing of this input; `None` for an event that is passed over on purpose.
    fn objection(&self, payload: &Value) -> Option<String> {
        usual_objection(self.setup(), payload)
    }

    /// What a hook's event means, where that depends on earlier ones. Runs just before the event is applied.
    fn interpret(&self, event: Event, _board: &Board) -> Vec<Event> {
        vec![event]
    }

    /// Decodes its status line's input, if `setup` gives it one.
    fn status_line(&self, _input: &Value, _sender: &Sender) -> Option<Event> {
        None
    }

    /// Whether the terminal of its status line is light, if its settings say.
    fn has_light_theme(&self, _sender: &Sender) -> Option<bool> {
        None
    }

    /// Decodes one line of a session's transcript.
    fn transcript_line(&self, _line: &Value) -> Vec<Signal> {
        Vec::new()
    }

    /// What it means that a transcript has become shorter.
    fn transcript_cut(&self) -> Vec<Signal> {
        Vec::new()
    }

    /// Reads whatever else the agent keeps. Runs at each refresh, so it must be cheap when nothing changed.
    fn poll(&self, _poll: &mut Poll) {}

    /// Records who is logged in to each account. Runs before a refresh records its usage readings.
    fn note_logins(&self, _home: &Home, _board: &mut Board, _now: Millis) {}

    /// The variables that its `poll` reads, which a watcher must therefore inherit.
    fn variables_read(&self) -> &'static [&'static str] {
        &[]
    }

    /// Starts whatever must stay connected, or keep looking. Only the watcher calls it.
    fn listen(&self, _listener: &Listener, _tasks: &mut JoinSet<()>) {}

    fn answering(&self) -> Option<&dyn Answering> {
        None
    }

    /// How to show a session that lives in an application rather than a terminal.
    fn application(&self, _session: &Session) -> Option<Application> {
        None
    }

    fn endpoint(&self) -> Option<&dyn Endpoint> {
        None
    }

    fn dispatcher(&self) -> Option<&dyn Dispatcher> {
        None
    }

    /// Where a recording's `registry` files are, in its config directory.
    fn registry_dir(&self) -> &'static str {
        "sessions"
    }

    /// The session that a transcript's line opens, where a source that recordings lack would name its file.
    fn recorded_opening(&self, _line: &Value) -> Option<Key> {
        None
    }
}

pub(super) fn usual_objection(setup: Option<&Setup>, payload: &Value) -> Option<String> {
    let events = setup.map_or(&[][..], |setup| setup.events);
    match (payload["hook_event_name"].as_str(), payload["session_id"].as_str().and_then(SessionId::parse)) {
        (None, _) => Some("has no event name".into()),
        (_, None) => Some("has no usable session id".into()),
        (Some(name), _) if events.iter().any(|(known, _)| *known == name) => None,
        (Some(name), _) => Some(format!("has the unknown event {}", text::sanitize(name, 40)?)),
    }
}

pub enum Application {
    /// An extension of VS Code or a fork, with the link that follows the editor's `scheme://`.
    Editor(String),
    Url(String),
    /// A macOS application, by its bundle id, that can only be raised.
    Bundle(&'static str),
}
