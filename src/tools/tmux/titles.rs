//! The titles of tmux panes, where some agents show what they tell no hook.

use std::path::{Path, PathBuf};

use crate::session::Pane;
use crate::system::Home;
use crate::tools::tmux::Server;

const FORMAT: &str = "#{pid} #{pane_id} #{pane_tty} #{pane_title}";

pub struct TitledPane {
    pub address: Pane,
    pub tty: PathBuf,
    pub title: String,
}

/// Every pane of a server, once each; none if it does not answer.
pub async fn list(home: &Home, socket: &Path) -> Vec<TitledPane> {
    let Ok(server) = Server::at(home, socket) else { return Vec::new() };
    let listing = server.run_async(["list-panes", "-a", "-F", FORMAT]).await;
    let pane = |line: &str| {
        let mut fields = line.splitn(4, ' ');
        let (server_pid, id) = (fields.next()?.parse().ok()?, fields.next()?.into());
        let address = Pane { socket: socket.into(), server_pid, id };
        Some(TitledPane { address, tty: fields.next()?.into(), title: fields.next()?.into() })
    };
    let mut panes: Vec<_> = listing.unwrap_or_default().lines().filter_map(pane).collect();
    // A window that is in several sessions is listed for each.
    panes.sort_by(|a, b| a.address.cmp(&b.address));
    panes.dedup_by(|a, b| a.address == b.address);
    panes
}
