//! What a template sees: the view, and a few things besides.

use std::borrow::Cow;
use std::collections::BTreeMap;

use handlebars::to_json;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value as Json;

use super::adapter::json::{Read, STEP, markup};
use super::fault::Fault;
use super::segments::Segment;
use super::theme::{Color, Theme, hex};
use crate::agents;
use crate::session::{Problem, State};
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
    /// Whether `[widget] private` is on, which takes titles and commands out of the view of `widget`, `card` and `conky`.
    private: bool,
    /// The status line's segments that you have chosen, in order; null for the usual ones.
    segments: Option<Vec<Segment>>,
    /// The theme.
    theme: ThemeView<'a>,
}

#[derive(Clone, Default, JsonSchema)]
pub struct StatusLine {
    /// In the status line, the session that it belongs to.
    pub session: Option<Row>,
    /// In the status line, all that Claude Code gave it, such as `claude.effort.level`.
    #[serde(rename = "claude")]
    pub input: Json,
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

/// A view as the crate's context. Making it costs as much as there are sessions, so the watcher keeps one.
pub struct Data {
    pub(super) context: handlebars::Context,
    pub(super) now: i64,
}

fn theme_value(theme: &Theme) -> Json {
    let shades = |color: &Color| Shades { light: hex(color.light), dark: hex(color.dark) };
    let colors = theme.colors.iter().map(|(role, color)| (role.as_str(), shades(color)));
    to_json(ThemeView {
        name: &theme.name,
        choices: &theme.choices,
        colors: colors.collect(),
        glyphs: &theme.glyphs,
    })
}

impl Data {
    pub(super) fn new(view: &View, theme: &Theme, segments: Option<&[Segment]>, private: bool) -> Self {
        let mut root = to_json(view);
        root["session"] = Json::Null;
        root[agents::with_status_line().name()] = Json::Null;
        root["stale_at"] = (view.counts.total > 0).then_some(view.generated_at + STALE_AFTER).into();
        root["private"] = private.into();
        root["theme"] = theme_value(theme);
        root["others"] = others(view, None);
        root["wrapped"] = Json::Null;
        root["segments"] = to_json(segments);
        Self { context: root.into(), now: view.generated_at }
    }

    /// `view` is the one that this was made from.
    pub fn set_status_line(&mut self, view: &View, line: &StatusLine) {
        let (root, own) = (self.context.data_mut(), line.session.as_ref());
        root["session"] = to_json(own);
        root["values"] =
            to_json(own.map(|row| &row.values).filter(|own| !own.is_empty()).unwrap_or(&view.values));
        root[agents::with_status_line().name()] = line.input.clone();
        root["others"] = others(view, own);
        root["wrapped"] = line.wrapped.as_deref().map(markup).into();
    }

    /// Brings the time and the plan limits up to date, in data that has been kept for a while.
    pub fn set_time(&mut self, now: i64, usage: &[Usage]) {
        let root = self.context.data_mut();
        (root["generated_at"], self.now) = (now.into(), now);
        root["usage"] = to_json(usage);
    }

    pub(super) fn with_faults(&self, faults: &[Fault]) -> Cow<'_, handlebars::Context> {
        let mut context = Cow::Borrowed(&self.context);
        for problem in faults.iter().map(|fault| to_json(Problem::from(fault))) {
            if !context.data()["problems"].items().contains(&problem) {
                _ = context.to_mut().data_mut()["problems"]
                    .as_array_mut()
                    .map(|problems| problems.push(problem));
            }
        }
        context
    }
}

/// Handles to the open sessions other than `own`.
fn others(view: &View, own: Option<&Row>) -> Json {
    let is_other = |row: &Row| row.state != State::Ended && own.is_none_or(|own| own.r#ref != row.r#ref);
    let rows = view.sessions.iter().enumerate().filter(|(_, row)| is_other(row));
    rows.map(|(index, _)| format!("{STEP}sessions{STEP}{index}")).collect()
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
