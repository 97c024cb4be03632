//! The panes here that hold a connection to another machine, which are marked for that machine's sessions.

use std::collections::BTreeSet;

use crate::actions::connections::{self, Connection};
use crate::session::Pane;
use crate::system::tasks::blocking;
use crate::system::{Home, digest};
use crate::watcher::context::Published;

#[derive(Default)]
pub struct RemotePanes {
    /// Each with its machine's name.
    pub found: BTreeSet<(String, Pane)>,
    looked: Option<u64>,
}

impl RemotePanes {
    /// Listing processes is costly, so it waits for a remote session to change state, a launch, or a recheck.
    /// Returns whether there is news.
    pub async fn update(&mut self, home: &Home, published: &Published, is_recheck: bool) -> bool {
        let remote = published.view.sessions.iter().filter(|row| row.machine.is_some());
        let states: Vec<_> = remote.map(|row| (&row.r#ref, row.state)).collect();
        if states.is_empty() {
            return false;
        }
        let machines = &published.snapshot.config.machines;
        let launched = panes(connections::launched(home, machines));
        let occasion = Some(digest(&(states, format!("{launched:?}"))));
        if std::mem::replace(&mut self.looked, occasion) == occasion && !is_recheck {
            return false;
        }
        let (home, machines) = (home.clone(), machines.clone());
        let found = blocking(move || panes(connections::all(&home, &machines))).await;
        std::mem::replace(&mut self.found, found) != self.found
    }
}

fn panes(connections: Vec<Connection>) -> BTreeSet<(String, Pane)> {
    connections.into_iter().filter_map(|(machine, place)| Some((machine, place.pane?))).collect()
}
