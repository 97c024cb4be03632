//! `/cd` forks the conversation into another directory, and the server keeps the old one for a minute.

use crate::agents::Poll;
use crate::session::{Event, Signal, Via};
use crate::system::process;

pub fn poll(poll: &mut Poll) {
    let left_behind = |event: &Event| {
        let fork = event.facts().find(|facts| facts.forked_from.is_some() && facts.side_panel.is_none())?;
        let parent = super::sessions(poll.board).find(|it| Some(&it.key) == fork.forked_from.as_ref())?;
        let has_moved = fork.cwd.is_some() && fork.cwd != parent.facts.cwd && fork.host.is_none();
        let is_new = poll.board.get(&event.key).is_none();
        (has_moved && is_new && !parent.state.is_mid_turn() && !is_forked_elsewhere())
            .then(|| Event::new(parent.key.clone(), event.at, Via::Other, vec![Signal::Withdrawn]))
    };
    let found: Vec<_> = poll.events.iter().filter_map(left_behind).collect();
    poll.events.extend(found);
}

/// `codex fork` leaves the original open in its own terminal.
fn is_forked_elsewhere() -> bool {
    let is_codex = |pid: &u32| process::info(*pid).is_some_and(|it| it.name.starts_with(super::NAME));
    process::all().into_iter().filter(is_codex).any(|pid| process::launch(pid).has_flag(&["fork"]))
}
