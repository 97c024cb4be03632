//! The user's arrangement of the list: folders, pins, names, and what is hidden.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use clap::ValueEnum;

pub use super::model::{Folder, Project};
use super::{Row, View, rank};
use crate::config::sessions::Sessions;
use crate::session::rows::Color;
use crate::session::rows::FolderLabel;
use crate::session::{Millis, State, seconds};
use crate::store::arrangement::{Arrangement, Marks, project_id};
use crate::view::Snapshot;

const RECENTLY_CLOSED: usize = 10;
const RECENT_PROJECTS: usize = 12;

/// What goes by every row, hidden ones included.
fn summarize(view: &mut View, settings: &Sessions, arrangement: &Arrangement) {
    view.recently_closed = closed(&view.sessions).take(RECENTLY_CLOSED).cloned().collect();
    view.projects = projects(&view.sessions, arrangement);
    view.group_by = settings.group_by;
    view.folder_colors = Color::value_variants().into();
    view.jump_hotkey = settings.jump_hotkey.clone().map(|hotkey| hotkey.0);
}

/// The conversations that can be resumed, latest first.
pub(super) fn closed(rows: &[Row]) -> impl Iterator<Item = &Row> {
    let mut closed: Vec<_> = rows
        .iter()
        .filter(|row| row.state == State::Ended && row.is_conversation() && !row.worktree_is_gone)
        .collect();
    closed.sort_by_key(|row| Reverse(row.since));
    closed.into_iter()
}

/// Orders and hides the rows.
pub(super) fn arrange(view: &mut View, snapshot: &Snapshot, now: Millis) {
    let (settings, arrangement) = (&snapshot.config.sessions, &snapshot.saved.arrangement);
    // A pin lifts a row within its state, but nothing overtakes a longer wait.
    view.sessions.sort_by_key(|row| (rank(row).0, row.needs_you || !row.pinned, rank(row).1));
    summarize(view, settings, arrangement);

    view.sessions.retain(|row| {
        let marks = marks(arrangement, row);
        let silent = hides_at(row, marks, settings).is_some_and(|at| at <= now);
        if row.closed && (!settings.keep_ended || silent || row.worktree_is_gone) {
            return false;
        }
        let hidden = silent || marks.is_some_and(|marks| is_hidden_by_hand(row, marks, snapshot));
        view.hidden += usize::from(hidden);
        !hidden
    });
}

/// Copies the finished rows into their folders.
pub(super) fn gather(view: &mut View, arrangement: &Arrangement) {
    for folder in &arrangement.folders {
        let inside = view.sessions.iter().filter(|row| row.folder_id.as_ref() == Some(&folder.id));
        let mut sessions: Vec<_> = inside.cloned().collect();
        sessions.sort_by_cached_key(|row| {
            folder.order.iter().position(|placed| *placed == row.r#ref).unwrap_or(usize::MAX)
        });
        view.folders.push(Folder {
            id: folder.id.clone(),
            name: folder.name.clone(),
            color: folder.color,
            sessions,
        });
    }
}

/// For a made-up fleet, in which nothing is hidden.
pub(super) fn arrange_sample(view: &mut View, settings: &Sessions, arrangement: &Arrangement) {
    mark_all(&mut view.sessions, arrangement);
    summarize(view, settings, arrangement);
    gather(view, arrangement);
}

/// When silence will next hide one of these rows.
pub fn next_hiding(view: &View, settings: &Sessions, arrangement: &Arrangement) -> Option<Millis> {
    view.sessions.iter().filter_map(|row| hides_at(row, marks(arrangement, row), settings)).min()
}

fn marks<'a>(arrangement: &'a Arrangement, row: &Row) -> Option<&'a Marks> {
    arrangement.sessions.get(&row.r#ref)
}

pub(super) fn mark_all(rows: &mut [Row], arrangement: &Arrangement) {
    let mut ids = BTreeMap::new();
    for row in rows {
        let id = |name: &String| ids.entry(name.clone()).or_insert_with(|| project_id(name)).clone();
        let project_id = row.project.as_ref().map(id);
        mark(row, project_id, arrangement);
    }
}

fn mark(row: &mut Row, project_id: Option<String>, arrangement: &Arrangement) {
    let marks = marks(arrangement, row);
    let project = row.project.as_deref();
    let folder = arrangement.folder_of(marks, project);
    let name = marks.and_then(|marks| marks.name.clone());
    row.folder = folder.map(|folder| FolderLabel { name: folder.name.clone(), color: folder.color });
    row.folder_id = folder.map(|folder| folder.id.clone());
    row.project_id = project_id;
    row.pinned = project.and_then(|name| arrangement.projects.get(name)).is_some_and(|marks| marks.pinned);
    row.renamed = name.is_some();
    row.title = name.or(row.title.take());
}

fn hides_at(row: &Row, marks: Option<&Marks>, settings: &Sessions) -> Option<Millis> {
    let needs_nothing = (row.state == State::Idle || row.closed) && row.r#loop.is_none();
    let shown_at = marks.and_then(|marks| marks.shown_at).map_or(0, seconds);
    let silent_since = row.active_at.max(row.since).max(shown_at);
    (needs_nothing && row.folder.is_none() && settings.hide_after_hours > 0)
        .then(|| (silent_since + i64::from(settings.hide_after_hours) * 3600) * 1000)
}

fn is_hidden_by_hand(row: &Row, marks: &Marks, snapshot: &Snapshot) -> bool {
    marks.hidden_at.is_some_and(|hidden_at| {
        // The row's own time is in whole seconds, but it also covers the session that it stands for.
        let session = row.key().and_then(|key| snapshot.board.get(&key));
        session.map_or(0, |session| session.active_at).max(row.active_at * 1000) <= hidden_at
    })
}

fn projects(rows: &[Row], arrangement: &Arrangement) -> Vec<Project> {
    let mut attended: Vec<_> = rows.iter().filter(|row| !row.unattended && row.bead.is_none()).collect();
    attended.sort_by_key(|row| Reverse(row.active_at));
    let mut names: Vec<_> = arrangement.projects.keys().collect();
    let max = names.len() + RECENT_PROJECTS;
    for name in attended.iter().filter_map(|row| row.project.as_ref()) {
        if names.len() < max && !names.contains(&name) {
            names.push(name);
        }
    }
    let describe = |name: &String| {
        let marks = arrangement.projects.get(name);
        Project {
            id: project_id(name),
            name: name.clone(),
            pinned: marks.is_some_and(|marks| marks.pinned),
            folder_id: marks.and_then(|marks| marks.folder.clone()),
        }
    };
    let mut projects: Vec<_> = names.into_iter().map(describe).collect();
    projects.sort_by_cached_key(|project| (!project.pinned, project.name.to_lowercase()));
    projects
}
