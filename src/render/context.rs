//! What a template sees: the view, and a few things besides.

use std::collections::{BTreeMap, HashMap};

use handlebars::to_json;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value as Json;

use super::adapter::json::{STEP, markup};
use super::fault::Fault;
use super::segments::Segment;
use super::theme::{Color, Theme, hex};
use crate::agents;
use crate::session::{Problem, State};
use crate::system::screen::Screen;
use crate::view::usage::Usage;
use crate::view::{Counts, Row, View};

/// Three missed heartbeats.
const STALE_AFTER: i64 = 15 * 60;
/// So many renders after a row was last drawn, it is dropped.
const ROWS_KEPT_FOR: u64 = 1024;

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

/// What one render draws, and where.
#[derive(Clone, Copy)]
pub struct Scene<'a> {
    pub view: &'a View,
    /// Views with the same revision have the same rows, which then need no comparing.
    pub revision: Option<u64>,
    /// Some of the view's sessions, to stand for them all.
    pub only: Option<&'a [&'a Row]>,
    /// The time and the plan limits, which may be newer than the view's.
    pub now: i64,
    pub usage: &'a [Usage],
    pub status_line: Option<&'a StatusLine>,
    pub screen: Screen,
    /// The path that a click runs, if another process is asking.
    pub program: Option<&'a str>,
}

impl<'a> Scene<'a> {
    pub fn of(view: &'a View, screen: Screen) -> Self {
        let (revision, only, status_line, program) = Default::default();
        Self {
            view,
            revision,
            only,
            now: view.generated_at,
            usage: &view.usage,
            status_line,
            screen,
            program,
        }
    }

    fn sessions(&self) -> Vec<&'a Row> {
        self.only.map_or_else(|| self.view.sessions.iter().collect(), Vec::from)
    }
}

/// The crate's context, which one render after another shares. Making JSON of a view costs more than most
/// templates do, so only what differs from the last is made again.
pub struct Data {
    pub context: handlebars::Context,
    /// The last view, less its sessions and its time.
    rest: Option<View>,
    /// By `ref`.
    rows: HashMap<String, CachedRow>,
    renders: u64,
    besides: Vec<(&'static str, Json)>,
}

struct CachedRow {
    row: Row,
    /// `None` while it is in the context.
    json: Option<Json>,
    /// The last render that had it, and that render's revision.
    used_at: u64,
    revision: Option<u64>,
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
    pub fn new(theme: &Theme, segments: Option<&[Segment]>, private: bool) -> Self {
        let besides =
            vec![("private", private.into()), ("theme", theme_value(theme)), ("segments", to_json(segments))];
        Self { context: handlebars::Context::null(), rest: None, rows: HashMap::new(), renders: 0, besides }
    }

    /// Holds `scene` while `draw` runs.
    pub fn with<T>(&mut self, scene: Scene, draw: impl FnOnce(&mut Self) -> T) -> T {
        self.renders += 1;
        let sessions = scene.sessions();
        self.set(scene, &sessions);
        let drawn = draw(self);
        if let Json::Array(lent) = self.context.data_mut()["sessions"].take() {
            for (row, json) in sessions.iter().zip(lent) {
                _ = self.rows.get_mut(&row.r#ref).map(|cached| cached.json = Some(json));
            }
        }
        self.rows.retain(|_, cached| cached.used_at + ROWS_KEPT_FOR > self.renders);
        drawn
    }

    fn set(&mut self, Scene { view, revision, only, now, usage, status_line, .. }: Scene, sessions: &[&Row]) {
        let (root, rest) =
            (self.context.data_mut(), Some(View { generated_at: 0, ..view.with_sessions(Vec::new()) }));
        if rest != self.rest {
            let mut old = std::mem::replace(root, to_json(&rest));
            for (name, first) in &mut self.besides {
                root[*name] = old.get_mut(*name).unwrap_or(first).take();
            }
            self.rest = rest;
        }
        let json_of = |row: &Row| {
            let is_same =
                |it: &&mut CachedRow| revision.is_some() && it.revision == revision || it.row == *row;
            if let Some(cached) = self.rows.get_mut(&row.r#ref).filter(is_same) {
                (cached.used_at, cached.revision) = (self.renders, revision);
                return cached.json.take().unwrap_or_else(|| to_json(row));
            }
            let cached = CachedRow { row: row.clone(), json: None, used_at: self.renders, revision };
            self.rows.insert(row.r#ref.clone(), cached);
            to_json(row)
        };
        let counts = only.map_or(view.counts, |rows| Counts::of(rows.iter().copied()));
        let own = status_line.and_then(|line| line.session.as_ref());
        root["sessions"] = sessions.iter().copied().map(json_of).collect();
        root["counts"] = to_json(counts);
        root["generated_at"] = now.into();
        root["usage"] = to_json(usage);
        root["stale_at"] = (counts.total > 0).then_some(now + STALE_AFTER).into();
        root["others"] = others(sessions, own);
        root["session"] = to_json(own);
        root["values"] =
            to_json(own.map(|row| &row.values).filter(|own| !own.is_empty()).unwrap_or(&view.values));
        root[agents::with_status_line().name()] = status_line.map(|line| line.input.clone()).into();
        root["wrapped"] = status_line.and_then(|line| line.wrapped.as_deref()).map(markup).into();
        self.set_problems(view, &[]);
    }

    pub fn set_problems(&mut self, view: &View, faults: &[Fault]) {
        let added = faults.iter().map(Problem::from).filter(|problem| !view.problems.contains(problem));
        let mut problems: Vec<_> = view.problems.iter().cloned().chain(added).collect();
        problems.dedup();
        self.context.data_mut()["problems"] = to_json(problems);
    }
}

/// Handles to the open sessions other than `own`.
fn others(sessions: &[&Row], own: Option<&Row>) -> Json {
    let is_other = |row: &Row| row.state != State::Ended && own.is_none_or(|own| own.r#ref != row.r#ref);
    let rows = sessions.iter().enumerate().filter(|(_, row)| is_other(row));
    rows.map(|(index, _)| format!("{STEP}sessions{STEP}{index}")).collect()
}

/// The view without what anyone typed or asked: a widget is on show to whoever passes the screen.
pub fn censored(view: &View) -> View {
    let mut view = view.clone();
    let filed = view.folders.iter_mut().flat_map(|folder| &mut folder.sessions);
    for row in view.sessions.iter_mut().chain(&mut view.recently_closed).chain(filed) {
        (row.title, row.activity, row.waiting_for, row.detail, row.request) = Default::default();
        row.questions.clear();
        row.stall = row.stall.as_ref().and_then(|stall| Some(stall.split(':').next()?.into()));
        (row.reply, row.reply_end, row.reply_lines, row.options, row.input) = Default::default();
        row.subagent_names.clear();
        if let Some(plan) = &mut row.plan {
            (plan.current, plan.steps) = Default::default();
        }
    }
    view
}
