//! The view as data: what every template is given.

use std::cmp::Reverse;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::alert::Alert;
use super::alerts::AlertSettings;
use super::{history, usage, values};
use crate::config::outputs;
use crate::config::sessions::Grouping;
use crate::session::rows::Color;
use crate::session::rows::Row;
use crate::session::{Problem, State};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct View {
    /// The view's format version.
    pub schema: u32,
    /// When this view was made.
    pub generated_at: i64,
    /// How many sessions are in each state.
    pub counts: Counts,
    /// Those that need you first, longest wait first; then by state, newest first.
    pub sessions: Vec<Row>,
    /// Plan limits, for each account that has any.
    pub usage: Vec<usage::Usage>,
    /// Today's totals, at most a minute old; null until something has happened today.
    pub today: Option<history::Figures>,
    /// The other machines, in the config's order.
    pub machines: Vec<Machine>,
    /// Broken sources, config or templates.
    pub problems: Vec<Problem>,
    /// Whether an agent has more than one account.
    pub several_accounts: bool,
    /// How the menu groups sessions: `state`, `project` or `folder`.
    pub group_by: Grouping,
    /// Your folders, in your order.
    pub folders: Vec<Folder>,
    /// The colours that a folder can have.
    pub folder_colors: Vec<Color>,
    /// The last ten conversations to end, latest first.
    pub recently_closed: Vec<Row>,
    /// Pinned projects, those with a filing rule, and the most recently active.
    pub projects: Vec<Project>,
    /// How many sessions `burgee session unhide` would bring back.
    pub hidden: usize,
    /// The SwiftBar shortcut for `burgee jump`.
    pub jump_hotkey: Option<String>,
    /// The status line's settings.
    pub statusline: outputs::StatusLine,
    /// What your `[[values]]` last printed, by name. In the status line, also those of its session.
    pub values: values::Values,
    /// How you are told, and what else can be chosen.
    pub alerts: AlertSettings,
    /// What is being announced. Null in every template but `alert`, whose `sessions` holds the one concerned.
    pub alert: Option<Alert>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Counts {
    /// Sessions in `permission`, `question` or `error`.
    pub needs_you: usize,
    /// Those that ask for approval.
    pub permission: usize,
    /// Sessions that wait for an answer.
    pub question: usize,
    /// Sessions whose turn failed.
    pub error: usize,
    /// Sessions that are working or compacting.
    pub working: usize,
    /// Those with an unseen result.
    pub done: usize,
    /// Open sessions with nothing to see.
    pub idle: usize,
    /// Ended sessions that died in mid-turn, and that you have not seen.
    pub died: usize,
    /// All sessions but the ended ones.
    pub total: usize,
}

impl Counts {
    pub fn of<'a>(rows: impl IntoIterator<Item = &'a Row> + Clone) -> Self {
        let count =
            |wanted: fn(State) -> bool| rows.clone().into_iter().filter(|row| wanted(row.state)).count();
        Self {
            needs_you: count(State::needs_you),
            permission: count(|state| state == State::Permission),
            question: count(|state| state == State::Question),
            error: count(|state| state == State::Error),
            working: count(|state| matches!(state, State::Working | State::Compacting)),
            done: count(|state| state == State::Done),
            idle: count(|state| state == State::Idle),
            died: rows.clone().into_iter().filter(|row| row.died).count(),
            total: count(|state| state != State::Ended),
        }
    }
}

pub(super) fn rank(row: &Row) -> (State, Reverse<i64>) {
    match row.state {
        state if state.needs_you() => (State::Permission, Reverse(-row.since)),
        _ if row.died => (State::Error, Reverse(row.since)),
        State::Compacting => (State::Working, Reverse(row.since)),
        state => (state, Reverse(row.since)),
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Folder {
    /// What commands and actions take for it.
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
    /// What commands and actions take for it.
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
pub struct Machine {
    /// Its name in `[[machines]]`.
    pub name: String,
    /// Whether its link is up. Only then are its sessions listed.
    pub online: bool,
    /// When it last came or went.
    pub since: i64,
    /// Why it is out of reach; null while it is online, and during the first attempt.
    pub error: Option<String>,
}
