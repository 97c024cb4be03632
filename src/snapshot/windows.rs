//! The tmux session and window that each pane is in.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::Snapshot;
use crate::session::{Board, Event, Facts, Millis, Pane, Session, Signal, Via, Window, text};
use crate::store::spool;
use crate::system::clock;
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

impl Snapshot {
    /// With no watcher to follow tmux's windows, a command asks for them itself.
    pub(super) fn with_windows(mut self) -> Self {
        let panes = self.board.live().filter_map(|session| session.facts.pane.as_ref());
        for socket in panes.map(|pane| pane.socket.clone()).collect::<BTreeSet<_>>() {
            let list = |server: Server| server.run(["list-panes", "-a", "-F", FORMAT]);
            let Ok(listing) = Server::at(&self.home, &socket).and_then(list) else { continue };
            for event in news(&self.board, &parse(&socket, &listing), clock::now()) {
                _ = spool::push(&self.home, std::slice::from_ref(&event));
                self.board.apply(event);
            }
        }
        self
    }
}
