//! What an alert is about, and its words.

use serde::Serialize;

use super::Share;
use crate::config::alerts::Alerts;
use crate::render::Renderer;
use crate::session::text;
use crate::store::silences::Silences;
use crate::view::alert::Alert;
use crate::view::{Row, View};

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
    #[serde(skip)]
    pub share: Share,
}

impl Notice {
    /// The template's first line is the title, and the rest the body.
    pub fn new(
        alert: Alert,
        session: Option<&Row>,
        view: &View,
        renderer: &Renderer,
        silences: &Silences,
        config: &Alerts,
    ) -> Self {
        let mut about = view.with_sessions(session.into_iter().cloned().collect());
        about.counts = view.counts;
        about.alert = Some(alert.clone());
        let words = renderer.render("alert", &about);
        let mut lines = words.lines().filter_map(|line| text::sanitize(line, text::DETAIL));
        Self {
            schema: 1,
            at: view.generated_at,
            sound: silences
                .sound(
                    alert.kind.cue(),
                    session.map(|row| row.r#ref.as_str()),
                    session.and_then(|row| row.folder_id.as_deref()),
                    config,
                )
                .map(Into::into),
            alert,
            title: lines.next().unwrap_or_else(|| "burgee".into()),
            body: lines.take(8).collect::<Vec<_>>().join("\n"),
            session: about.sessions.pop(),
            share: Share::default(),
        }
    }

    /// The same, worded again without the session's reply; `None` if it has none.
    pub fn without_reply(&self, view: &View, renderer: &Renderer) -> Option<Self> {
        let row = self.session.clone().filter(|row| row.reply.is_some())?;
        let row = Row { reply: None, reply_end: None, reply_lines: Vec::new(), ..row };
        let (silences, config) = Default::default();
        let Self { title, body, session, .. } =
            Self::new(self.alert.clone(), Some(&row), view, renderer, &silences, &config);
        Some(Self { title, body, session, ..self.clone() })
    }

    pub fn one_line(&self) -> String {
        [self.title.as_str()].into_iter().chain(self.body.lines()).collect::<Vec<_>>().join(" · ")
    }
}
