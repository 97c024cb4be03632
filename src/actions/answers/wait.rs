//! The one case in which a hook waits and prints.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::os::unix::process::parent_id;
use std::time::Duration;

use serde_json::Value;

use super::pending;
use crate::agents;
use crate::agents::answering::{self, Answering};
use crate::config::Config;
use crate::engine::client;
use crate::session::{AskKind, Event, Request, Route, Signal, Verdict};
use crate::store::requests::{self, PendingRequest};
use crate::system::json::Payload;
use crate::system::lock::Lock;
use crate::system::{Home, log, watcher_lock};

const LOOK_EVERY: Duration = Duration::from_millis(100);

pub struct Offer<'a> {
    pending: PendingRequest,
    agent: &'static dyn Answering,
    payload: &'a Value,
    _held: Lock,
}

/// Makes a dialog answerable by giving `event` a request, if that is safe and wanted. Returns an offer if the
/// hook must then wait.
pub fn offer<'a>(home: &Home, payload: &'a Payload, event: &mut Event) -> Option<Offer<'a>> {
    let offer = give_request(home, &payload.value, payload.whole, event);
    if !payload.whole {
        event.mark_input_cut();
    }
    offer
}

fn give_request<'a>(home: &Home, payload: &'a Value, is_whole: bool, event: &mut Event) -> Option<Offer<'a>> {
    let agent = agents::answering(&event.key.agent)?;
    let ask = event.signals.iter_mut().find_map(|signal| match signal {
        Signal::Asked(ask) => Some(ask),
        _ => None,
    })?;
    let is_readable = ask.kind == AskKind::Permission || (is_whole && !ask.call.questions.is_empty());
    if !is_readable
        || !Config::load(home).0.answers.enabled
        || !watcher_lock::current(home).is_some_and(|it| it.listens)
    {
        return None;
    }
    ask.terms.route = agent.offer(payload, &|name| std::env::var(name).ok(), ask)?;
    let (id, offer) = if ask.terms.route == Route::Server {
        (requests::new_id().ok()?, None)
    } else {
        let (pending, held) = PendingRequest::issue(home).map_err(|error| log::note(home, error)).ok()?;
        (pending.id().into(), Some(Offer { pending, agent, payload, _held: held }))
    };
    let can_allow = is_whole && ask.input.as_ref().is_some_and(|input| input.flaw.is_none());
    let always = agent.always(payload).filter(|grant| can_allow && answering::is_exact(grant));
    ask.request = Some(Box::new(Request { id, can_allow, always, ..Request::default() }));
    offer
}

impl Offer<'_> {
    /// Called once the event is spooled. Printing nothing leaves the dialog in charge.
    pub fn wait(self, home: &Home) {
        let parent = parent_id();
        // A plugin sends its next event when this closes.
        _ = File::options().write(true).open("/dev/null").map(rustix::stdio::dup2_stderr);
        let Ok(mut open) = client::await_closed(home, self.pending.id(), LOOK_EVERY) else { return };
        while parent_id() == parent {
            if let Some(verdict) = self.pending.verdict() {
                if let Some(decision) = self.agent.decision(self.payload, &verdict)
                    && self.can_take(home, &verdict)
                    && self.pending.take()
                {
                    _ = writeln!(io::stdout(), "{decision}");
                }
                return;
            }
            let is_waiting =
                |error: io::Error| matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted);
            if !open.read(&mut [0]).is_err_and(is_waiting) {
                return;
            }
        }
    }

    /// Whether the prompt is still up, and this answer to it permitted.
    fn can_take(&self, home: &Home, verdict: &Verdict) -> bool {
        pending::dialog(&client::cached(home).board, self.pending.id())
            .is_some_and(|(session, ask)| pending::check(session, ask, verdict).is_ok())
    }
}

impl Drop for Offer<'_> {
    fn drop(&mut self) {
        self.pending.withdraw();
    }
}
