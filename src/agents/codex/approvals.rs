//! Notices that a command has been approved, by its process. An editor's own server tells no hook and has no
//! socket, so without this a long command would seem to wait for permission until it ended.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use crate::session::{AskKind, Board, Event, Key, Millis, Session, Signal, Via, text};
use crate::store::{Home, spool};
use crate::system::process;

/// The polling interval is a twentieth of the wait so far, within these bounds.
const MIN_INTERVAL: Duration = Duration::from_millis(250);
const MAX_INTERVAL: Duration = Duration::from_secs(5);
/// A sandbox and a shell or two lie between Codex and its command.
const MAX_DEPTH: usize = 8;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Pending {
    key: Key,
    thread: String,
    asked_at: Millis,
    call_id: String,
    /// As the dialog's row has it: sanitized.
    command: String,
    agent_pid: u32,
}

/// The commands that wait for approval. A thread follows each for as long as it is in here.
#[derive(Clone, Default)]
pub struct Approvals(Arc<Mutex<BTreeSet<Pending>>>);

impl Approvals {
    pub fn follow(&self, home: &Home, board: &Board) {
        let Ok(mut open) = self.0.lock() else { return };
        let before = std::mem::replace(&mut *open, super::sessions(board).filter_map(pending).collect());
        for pending in open.difference(&before) {
            let (home, pending, all) = (home.clone(), pending.clone(), self.clone());
            std::thread::spawn(move || all.await_start(&home, &pending));
        }
    }

    fn await_start(&self, home: &Home, pending: &Pending) {
        let began = Instant::now();
        // An earlier run of the same command may still be going.
        let earlier: BTreeSet<_> = process::all().into_iter().collect();
        while self.0.lock().is_ok_and(|open| open.contains(pending)) {
            if process::all()
                .into_iter()
                .any(|pid| !earlier.contains(&pid) && pending.is_run_by(pid, &earlier))
            {
                let approved = vec![Signal::CallApproved { id: pending.call_id.clone() }];
                return spool::push_or_log(
                    home,
                    Event::new(pending.key.clone(), pending.asked_at, Via::Other, approved),
                );
            }
            std::thread::sleep((began.elapsed() / 20).clamp(MIN_INTERVAL, MAX_INTERVAL));
        }
    }
}

/// The first request is the one on screen.
fn pending(session: &Session) -> Option<Pending> {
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
