//! The one case in which a hook waits and prints.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::os::unix::process::parent_id;
use std::time::Duration;

use super::requests;
use crate::config::Config;
use crate::saved::requests::{PendingRequest, Verdict};
use crate::session::{Event, Request, Signal};
use crate::snapshot::Snapshot;
use crate::store::lock::Lock;
use crate::store::{Home, log, watcher_lock};
use crate::system::json::Payload;
use crate::{agents, client};

const LOOK_EVERY: Duration = Duration::from_millis(100);

pub struct Offer {
    pending: PendingRequest,
    decision: agents::Decision,
    _held: Lock,
}

/// Makes a permission prompt answerable by giving `event` a request, if that is safe and wanted.
pub fn offer(home: &Home, payload: &Payload, event: &mut Event) -> Option<Offer> {
    if !payload.whole {
        event.mark_input_cut();
    }
    let decision =
        agents::named(&event.key.agent)?.decision(&payload.value, &|name| std::env::var(name).ok())?;
    if !Config::load(home).0.answers.enabled || !watcher_lock::current(home).is_some_and(|it| it.listens) {
        return None;
    }
    let ask = event.signals.iter_mut().find_map(|signal| match signal {
        Signal::Asked(ask) => Some(ask),
        _ => None,
    })?;
    let (pending, held) = PendingRequest::issue(home).map_err(|error| log::note(home, error)).ok()?;
    let can_allow = ask.input.as_ref().is_some_and(|input| input.flaw.is_none());
    ask.request = Some(Request { id: pending.id().into(), can_allow, ..Request::default() });
    Some(Offer { pending, decision, _held: held })
}

impl Offer {
    /// Called once the event is spooled. Printing nothing leaves the dialog in charge.
    pub fn wait(self, home: &Home) {
        let parent = parent_id();
        // A plugin sends its next event when this closes.
        _ = File::options().write(true).open("/dev/null").map(rustix::stdio::dup2_stderr);
        let Ok(mut open) = client::await_closed(home, self.pending.id(), LOOK_EVERY) else { return };
        while parent_id() == parent {
            if let Some(verdict) = self.pending.verdict() {
                if self.can_take(home, verdict) && self.pending.take(verdict) {
                    _ = io::stdout().write_all((self.decision)(verdict == Verdict::Allow).as_bytes());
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
    fn can_take(&self, home: &Home, verdict: Verdict) -> bool {
        let board = Snapshot::load_cached(home).board;
        // A subagent's prompt is on its parent's row.
        board.live().any(|session| {
            let ours = requests(session).find(|(_, request)| request.id == self.pending.id());
            ours.is_some_and(|(ask, _)| verdict == Verdict::Deny || session.objection(ask).is_none())
        })
    }
}

impl Drop for Offer {
    fn drop(&mut self) {
        self.pending.withdraw();
    }
}
