//! The tmux session and window that each pane is in.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use crate::session::{Board, Event, Facts, Millis, Pane, Session, Signal, Via, Window, text};
use crate::system::{Home, clock};
use crate::tools::tmux::Server;

/// For `list-panes -a -F`, as the end of each line. tmux escapes any tab in a name.
pub const FORMAT: &str =
    "\t#{pid}\t#{pane_id}\t#{window_index}\t#{automatic-rename}\t#{session_name}\t#{window_name}";

/// By pane id.
pub type Windows = BTreeMap<String, Window>;

/// A window that is in several sessions counts for the first.
pub fn parse(socket: &Path, listing: &str) -> Windows {
    let name = |raw| text::sanitize(raw, text::NAME).unwrap_or_default();
    let window = |line| match str::splitn(line, 7, '\t').collect::<Vec<_>>()[..] {
        [_, pid, id, index, automatic, session, window] => Some(Window {
            pane: Pane { socket: socket.into(), server_pid: pid.parse().ok()?, id: id.into() },
            session: name(session),
            index: index.parse().ok()?,
            name: name(window),
            named_by_user: automatic == "0" && !name(window).is_empty(),
        }),
        _ => None,
    };
    listing.lines().rev().filter_map(window).map(|window| (window.pane.id.clone(), window)).collect()
}

/// An event for each session whose window is not the one on record.
pub fn news(board: &Board, windows: &Windows, now: Millis) -> Vec<Event> {
    let event = |session: &Session| {
        let pane = session.facts.pane.as_ref()?;
        let window = windows.get(&pane.id).filter(|window| window.pane == *pane)?;
        let facts = || Signal::facts(Facts { window: Some(window.clone()), ..Facts::default() });
        (session.facts.window.as_ref() != Some(window))
            .then(|| Event::new(session.key.clone(), now, Via::Other, vec![facts()]))
    };
    board.live().filter_map(event).collect()
}

/// With no watcher to follow tmux's windows, a command asks for them itself.
pub fn ask_tmux(home: &Home, board: &Board) -> Vec<Event> {
    let sockets: BTreeSet<_> = board.live().filter_map(|it| Some(&it.facts.pane.as_ref()?.socket)).collect();
    let ask = |socket: &Path| {
        let listing = Server::at(home, socket).ok()?.run(["list-panes", "-a", "-F", FORMAT]).ok()?;
        Some(news(board, &parse(socket, &listing), clock::now()))
    };
    sockets.into_iter().filter_map(|socket| ask(socket)).flatten().collect()
}
