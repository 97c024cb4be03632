//! A message on the status line of every attached tmux client.

use super::route::Route;
use crate::session::State;
use crate::tools::tmux::Server;
use crate::watcher::alerts::Notice;

/// A server that has gone is no failure.
pub fn show(notice: &Notice, route: &Route) -> Option<String> {
    let message = notice.one_line();
    let is_done = notice.session.as_ref().is_some_and(|row| row.state == State::Done);
    let mut reached = 0;
    for server in route.tmux_sockets.iter().filter_map(|socket| Server::at(&route.home, socket).ok()) {
        // A control client, such as iTerm2's, has no status line.
        let clients = server.run(["list-clients", "-F", "#{?client_control_mode,,#{client_name}}"]);
        for client in clients.unwrap_or_default().lines().filter(|client| !client.is_empty()) {
            reached += usize::from(server.tell(client, &message, is_done).is_ok());
        }
    }
    (reached > 0).then(|| format!("{reached} attached client{}", if reached == 1 { "" } else { "s" }))
}
