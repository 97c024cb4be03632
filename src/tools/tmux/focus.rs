//! Whether the user is looking at a tmux pane, and what follows when they do.

use std::path::Path;

use anyhow::{Context, Result};

use super::escape;
use crate::session::{Board, Event, Key, Pane, Session, Signal, State, Via};
use crate::store::{Home, spool};
use crate::system::clock;
use crate::tools::tmux;

/// The client that last reported gaining focus. tmux flags every client as focused until its terminal
/// says otherwise, and some terminals never do, so the flag alone proves nothing.
pub const FOCUSED_CLIENT: &str = "@burgee_focused_client";
/// Our place in each list of hooks, so that the user's own stay and a second set-up replaces the first.
pub const HOOK_INDEX: u32 = 287;

/// Has the server report each change of focus to `binary`. Safe to run twice.
pub fn install_hooks(server: &tmux::Server, binary: &Path) -> Result<()> {
    let binary = binary.to_str().context("burgee's path is not UTF-8; move it")?;
    // Once burgee is uninstalled, a failing hook would cover the pane with tmux's complaint.
    let look = escape::run_shell(&format!("{} seen --in-view >/dev/null 2>&1; :", shlex::try_quote(binary)?));
    let hooks = [
        ("client-focus-in", format!("set -gF {FOCUSED_CLIENT} '#{{hook_client}}' ; {look}")),
        ("pane-focus-in", look),
        // The next client may get the same terminal device.
        (
            "client-detached",
            format!("if -F '#{{==:#{{{FOCUSED_CLIENT}}},#{{hook_client}}}}' 'set -gu {FOCUSED_CLIENT}'"),
        ),
    ];
    server.run(["set", "-s", "focus-events", "on"])?;
    for (hook, command) in hooks {
        let set = server.run(["set-hook", "-g", &format!("{hook}[{HOOK_INDEX}]"), &command]);
        set.context("tmux cannot report focus; that takes version 3.3")?;
    }
    Ok(())
}

/// Whether it is the active pane of a client known to have focus. When unsure, it is not.
pub fn is_in_view(home: &Home, pane: &Pane) -> bool {
    pane_in_view(home, &pane.socket).as_ref() == Some(pane)
}

fn pane_in_view(home: &Home, socket: &Path) -> Option<Pane> {
    let reported = format!("#{{&&:#{{focus-events}},#{{==:#{{client_name}},#{{{FOCUSED_CLIENT}}}}}}}");
    let format = format!("{reported} #{{pid}} #{{pane_id}} #{{client_flags}}");
    let clients = tmux::Server::at(home, socket).ok()?.run(["list-clients", "-F", &format]).ok()?;
    clients.lines().find_map(|line| match line.split(' ').collect::<Vec<_>>()[..] {
        ["1", pid, id, flags] if flags.split(',').any(|flag| flag == "focused") => {
            Some(Pane { socket: socket.into(), server_pid: pid.parse().ok()?, id: id.into() })
        }
        _ => None,
    })
}

pub fn is_unseen(session: &Session) -> bool {
    matches!(session.state, State::Done | State::Error)
}

/// The sessions that a look at their pane would change.
pub fn unseen_in_panes(board: &Board) -> impl Iterator<Item = (&Session, &Pane)> {
    let unseen = board.live().filter(|session| is_unseen(session));
    unseen.filter_map(|session| Some((session, session.facts.pane.as_ref()?)))
}

/// Marks as seen those whose pane is in view, asking each server once.
pub fn see_those_in_view(home: &Home, mut unseen: Vec<(Key, Pane)>) -> Result<()> {
    unseen.sort_by(|a, b| a.1.cmp(&b.1));
    for on_server in unseen.chunk_by(|a, b| a.1.socket == b.1.socket) {
        let in_view = pane_in_view(home, &on_server[0].1.socket);
        for (key, _) in on_server.iter().filter(|(_, pane)| Some(pane) == in_view.as_ref()) {
            see(home, key)?;
        }
    }
    Ok(())
}

/// Turns `done` or `error` into `idle`. The reducer leaves any other state alone.
pub fn see(home: &Home, key: &Key) -> Result<()> {
    spool::push(home, &[Event::new(key.clone(), clock::now(), Via::Other, vec![Signal::Seen])])
}
