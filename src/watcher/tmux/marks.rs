//! The value for each window and pane that holds a session, and the counts for a narrow bar.

use std::collections::BTreeMap;
use std::path::Path;

use super::link::{Layout, Options, Scope};
use super::pane_on;
use crate::view::{Row, View};
use crate::watcher::Tick;

/// What each was last drawn from. An event changes one session, and drawing the rest again would delay it.
#[derive(Default)]
pub struct Marks {
    /// The view less its sessions.
    common: View,
    drawn: BTreeMap<Scope, (Vec<Row>, String)>,
}

impl Marks {
    pub fn draw(&mut self, tick: &Tick, socket: &Path, layout: &Layout) -> Options {
        let common = tick.view.with_sessions(Vec::new());
        let mut before = std::mem::take(&mut self.drawn);
        if common.differs_from(&self.common) {
            before.clear();
        }
        for (scope, rows) in rows_by_scope(tick, socket, layout) {
            let unchanged = before.remove(&scope).filter(|(old, _)| old.iter().eq(rows.iter().copied()));
            let template = if matches!(scope, Scope::Pane(_)) { "tmux-pane" } else { "tmux-window" };
            let draw = || {
                let view = tick.view.with_sessions(rows.into_iter().cloned().collect());
                let text = tick.renderer.render(template, &view);
                (view.sessions, text)
            };
            self.drawn.insert(scope, unchanged.unwrap_or_else(draw));
        }
        self.common = common;
        let marks = self.drawn.iter().map(|(scope, (_, text))| (scope.clone(), text.clone()));
        marks.chain(short_counts(tick).map(|text| (Scope::Short, text))).collect()
    }
}

/// The user's own counts are never swapped for the shipped short ones.
fn short_counts(tick: &Tick) -> Option<String> {
    let is_own = |name| tick.renderer.library().user(name).is_some();
    let template = if is_own("tmux") && !is_own("tmux-short") { "tmux" } else { "tmux-short" };
    Some(tick.renderer.render(template, tick.view)).filter(|text| !text.is_empty())
}

fn rows_by_scope<'a>(tick: &Tick<'a>, socket: &Path, layout: &Layout) -> BTreeMap<Scope, Vec<&'a Row>> {
    let mut held = BTreeMap::<_, Vec<_>>::new();
    for row in &tick.view.sessions {
        let session = row.key().and_then(|key| tick.snapshot.board.get(&key)).filter(|found| found.is_live());
        let pane = session.and_then(|session| pane_on(session, socket));
        let Some((_, pane)) = pane.filter(|(server, _)| *server == layout.server_pid) else { continue };
        let Some(window) = layout.windows.get(pane) else { continue };
        for scope in [Scope::Pane(pane.into()), Scope::Window(window.clone())] {
            held.entry(scope).or_default().push(row);
        }
    }
    held
}
