//! Keeps `@burgee`, `@burgee_window` and `@burgee_pane` current on every tmux server that we know.

mod link;
mod marks;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use link::{Link, Scope};
use marks::Marks;

use super::cycle::SWEEP;
use super::{Task, Tick};
use crate::session::{Millis, Session};
use crate::snapshot::windows;
use crate::store::{Home, spool};
use crate::tools::tmux::escape;
use crate::tools::tmux::servers::Servers;

#[derive(Default)]
pub struct Push {
    servers: Servers,
    links: BTreeMap<PathBuf, (Link, Marks)>,
    laid_out_at: Millis,
}

impl Task for Push {
    fn run(&mut self, tick: &Tick) -> Option<Millis> {
        let home = &tick.snapshot.home;
        let running = self.servers.running(home, &tick.snapshot.board);
        self.links.retain(|socket, (link, _)| running.get(socket) == Some(&link.server));
        // tmux does not tell us when a pane moves to another window.
        let recheck = (tick.now - self.laid_out_at).abs() >= SWEEP;
        if recheck {
            self.laid_out_at = tick.now;
        }
        let mut counts = None;
        for (socket, server) in running {
            let open = || (Link::open(home, &socket, server), Marks::default());
            let (link, marks) = self.links.entry(socket.clone()).or_insert_with(open);
            // Only the user's own marks can show an age, which moves on without any event.
            if tick.restyled || (recheck && tick.renderer.library().users().next().is_some()) {
                *marks = Marks::default();
            }
            let has_news = link.take_news();
            if has_news || tick.changed || recheck {
                for event in windows::news(&tick.snapshot.board, &link.layout.names, tick.now) {
                    spool::push_or_log(home, event);
                }
                let counts = counts.get_or_insert_with(|| tick.renderer.render("tmux", tick.view));
                let mut options = marks.draw(tick, &socket, &link.layout);
                let has_panes = !options.is_empty();
                options.insert(Scope::Global, counts.clone());
                options.retain(|_, value| !value.is_empty());
                let mut unplaced = false;
                for (server_pid, pane) in in_panes(tick, &socket) {
                    unplaced |= !link.has_looked_for(server_pid, pane);
                }
                let may_be_stale = has_panes || options.values().any(|value| escape::has_options(value));
                link.send(options, unplaced || (recheck && may_be_stale));
            }
        }
        None
    }

    fn forget_outputs(&mut self) {
        self.links.clear();
    }

    fn stop(&mut self, _home: &Home) {
        let closing: Vec<_> =
            std::mem::take(&mut self.links).into_values().map(|(link, _)| link.close()).collect();
        closing.into_iter().for_each(|worker| _ = worker.join());
    }
}

fn in_panes<'a>(tick: &'a Tick, socket: &'a Path) -> impl Iterator<Item = (u32, &'a str)> {
    tick.snapshot.board.live().filter_map(move |session| pane_on(session, socket))
}

/// The server's pid and the pane's id.
fn pane_on<'a>(session: &'a Session, socket: &Path) -> Option<(u32, &'a str)> {
    let pane = session.facts.pane.as_ref().filter(|pane| pane.socket == socket)?;
    Some((pane.server_pid, &pane.id))
}
