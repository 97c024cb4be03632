//! `/resume` fires no hook. The only sign is a line in the transcript of the conversation that comes back.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::Path;

use serde_json::Value;

use super::NAME;
use crate::agents::Poll;
use crate::agents::tail::Cursor;
use crate::session::{Event, Facts, Process, Session, Signal, Via};
use crate::system::process;

/// Each takes a descriptor on macOS.
const MAX_FOLLOWED: usize = 8;

pub fn poll(poll: &mut Poll, cursors: &mut BTreeMap<String, Cursor>) {
    let own = poll.board.sessions().iter().filter(|session| session.key.agent == NAME);
    let (open, mut closed): (Vec<_>, Vec<_>) = own.partition(|session| session.is_live());
    closed.sort_by_key(|session| Reverse(session.since));
    // With two terminals in a project, nothing says which of them it is in.
    let followed = closed.into_iter().filter_map(|old| {
        let mut beside = open.iter().filter(|it| folder(it) == folder(old));
        Some((old, old.facts.transcript.as_ref()?, beside.next().filter(|_| beside.next().is_none())?))
    });
    let mut before = std::mem::take(cursors);
    for (old, path, shown) in followed.take(MAX_FOLLOWED) {
        let known = before.remove(old.key.id.as_str());
        let is_followed = known.is_some();
        let cursor = cursors.entry(old.key.id.to_string()).or_insert(known.unwrap_or_default());
        let marks = cursor.read(path, |line: &Value| Vec::from_iter(line["$set"].get("sessionId").map(drop)));
        poll.watch_list.paths.insert(path.clone());
        if is_followed
            && !marks.is_empty()
            && !shown.state.is_mid_turn()
            && shown.facts.process.is_none_or(is_last_to_start)
        {
            let Facts { process, pane, terminal, host, .. } = shown.facts.clone();
            let facts = Facts { process, pane, terminal, host, ..Facts::default() };
            let signals = vec![Signal::facts(facts), Signal::Opened { resumed: true }];
            poll.events.push(Event::new(shown.key.clone(), poll.now, Via::Registry, vec![Signal::Closed]));
            poll.events.push(Event::new(old.key.clone(), poll.now, Via::Registry, signals));
        }
    }
    // The board does not have these rows yet.
    let opens = |signal: &Signal| matches!(signal, Signal::Opened { .. });
    if poll.events.iter().any(|event| event.key.agent == NAME && event.signals.iter().any(opens)) {
        poll.watch_list.look_again_at(poll.now);
    }
}

fn folder(session: &Session) -> Option<&Path> {
    session.facts.transcript.as_deref()?.parent()
}

/// `gemini --resume` in another terminal writes the same line, before its first hook.
fn is_last_to_start(ours: Process) -> bool {
    let is_later = |pid: &u32| process::identify(*pid).started > ours.started;
    !process::all().into_iter().filter(is_later).any(|pid| process::launch(pid).has_flag(&["--resume", "-r"]))
}
