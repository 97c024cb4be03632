//! What an alert is about, and its words.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Choices;
use super::sound::Cue;
use crate::config::alerts::Alerts;
use crate::render::Renderer;
use crate::session::{State, text};
use crate::view::{Row, View};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Alert {
    /// `permission`, `question`, `error`, `done`, `limit` (a threshold was crossed) or `available`.
    pub kind: Kind,
    /// Whether it is a reminder rather than news.
    pub reminder: bool,
    /// The plan limit concerned, for `limit` and `available`.
    pub limit: Option<AlertLimit>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "AlertKind")]
pub enum Kind {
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
    /// When it starts afresh, in Unix seconds.
    pub resets_at: Option<i64>,
}

impl Kind {
    pub fn of(state: State) -> Option<Self> {
        match state {
            State::Permission => Some(Self::Permission),
            State::Question => Some(Self::Question),
            State::Error => Some(Self::Error),
            State::Done => Some(Self::Done),
            _ => None,
        }
    }

    pub fn cue(self) -> Cue {
        match self {
            Self::Permission | Self::Question | Self::Error => Cue::NeedsYou,
            Self::Done => Cue::Done,
            Self::Limit | Self::Available => Cue::Usage,
        }
    }
}

/// An alert ready to go out. As JSON, it is what `[alerts] command` reads.
#[derive(Clone, Debug, Serialize)]
pub struct Notice {
    schema: u32,
    pub at: i64,
    #[serde(flatten)]
    pub alert: Alert,
    pub title: String,
    pub body: String,
    /// The sound chosen for it; in a burst, only one alert keeps its own.
    pub sound: Option<String>,
    pub session: Option<Row>,
}

impl Notice {
    /// The template's first line is the title, and the rest the body.
    pub fn new(
        alert: Alert,
        session: Option<&Row>,
        view: &View,
        renderer: &Renderer,
        choices: &Choices,
        config: &Alerts,
    ) -> Self {
        let mut about = view.with_sessions(session.into_iter().cloned().collect());
        about.counts = view.counts;
        about.alerts.alert = Some(alert.clone());
        let words = renderer.render("alert", &about);
        let mut lines = words.lines().filter_map(|line| text::shown(line, text::DETAIL));
        Self {
            schema: 1,
            at: view.generated_at,
            sound: choices.sound(alert.kind.cue(), session, config).map(Into::into),
            alert,
            title: lines.next().unwrap_or_else(|| "burgee".into()),
            body: lines.take(8).collect::<Vec<_>>().join("\n"),
            session: about.sessions.pop(),
        }
    }

    pub fn one_line(&self) -> String {
        [self.title.as_str()].into_iter().chain(self.body.lines()).collect::<Vec<_>>().join(" · ")
    }
}
