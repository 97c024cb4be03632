//! What an alert is about.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Row;
use crate::session::State;
use crate::session::{Board, Session};
use crate::tools::sound::Cue;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Alert {
    /// `permission`, `question`, `error`, `done`, `limit` (a threshold was crossed) or `available`.
    pub kind: AlertKind,
    /// Whether it is a reminder rather than news.
    pub reminder: bool,
    /// The plan limit concerned, for `limit` and `available`.
    pub limit: Option<AlertLimit>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum AlertKind {
    #[default]
    Permission,
    Question,
    Error,
    Done,
    Limit,
    Available,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct AlertLimit {
    /// Whose limit it is: `claude`, `codex` or `koryph`.
    pub agent: String,
    /// The account's label.
    pub account: String,
    /// The window's name, such as `5h`, `7d` or a model's.
    pub window: String,
    /// How much is used, rounded down; null once it is available again.
    pub percent: Option<u64>,
    /// When it starts afresh.
    pub resets_at: Option<i64>,
}

impl AlertKind {
    pub fn cue(self) -> Cue {
        match self {
            Self::Permission | Self::Question | Self::Error => Cue::NeedsYou,
            Self::Done => Cue::Done,
            Self::Limit | Self::Available => Cue::Usage,
        }
    }
}

impl Row {
    /// What there is to tell about it.
    pub fn alert_kind(&self) -> Option<AlertKind> {
        match self.state {
            State::Permission => Some(AlertKind::Permission),
            State::Question => Some(AlertKind::Question),
            State::Error => Some(AlertKind::Error),
            State::Done => Some(AlertKind::Done),
            _ => self.died.then_some(AlertKind::Error),
        }
    }

    /// Its session, if that is on this board.
    pub fn session_on<'a>(&self, board: &'a Board) -> Option<&'a Session> {
        board.get(&self.key().filter(|key| key.to_string() == self.r#ref)?)
    }
}
