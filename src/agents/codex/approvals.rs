//! Notices that a command has been approved, by its process. An editor's own server tells no hook and has no
//! socket, so without this a long command would seem to wait for permission until it ended.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Instant;

use crate::agents::listener::{Listener, poll_pause};
use crate::session::{AskKind, Board, Event, Key, Millis, Session, Signal, Via, text};
use crate::system::process;
use crate::system::tasks::blocking;

/// A sandbox and a shell or two lie between Codex and its command.
const MAX_DEPTH: usize = 8;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Pending {
    key: Key,
    thread: String,
    asked_at: Millis,
    call_id: String,
    /// As the dialog's row has it: sanitized.
    command: String,
    agent_pid: u32,
}

/// The commands that wait for approval.
pub fn pending(board: &Board) -> Vec<Pending> {
    super::sessions(board).filter_map(on_screen).collect()
}

pub async fn await_start(pending: Pending, listener: Listener) {
    let began = Instant::now();
    // An earlier run of the same command may still be going.
    let earlier: Arc<BTreeSet<_>> = Arc::new(process::all().into_iter().collect());
    loop {
        let (own, earlier) = (pending.clone(), Arc::clone(&earlier));
        let has_started =
            move || process::all().iter().any(|pid| !earlier.contains(pid) && own.is_run_by(*pid, &earlier));
        if blocking(has_started).await {
            let approved = vec![Signal::CallApproved { id: pending.call_id }];
            return listener.report(Event::new(pending.key, pending.asked_at, Via::Other, approved));
        }
        poll_pause(began).await;
    }
}

/// The first request is the one on screen.
fn on_screen(session: &Session) -> Option<Pending> {
    let ask =
        session.asks.first().filter(|ask| ask.kind == AskKind::Permission && ask.call.tool == "Bash")?;
    Some(Pending {
        key: session.key.clone(),
        thread: ask.call.actor.clone().unwrap_or_else(|| session.key.id.to_string()),
        asked_at: ask.at,
        call_id: ask.call.id.clone()?,
        command: ask.call.detail.clone()?,
        agent_pid: session.facts.process?.pid,
    })
}

impl Pending {
    fn is_run_by(&self, pid: u32, earlier: &BTreeSet<u32>) -> bool {
        let ancestors = std::iter::successors(Some(pid), |pid| Some(process::info(*pid)?.parent));
        if ancestors.take(MAX_DEPTH).find(|pid| earlier.contains(pid)) != Some(self.agent_pid) {
            return false;
        }
        let launch = process::launch(pid);
        // One server runs the commands of many conversations.
        let thread = launch.variable("CODEX_THREAD_ID");
        let is_command = |words: &str| text::sanitize(words, text::DETAIL).as_ref() == Some(&self.command);
        // A shell that is given one simple command replaces itself with it.
        thread.is_none_or(|id| id == self.thread)
            && (launch.args.last().is_some_and(|script| is_command(script))
                || (0..launch.args.len().min(3)).any(|first| is_command(&launch.args[first..].join(" "))))
    }
}
