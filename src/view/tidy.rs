//! The user's arrangement of the list: folders, pins, names, and what is hidden.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use clap::ValueEnum;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Row, View, rank};
use crate::actions::tidy::{Choices, Color, Filing, Kept, Marks, project_id};
use crate::config::sessions::{Grouping, Sessions};
use crate::fleet::Fleet;
use crate::session::{Key, Millis, Problem, State, seconds};
use crate::store::Document;

const RECENTLY_CLOSED: usize = 10;
const RECENT_PROJECTS: usize = 12;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Overall {
    /// How the menu groups sessions: `state` or `folder`.
    pub group_by: Grouping,
    /// Your folders, in your order.
    pub folders: Vec<Folder>,
    /// The colours that a folder can have.
    pub folder_colors: Vec<Color>,
    /// The last ten conversations to end, latest first.
    pub recently_closed: Vec<Row>,
    /// Pinned projects, those with a filing rule, and the most recently active.
    pub projects: Vec<Project>,
    /// How many sessions `burgee unhide` would bring back.
    pub hidden: usize,
    /// The SwiftBar shortcut for `burgee jump`.
    pub jump_hotkey: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Folder {
    /// What commands take for this folder. Safe to use in an action.
    pub id: String,
    /// The folder's name.
    pub name: String,
    /// One of `folder_colors`.
    pub color: Color,
    /// Its sessions: those that you placed, in your order, then the rest.
    pub sessions: Vec<Row>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Project {
    /// What commands take for this project. Safe to use in an action.
    pub id: String,
    /// The repository's name, else the directory's.
    pub name: String,
    /// Whether its sessions come first.
    pub pinned: bool,
    /// The folder that a rule files its sessions in.
    pub folder_id: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct PerSession {
    /// The folder that it is filed in.
    pub folder: Option<Label>,
    /// What commands take for its folder. Safe to use in an action.
    pub folder_id: Option<String>,
    /// What commands take for its project. Safe to use in an action.
    pub project_id: Option<String>,
    /// Whether its project is pinned.
    pub pinned: bool,
    /// Whether `title` is a name that you gave it with `burgee rename`.
    pub renamed: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Label {
    /// The folder's name.
    pub name: String,
    /// One of `folder_colors`.
    pub color: Color,
}

impl Overall {
    fn of(rows: &[Row], settings: &Sessions, choices: &Choices) -> Self {
        let mut closed: Vec<_> = rows.iter().filter(|row| row.state == State::Ended).collect();
        closed.sort_by_key(|row| Reverse(row.since));
        let closed = closed.into_iter().filter(|row| row.bead.is_none()).take(RECENTLY_CLOSED);
        Self {
            group_by: settings.group_by,
            folder_colors: Color::value_variants().into(),
            recently_closed: closed.cloned().collect(),
            projects: projects(rows, choices),
            jump_hotkey: settings.jump_hotkey.clone().map(|hotkey| hotkey.0),
            ..Self::default()
        }
    }
}

/// Marks, orders and hides the rows. The choices come back for [`gather`].
pub(super) fn arrange(view: &mut View, fleet: &Fleet, now: Millis) -> Choices {
    let settings = &fleet.config.sessions;
    let choices = load::<Choices>(view, fleet);
    recall_forgotten(view, fleet, &choices);
    mark_all(&mut view.sessions, &choices);
    // A pin lifts a row within its state, but nothing overtakes a longer wait.
    view.sessions.sort_by_key(|row| (rank(row).0, row.needs_you || !row.tidy.pinned, rank(row).1));
    view.tidy = Overall::of(&view.sessions, settings, &choices);

    view.sessions.retain(|row| {
        let marks = marks(&choices, row);
        let silent = hides_at(row, marks, settings).is_some_and(|at| at <= now);
        if row.state == State::Ended && (!settings.keep_ended || silent) {
            return false;
        }
        let hidden = silent || marks.is_some_and(|marks| is_hidden_by_hand(row, marks, fleet));
        view.tidy.hidden += usize::from(hidden);
        !hidden
    });
    choices
}

/// Copies the finished rows into their folders.
pub(super) fn gather(view: &mut View, choices: Choices) {
    for folder in choices.folders {
        let inside = view.sessions.iter().filter(|row| row.tidy.folder_id.as_ref() == Some(&folder.id));
        let mut sessions: Vec<_> = inside.cloned().collect();
        sessions.sort_by_cached_key(|row| {
            let key = stored_key(row);
            folder.order.iter().position(|placed| *placed == key).unwrap_or(usize::MAX)
        });
        view.tidy.folders.push(Folder { id: folder.id, name: folder.name, color: folder.color, sessions });
    }
}

/// For a made-up fleet, in which nothing is hidden.
pub(super) fn arrange_sample(view: &mut View, settings: &Sessions, choices: Choices) {
    mark_all(&mut view.sessions, &choices);
    view.tidy = Overall::of(&view.sessions, settings, &choices);
    gather(view, choices);
}

/// When silence will next hide one of these rows.
pub fn next_hiding(view: &View, settings: &Sessions, choices: &Choices) -> Option<Millis> {
    view.sessions.iter().filter_map(|row| hides_at(row, marks(choices, row), settings)).min()
}

fn load<D: Document>(view: &mut View, fleet: &Fleet) -> D {
    D::load(&fleet.home).map_err(|error| view.problems.push(Problem::new("state", error))).unwrap_or_default()
}

pub fn stored_key(row: &Row) -> String {
    format!("{}/{}", row.agent, row.id)
}

fn marks<'a>(choices: &'a Choices, row: &Row) -> Option<&'a Marks> {
    if choices.sessions.is_empty() { None } else { choices.sessions.get(&stored_key(row)) }
}

/// The copies are read only when a filed session is missing from the board.
fn recall_forgotten(view: &mut View, fleet: &Fleet, choices: &Choices) {
    let filed = choices.sessions.iter().filter(|(_, marks)| matches!(marks.filing, Filing::In(_)));
    let keys = filed.filter_map(|(key, _)| key.split_once('/').and_then(|(agent, id)| Key::parse(agent, id)));
    let mut missing: Vec<_> = keys.filter(|key| fleet.board.get(key).is_none()).collect();
    if !missing.is_empty() {
        missing.sort_unstable();
        let Kept(copies) = load(view, fleet);
        let wanted = copies.iter().filter(|copy| missing.binary_search(&copy.key).is_ok());
        view.sessions.extend(wanted.map(|copy| Row::of(copy, fleet)));
    }
}

fn mark_all(rows: &mut [Row], choices: &Choices) {
    let mut ids = BTreeMap::new();
    for row in rows {
        let id = |name: &String| ids.entry(name.clone()).or_insert_with(|| project_id(name)).clone();
        let project_id = row.project.as_ref().map(id);
        mark(row, project_id, choices);
    }
}

fn mark(row: &mut Row, project_id: Option<String>, choices: &Choices) {
    let marks = marks(choices, row);
    let project = row.project.as_deref();
    let folder = choices.folder_of(marks, project);
    let name = marks.and_then(|marks| marks.name.clone());
    row.tidy = PerSession {
        folder: folder.map(|folder| Label { name: folder.name.clone(), color: folder.color }),
        folder_id: folder.map(|folder| folder.id.clone()),
        project_id,
        pinned: project.and_then(|name| choices.projects.get(name)).is_some_and(|marks| marks.pinned),
        renamed: name.is_some(),
    };
    row.title = name.or(row.title.take());
}

fn hides_at(row: &Row, marks: Option<&Marks>, settings: &Sessions) -> Option<Millis> {
    let needs_nothing = matches!(row.state, State::Idle | State::Ended) && row.r#loop.is_none();
    let shown_at = marks.and_then(|marks| marks.shown_at).map_or(0, seconds);
    let silent_since = row.active_at.max(row.since).max(shown_at);
    (needs_nothing && row.tidy.folder.is_none() && settings.hide_after_hours > 0)
        .then(|| (silent_since + i64::from(settings.hide_after_hours) * 3600) * 1000)
}

fn is_hidden_by_hand(row: &Row, marks: &Marks, fleet: &Fleet) -> bool {
    marks.hidden_at.is_some_and(|hidden_at| {
        // The row's own time is in whole seconds, but it also covers the session that it stands for.
        let session = row.key().and_then(|key| fleet.board.get(&key));
        session.map_or(0, |session| session.active_at).max(row.active_at * 1000) <= hidden_at
    })
}

fn projects(rows: &[Row], choices: &Choices) -> Vec<Project> {
    let mut attended: Vec<_> = rows.iter().filter(|row| !row.unattended && row.bead.is_none()).collect();
    attended.sort_by_key(|row| Reverse(row.active_at));
    let mut names: Vec<_> = choices.projects.keys().collect();
    let most = names.len() + RECENT_PROJECTS;
    for name in attended.iter().filter_map(|row| row.project.as_ref()) {
        if names.len() < most && !names.contains(&name) {
            names.push(name);
        }
    }
    let describe = |name: &String| {
        let marks = choices.projects.get(name);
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
