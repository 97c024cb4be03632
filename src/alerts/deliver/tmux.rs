//! A message on the status line of every attached tmux client.

use super::Route;
use crate::alerts::Notice;
use crate::system::tmux::{Server, argument};

const SHOWN_MILLIS: &str = "4000";

/// A server that has gone is no failure.
pub fn show(notice: &Notice, route: &Route) -> Option<String> {
    let message = argument(&literal(&notice.one_line()));
    let mut reached = 0;
    for server in route.tmux_sockets.iter().filter_map(|socket| Server::at(&route.home, socket).ok()) {
        // A control client, such as iTerm2's, has no status line.
        let clients = server.run(["list-clients", "-F", "#{?client_control_mode,,#{client_name}}"]);
        for client in clients.unwrap_or_default().lines().filter(|client| !client.is_empty()) {
            let shown = server.run(["display-message", "-c", client, "-d", SHOWN_MILLIS, "--", &message]);
            reached += usize::from(shown.is_ok());
        }
    }
    (reached > 0).then(|| format!("{reached} attached client{}", if reached == 1 { "" } else { "s" }))
}

/// The message passes through strftime, then format expansion, which halves each run of `#` unless `[`
/// follows it, and then drawing, which halves them all.
fn literal(text: &str) -> String {
    let mut escaped = String::new();
    for (at, c) in text.char_indices() {
        match c {
            '#' if text[at..].trim_start_matches('#').starts_with('[') => escaped.push_str("##"),
            '#' => escaped.push_str("####"),
            '%' => escaped.push_str("%%"),
            c => escaped.push(c),
        }
    }
    escaped
}
