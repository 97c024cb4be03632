//! Whether the user is looking at a tmux pane, and what follows when they do.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result};

use super::escape;
use crate::session::{Board, Event, Key, Millis, Pane, Session, Signal, State, Via};
use crate::store::spool;
use crate::system::{Home, clock};
use crate::tools::{presence, tmux};

/// The client that last reported gaining focus. tmux flags every client as focused until its terminal
/// says otherwise, and some terminals never do, so the flag alone proves nothing.
pub const FOCUSED_CLIENT: &str = "@burgee_focused_client";
/// Our place in each list of hooks, so that the user's own stay and a second set-up replaces the first.
pub const HOOK_INDEX: u32 = 287;

/// Has the server report each change of focus to `binary`. Safe to run twice.
pub fn install_hooks(server: &tmux::Server, binary: &Path) -> Result<()> {
    let binary = binary.to_str().context("burgee's path is not UTF-8; move it")?;
    // Once burgee is uninstalled, a failing hook would cover the pane with tmux's complaint.
    let look = escape::run_shell(&format!(
        "{} session seen --in-view >/dev/null 2>&1; :",
        shlex::try_quote(binary)?
    ));
    let hooks = [
        ("client-focus-in", format!("set -gF {FOCUSED_CLIENT} '#{{hook_client}}' ; {look}")),
        ("pane-focus-in", look),
        // The next client may get the same terminal device.
        (
            "client-detached",
            format!("if -F '#{{==:#{{{FOCUSED_CLIENT}}},#{{hook_client}}}}' 'set -gu {FOCUSED_CLIENT}'"),
        ),
    ];
    for (hook, command) in hooks {
        let set = server.run(["set-hook", "-g", &format!("{hook}[{HOOK_INDEX}]"), &command]);
        set.context("tmux cannot report focus; that takes version 3.3")?;
    }
    Ok(())
}

/// Whether it is the active pane of a client known to have focus, with its user there. When unsure, it is not.
pub fn is_in_view(home: &Home, pane: &Pane, away_after: Option<Millis>) -> bool {
    input_in(home, pane, away_after).is_some()
}

/// The time of the user's last input, if the pane is in view.
pub fn input_in(home: &Home, pane: &Pane, away_after: Option<Millis>) -> Option<Millis> {
    let (focused, input) = focused_pane(home, &pane.socket)?;
    (focused == *pane && is_there(input, away_after)).then_some(input)
}

pub fn is_there(input: Millis, away_after: Option<Millis>) -> bool {
    away_after.is_none_or(|limit| clock::now() - input < limit)
}

/// With the time of the user's last input.
fn focused_pane(home: &Home, socket: &Path) -> Option<(Pane, Millis)> {
    let reported = format!("#{{&&:#{{focus-events}},#{{==:#{{client_name}},#{{{FOCUSED_CLIENT}}}}}}}");
    let format = format!("{reported} #{{pid}} #{{pane_id}} #{{client_activity}} #{{client_flags}}");
    let clients = tmux::Server::at(home, socket).ok()?.run(["list-clients", "-F", &format]).ok()?;
    clients.lines().find_map(|line| match line.split(' ').collect::<Vec<_>>()[..] {
        ["1", pid, id, activity, flags] if flags.split(',').any(|flag| flag == "focused") => {
            let input = presence::client_input(activity).max(presence::system_input())?;
            Some((Pane { socket: socket.into(), server_pid: pid.parse().ok()?, id: id.into() }, input))
        }
        _ => None,
    })
}

pub fn is_unseen(session: &Session) -> bool {
    matches!(session.state, State::Done | State::Error) || session.has_died()
}

/// The sessions that a look at their pane would change.
pub fn unseen_in_panes(board: &Board) -> impl Iterator<Item = (&Session, &Pane)> {
    let unseen = board.sessions().iter().filter(|session| is_unseen(session) && !session.stays_unread());
    unseen.filter_map(|session| Some((session, session.facts.pane.as_ref()?)))
}

/// The unseen results in the pane that has the focus: each with its `since`, and the time of the last input.
pub fn unseen_in_view(home: &Home, board: &Board) -> Vec<(Key, Millis, Millis)> {
    let sockets: BTreeSet<_> = unseen_in_panes(board).map(|(_, pane)| &pane.socket).collect();
    let focused: Vec<_> = sockets.into_iter().filter_map(|socket| focused_pane(home, socket)).collect();
    let in_view = |(session, pane): (&Session, &Pane)| {
        let (_, input) = focused.iter().find(|(focused, _)| focused == pane)?;
        Some((session.key.clone(), session.since, *input))
    };
    unseen_in_panes(board).filter_map(in_view).collect()
}

/// Turns `done` or `error` into `idle`, and dismisses a death. The reducer leaves any other state alone.
pub fn see(home: &Home, key: &Key) -> Result<()> {
    spool::push(home, &[Event::new(key.clone(), clock::now(), Via::Other, vec![Signal::Seen])])
}
