//! What a template sees: the view, and a few things besides.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;

use super::theme::{Color, Theme, hex};
use super::to_value::to_value;
use super::value::Value;
use super::{Fault, Renderer};
use crate::agents;
use crate::session::Problem;
use crate::view::usage::Usage;
use crate::view::{Row, View};

/// Three missed heartbeats.
const STALE_AFTER: i64 = 15 * 60;

/// Describes the variables; [`Data`] holds them.
#[derive(JsonSchema)]
#[expect(dead_code)]
pub struct Context<'a> {
    #[serde(flatten)]
    view: &'a View,
    #[serde(flatten)]
    status_line: &'a StatusLine,
    /// The open sessions other than `session`.
    others: &'a [Row],
    /// When a file that still holds this render means that the watcher has stopped; null with no sessions.
    stale_at: Option<i64>,
    /// Whether `[widget] private` is on, which takes titles and commands out of the `widget` template's view.
    private: bool,
    /// The status line's segments that you have chosen, in order; null for the usual ones.
    segments: Option<Vec<super::segments::Segment>>,
    /// The theme.
    theme: ThemeView<'a>,
}

#[derive(Clone, Default, JsonSchema)]
pub struct StatusLine {
    /// In the status line, the session that it belongs to.
    pub session: Option<Row>,
    /// In the status line, all that Claude Code gave it, such as `claude.effort.level`.
    #[serde(rename = "claude")]
    pub input: serde_json::Value,
    /// In the status line, what the command of `--wrap` printed, colours and all.
    pub wrapped: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct ThemeView<'a> {
    /// The name of the one in use.
    name: &'a str,
    /// The names of all that you can choose.
    choices: &'a [String],
    /// Each role's colour, as `light` and `dark`.
    colors: BTreeMap<&'a str, Shades>,
    /// Each glyph.
    glyphs: &'a BTreeMap<String, String>,
}

#[derive(Serialize, JsonSchema)]
struct Shades {
    /// `#rrggbb` for a light background.
    light: String,
    /// `#rrggbb` for a dark background.
    dark: String,
}

/// A view as template values. Making it costs as much as there are sessions, and copying it next to nothing.
#[derive(Clone)]
pub struct Data {
    pub(super) root: Value<'static>,
    pub(super) now: i64,
}

pub(super) fn theme_value(theme: &Theme) -> Value<'static> {
    let shades = |color: &Color| Shades { light: hex(color.light), dark: hex(color.dark) };
    let colors = theme.colors.iter().map(|(role, color)| (role.as_str(), shades(color)));
    to_value(&ThemeView {
        name: &theme.name,
        choices: &theme.choices,
        colors: colors.collect(),
        glyphs: &theme.glyphs,
    })
}

impl Data {
    pub fn of(renderer: &Renderer, view: &View) -> Self {
        let root = to_value(view);
        let open = root.get("sessions").items().iter().filter(|row| *row.get("state") != "ended".into());
        let besides = [
            ("session", Value::Null),
            (agents::with_status_line().name(), Value::Null),
            ("stale_at", to_value(&(view.counts.total > 0).then_some(view.generated_at + STALE_AFTER))),
            ("private", renderer.private_feed.into()),
            ("theme", renderer.theme_value.clone()),
            ("others", open.cloned().collect()),
            ("wrapped", Value::Null),
            ("segments", to_value(&renderer.segments)),
        ];
        Self { root: root.with(&besides), now: view.generated_at }
    }

    pub fn with_status_line(&self, line: &StatusLine) -> Self {
        let own = line.session.as_ref().map_or(Value::Null, |row| row.r#ref.as_str().into());
        let others = self.root.get("others").items().iter().filter(|row| *row.get("ref") != own);
        let fields = [
            ("session", to_value(&line.session)),
            (
                "values",
                line.session
                    .as_ref()
                    .filter(|row| !row.values.is_empty())
                    .map_or_else(|| self.root.get("values").clone(), |row| to_value(&row.values)),
            ),
            (agents::with_status_line().name(), to_value(&line.input)),
            ("others", others.cloned().collect()),
            ("wrapped", line.wrapped.as_deref().map_or(Value::Null, |text| Value::Markup(text.into()))),
        ];
        Self { root: self.root.with(&fields), now: self.now }
    }

    /// Brings the time and the plan limits up to date, in data that has been kept for a while.
    pub fn at(&self, now: i64, usage: &[Usage]) -> Self {
        Self { root: self.root.with(&[("generated_at", to_value(&now)), ("usage", to_value(usage))]), now }
    }

    pub(super) fn with_faults(&self, faults: &[Fault]) -> Self {
        let mut problems = self.root.get("problems").items().to_vec();
        for problem in faults.iter().map(|fault| to_value(&Problem::from(fault))) {
            if !problems.contains(&problem) {
                problems.push(problem);
            }
        }
        Self { root: self.root.with(&[("problems", problems.into_iter().collect())]), now: self.now }
    }
}

/// The view without what anyone typed or asked: a widget is on show to whoever passes the screen.
pub fn censored(view: &View) -> View {
    let mut view = view.clone();
    let filed = view.folders.iter_mut().flat_map(|folder| &mut folder.sessions);
    for row in view.sessions.iter_mut().chain(&mut view.recently_closed).chain(filed) {
        (row.title, row.activity, row.waiting_for, row.detail, row.request) = Default::default();
        (row.reply, row.reply_end, row.reply_lines, row.options, row.input) = Default::default();
        row.subagent_names.clear();
        if let Some(plan) = &mut row.plan {
            (plan.current, plan.steps) = Default::default();
        }
    }
    view
}
