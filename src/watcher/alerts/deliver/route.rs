//! Where alerts go.

use std::collections::BTreeSet;
use std::path::PathBuf;

use crate::config::alerts::Alerts;
use crate::session::Millis;
use crate::system::Home;
use crate::tools::presence;
use crate::tools::tmux::servers;
use crate::view::Snapshot;

pub struct Route {
    pub home: Home,
    pub config: Alerts,
    pub tmux_sockets: BTreeSet<PathBuf>,
    /// When the user last typed a prompt, or in a waiting pane of another machine.
    pub typed_at: Option<Millis>,
}

impl Route {
    pub fn of(Snapshot { home, config, board, machines, .. }: &Snapshot) -> Self {
        let in_use = board.live().filter_map(|session| Some(session.facts.pane.as_ref()?.socket.clone()));
        let tmux_sockets = in_use.chain(servers::registered(home)).collect();
        let typed_at = machines.iter().filter_map(|report| report.input_at).chain(board.typed_at()).max();
        Self { home: home.clone(), config: config.alerts.clone(), tmux_sockets, typed_at }
    }

    /// When the user last pressed a key here; `None` if nothing can tell.
    pub fn last_input(&self) -> Option<Millis> {
        presence::last_input(&self.home, self.tmux_sockets.iter().map(PathBuf::as_path))
    }
}
