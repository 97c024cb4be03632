//! Keeps `@burgee` and the marks current on every tmux server that we know.

mod link;
mod marks;
mod options;
mod remote_panes;

use super::context::Context;
use crate::system::tasks::TaskMap;
use crate::tools::tmux::servers::Servers;

/// Each server has a task of its own, so that a hung one delays no other.
pub async fn run(mut context: Context) {
    let (mut servers, mut links) = (Servers::default(), TaskMap::default());
    while context.changed().await {
        let running = servers.running(&context.home, &context.published.borrow().snapshot.board);
        links.sync(running, |(socket, _)| link::run(socket.clone(), context.clone()));
    }
    links.join().await;
}
