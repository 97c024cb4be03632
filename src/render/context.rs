//! What a template sees: the view, and a few things besides.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::rc::Rc;

use schemars::JsonSchema;
use serde::Serialize;

use super::Renderer;
use super::theme::{Color, hex};
use super::value::Value;
use crate::view::{Row, View};

/// Three missed heartbeats.
const STALE_AFTER: i64 = 15 * 60;

#[derive(Serialize, JsonSchema)]
pub struct Context<'a> {
    #[serde(flatten)]
    view: &'a View,
    #[serde(flatten)]
    status_line: &'a StatusLine,
    /// The open sessions other than `session`.
    #[serde(skip_serializing)]
    #[schemars(!skip_serializing)]
    #[expect(dead_code, reason = "described here, and made from `sessions` without a copy")]
    others: &'a [Row],
    /// When a file that still holds this render means that the watcher has stopped; null with no sessions.
    stale_at: Option<i64>,
    /// Whether `[widget] private` is on, which takes titles and commands out of the `widget` template's view.
    private: bool,
    /// The theme.
    theme: ThemeView<'a>,
}

#[derive(Clone, Default, Serialize, JsonSchema)]
pub struct StatusLine {
    /// In the status line, the session that it belongs to.
    pub session: Option<Row>,
    /// In the status line, all that Claude Code gave it, such as `claude.effort.level`.
    #[serde(rename = "claude")]
    pub input: serde_json::Value,
    /// In the status line, what the command of `--wrap` printed, colours and all.
    #[serde(skip_serializing)]
    #[schemars(!skip_serializing)]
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

/// The context as JSON text, which its values then borrow from.
pub struct Data {
    json: String,
    wrapped: Option<Rc<str>>,
}

impl Data {
    pub fn of(renderer: &Renderer, view: &View, status_line: Option<&StatusLine>) -> Self {
        let shades = |color: &Color| Shades { light: hex(color.light), dark: hex(color.dark) };
        let colors = renderer.theme.colors.iter().map(|(role, color)| (role.as_str(), shades(color)));
        let context = Context {
            view,
            others: &[],
            status_line: status_line.unwrap_or(&StatusLine {
                session: None,
                input: serde_json::Value::Null,
                wrapped: None,
            }),
            stale_at: (view.counts.total > 0).then_some(view.generated_at + STALE_AFTER),
            private: renderer.private_feed,
            theme: ThemeView {
                name: &renderer.theme.name,
                choices: &renderer.theme.choices,
                colors: colors.collect(),
                glyphs: &renderer.theme.glyphs,
            },
        };
        Self {
            json: serde_json::to_string(&context).unwrap_or_default(),
            wrapped: status_line.and_then(|line| line.wrapped.as_deref()).map(Into::into),
        }
    }

    pub fn root(&self) -> Value<'_> {
        let mut root: Value = serde_json::from_str(&self.json).unwrap_or_default();
        let own = root.get("session");
        let is_own = |row: &Value| ["id", "agent"].iter().all(|key| row.get(key) == own.get(key));
        let open = root.get("sessions").items().iter().filter(|row| row.get("state").text() != "ended");
        let others = open.filter(|row| !is_own(row)).cloned().collect();
        if let Value::Map(entries) = &mut root {
            let wrapped = self.wrapped.clone().map_or(Value::Null, Value::Markup);
            Rc::make_mut(entries).extend([("others".into(), others), ("wrapped".into(), wrapped)]);
        }
        root
    }
}

/// The view without what anyone typed or asked: a widget is on show to whoever passes the screen.
pub fn censored(view: &View) -> Cow<'static, View> {
    let mut view = view.clone();
    let filed = view.folders.iter_mut().flat_map(|folder| &mut folder.sessions);
    for row in view.sessions.iter_mut().chain(&mut view.recently_closed).chain(filed) {
        (row.title, row.activity, row.waiting_for, row.detail, row.request) = Default::default();
        row.subagent_names.clear();
        if let Some(plan) = &mut row.plan {
            (plan.current, plan.steps) = Default::default();
        }
    }
    Cow::Owned(view)
}
