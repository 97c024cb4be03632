//! Draws the counts, and the mark of each tmux session, window and pane that holds a session.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::Path;
use std::rc::Rc;

use super::options::{Layout, Options, Scope};
use crate::render::Scene;
use crate::session::{Pane, Session};
use crate::view::{Row, View};
use crate::watcher::context::Published;

/// What each was last drawn from. An event changes one session, and drawing the rest again would delay it.
#[derive(Default)]
pub struct Marks {
    view: Rc<View>,
    /// The `ref` of each of its rows, and the mark.
    drawn: BTreeMap<Scope, (Vec<String>, String)>,
}

impl Marks {
    pub fn draw(
        &mut self,
        published: &Published,
        socket: &Path,
        layout: &Layout,
        remote: &BTreeSet<(String, Pane)>,
    ) -> Options {
        let (last, mut before) =
            (std::mem::replace(&mut self.view, published.view.clone()), std::mem::take(&mut self.drawn));
        if last.with_sessions(Vec::new()).differs_from(&self.view.with_sessions(Vec::new())) {
            before.clear();
        }
        let old: HashMap<_, _> = last.sessions.iter().map(|row| (&row.r#ref, row)).collect();
        let changed = self.view.sessions.iter().filter(|row| old.get(&row.r#ref) != Some(row));
        let changed: HashSet<_> = changed.map(|row| &row.r#ref).collect();
        for (scope, rows) in rows_by_scope(published, socket, layout, remote) {
            let refs = || rows.iter().map(|row| &row.r#ref);
            let unchanged = before
                .remove(&scope)
                .filter(|(old, _)| old.iter().eq(refs()) && !refs().any(|it| changed.contains(it)));
            let template = match scope {
                Scope::Pane(_) => "tmux-pane",
                Scope::Session(_) => "tmux-session",
                _ => "tmux-window",
            };
            let draw = || (refs().cloned().collect(), render(published, template, Some(&rows)));
            self.drawn.insert(scope, unchanged.unwrap_or_else(draw));
        }
        let marks = self.drawn.iter().map(|(scope, (_, text))| (scope.clone(), text.clone()));
        let counts = render(published, "tmux", None);
        let counts = [(Scope::Global, counts), (Scope::Short, short_counts(published))];
        marks.chain(counts).filter(|(_, text)| !text.is_empty()).collect()
    }
}

/// The user's own counts are never swapped for the shipped short ones.
fn short_counts(published: &Published) -> String {
    let is_own = |name| published.renderer.library().user(name).is_some();
    let template = if is_own("tmux") && !is_own("tmux-short") { "tmux" } else { "tmux-short" };
    render(published, template, None)
}

fn render(published: &Published, template: &str, only: Option<&[&Row]>) -> String {
    let renderer = &published.renderer;
    renderer.draw(renderer.host_of(template), template, Scene { only, ..published.scene() }).text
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
