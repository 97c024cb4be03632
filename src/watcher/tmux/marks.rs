//! Draws the counts, and the mark of each tmux session, window and pane that holds a session.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::options::{Layout, Options, Scope};
use crate::session::{Pane, Session};
use crate::view::{Row, View};
use crate::watcher::context::Published;

/// What each was last drawn from. An event changes one session, and drawing the rest again would delay it.
#[derive(Default)]
pub struct Marks {
    /// The view less its sessions.
    common: View,
    drawn: BTreeMap<Scope, (Vec<Row>, String)>,
}

impl Marks {
    pub fn draw(
        &mut self,
        published: &Published,
        socket: &Path,
        layout: &Layout,
        remote: &BTreeSet<(String, Pane)>,
    ) -> Options {
        let common = published.view.with_sessions(Vec::new());
        let mut before = std::mem::take(&mut self.drawn);
        if common.differs_from(&self.common) {
            before.clear();
        }
        for (scope, rows) in rows_by_scope(published, socket, layout, remote) {
            let unchanged = before.remove(&scope).filter(|(old, _)| old.iter().eq(rows.iter().copied()));
            let template = match scope {
                Scope::Pane(_) => "tmux-pane",
                Scope::Session(_) => "tmux-session",
                _ => "tmux-window",
            };
            let draw = || {
                let view = published.view.with_sessions(rows.into_iter().cloned().collect());
                let text = published.renderer.render(template, &view);
                (view.sessions, text)
            };
            self.drawn.insert(scope, unchanged.unwrap_or_else(draw));
        }
        self.common = common;
        let marks = self.drawn.iter().map(|(scope, (_, text))| (scope.clone(), text.clone()));
        let counts = published.renderer.render("tmux", &published.view);
        let counts = [(Scope::Global, counts), (Scope::Short, short_counts(published))];
        marks.chain(counts).filter(|(_, text)| !text.is_empty()).collect()
    }
}

/// The user's own counts are never swapped for the shipped short ones.
fn short_counts(published: &Published) -> String {
    let is_own = |name| published.renderer.library().user(name).is_some();
    let template = if is_own("tmux") && !is_own("tmux-short") { "tmux" } else { "tmux-short" };
    published.renderer.render(template, &published.view)
}

fn rows_by_scope<'a>(
    published: &'a Published,
    socket: &Path,
    layout: &Layout,
    remote: &BTreeSet<(String, Pane)>,
) -> BTreeMap<Scope, Vec<&'a Row>> {
    let mut held = BTreeMap::<_, Vec<_>>::new();
    let board = &published.snapshot.board;
    for row in &published.view.sessions {
        let pane = row.key().and_then(|key| marked_pane(board.get(&key)?, socket));
        let leads_to_it =
            |(machine, _): &&(String, Pane)| row.machine.as_ref() == Some(machine) && !row.closed;
        let panes = pane.into_iter().chain(remote.iter().filter(leads_to_it).map(|(_, pane)| pane));
        let here = panes.filter(|pane| pane.socket == socket && pane.server_pid == layout.server_pid);
        let scopes: BTreeSet<_> = here.filter_map(|pane| layout.scopes.get(&pane.id)).flatten().collect();
        scopes.into_iter().for_each(|scope| held.entry(scope.clone()).or_default().push(row));
    }
    held
}

/// A session that died keeps its mark until it has been seen.
pub fn marked_pane<'a>(session: &'a Session, socket: &Path) -> Option<&'a Pane> {
    session
        .facts
        .pane
        .as_ref()
        .filter(|pane| pane.socket == socket && (session.is_live() || session.has_died()))
}
