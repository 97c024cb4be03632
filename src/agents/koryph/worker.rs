//! Which session does a bead's work. koryph makes up an id for each, but not every agent can be given one.

use super::ledger::Slot;
use crate::agents::Poll;
use crate::session::{Facts, Key};

/// `thread` is the id that the agent itself announced.
pub fn find(poll: &Poll, slot: &Slot, thread: Option<&str>) -> Option<Key> {
    let runtime = slot.runtime.as_deref().filter(|runtime| !runtime.is_empty()).unwrap_or(poll.default_agent);
    let given = slot.session_id.as_deref().and_then(|id| Key::parse(runtime, id));
    let program = (poll.program_of)(runtime);
    if program.is_none_or(|program| program.id_flag.is_some()) {
        return given;
    }
    let known = poll.board.live().map(|session| (&session.key, &session.facts));
    let arriving = poll.events.iter().flat_map(|event| event.facts().map(|facts| (&event.key, facts)));
    let sessions: Vec<_> = known.chain(arriving).filter(|(key, _)| key.agent == runtime).collect();
    let announced = thread.and_then(|id| Key::parse(runtime, id));
    let is_open = |key: &Key| sessions.iter().any(|(open, _)| *open == key);

    // Somebody may have opened a session of their own in the worktree, to look around.
    let may_be_it = |facts: &Facts| {
        let is_there = slot.worktree.is_some() && [&facts.launch_dir, &facts.cwd].contains(&&slot.worktree);
        is_there && (facts.unattended == Some(true) || facts.terminal.is_none() && facts.pane.is_none())
    };
    let in_worktree = || {
        let candidates = sessions.iter().filter(|(_, facts)| slot.has_agent() && may_be_it(facts));
        let likeliest = candidates.max_by_key(|(_, facts)| {
            (facts.process.is_some_and(|process| Some(process.pid) == slot.pid), facts.unattended)
        });
        likeliest.map(|(key, _)| Key::clone(key))
    };
    given.filter(is_open).or(announced).or_else(in_worktree)
}
