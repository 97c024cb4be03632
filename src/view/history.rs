//! The journal's totals, as templates and `burgee stats` see them.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Row;
use crate::session::{Millis, State, seconds};
use crate::store::journal::{Day, Entry, Strip, Totals};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Figures {
    /// Turns that ended.
    pub turns: u32,
    /// Seconds that agents worked, added up over the sessions.
    pub working: i64,
    /// Seconds that they waited on you, at a prompt, a question or an error.
    pub waiting: i64,
    /// US dollars, where an agent reports its cost.
    pub cost_usd: Option<f64>,
}

impl From<Totals> for Figures {
    fn from(Totals { turns, working, waiting, cost_usd }: Totals) -> Self {
        let [working, waiting] = [working, waiting].map(|time| seconds(time.saturating_add(500)));
        Self { turns, working, waiting, cost_usd: cost_usd.map(|cost| (cost * 1e6).round() / 1e6) }
    }
}

pub(super) fn today(day: &Day, now: Millis) -> Option<Figures> {
    (day.holds(now) && !day.projects.is_empty()).then(|| day.total().into())
}

#[derive(Serialize)]
pub struct Stats {
    pub total: Figures,
    /// Oldest first. A day on which nothing happened is left out.
    pub days: Vec<DayFigures>,
    /// Longest worked first.
    pub projects: Vec<ProjectFigures>,
    /// Today's sessions, earliest first.
    pub timeline: Vec<Timeline>,
}

#[derive(Serialize)]
pub struct DayFigures {
    pub date: String,
    #[serde(flatten)]
    pub figures: Figures,
    pub projects: Vec<ProjectFigures>,
}

#[derive(Serialize)]
pub struct ProjectFigures {
    pub project: String,
    #[serde(flatten)]
    pub figures: Figures,
}

#[derive(Serialize)]
pub struct Timeline {
    pub r#ref: String,
    pub label: String,
    pub spans: Vec<Span>,
}

#[derive(Serialize)]
pub struct Span {
    pub from: i64,
    pub to: i64,
    pub state: State,
}

impl Stats {
    pub fn of(days: impl Iterator<Item = Day>, strips: BTreeMap<String, Strip>) -> Self {
        let (mut dates, mut projects) =
            (BTreeMap::<_, BTreeMap<_, Totals>>::new(), BTreeMap::<_, Totals>::new());
        for day in days {
            let date = day.date();
            for (project, totals) in day.projects {
                *projects.entry(project.clone()).or_default() += totals;
                *dates.entry(date).or_default().entry(project).or_default() += totals;
            }
        }
        let sum = |projects: &BTreeMap<String, Totals>| projects.values().copied().sum::<Totals>().into();
        let days = dates.into_iter().map(|(date, projects)| DayFigures {
            date: date.to_string(),
            figures: sum(&projects),
            projects: ranked(projects),
        });
        let span = |(from, to, state)| Span { from: seconds(from), to: seconds(to), state };
        let timeline = |(r#ref, Strip { label, spans })| Timeline {
            r#ref,
            label,
            spans: spans.into_iter().map(span).collect(),
        };
        let mut timeline: Vec<_> = strips.into_iter().map(timeline).collect();
        timeline.sort_by_key(|strip| strip.spans.first().map(|span| span.from));
        Self { total: sum(&projects), days: days.collect(), projects: ranked(projects), timeline }
    }
}

fn ranked(projects: BTreeMap<String, Totals>) -> Vec<ProjectFigures> {
    let figures = |(project, totals): (_, Totals)| ProjectFigures { project, figures: totals.into() };
    let mut ranked: Vec<_> = projects.into_iter().map(figures).collect();
    ranked.sort_by_key(|project| std::cmp::Reverse(project.figures.working));
    ranked
}

impl Row {
    /// A reply belongs to the change that ends its turn, and to no later one.
    pub fn to_entry(&self) -> Entry {
        let row = self.clone();
        Entry {
            at: row.since,
            reply: row.reply.filter(|_| matches!(row.state, State::Done | State::Error | State::Question)),
            waiting_for: row.detail.filter(|_| row.state == State::Question).or(row.waiting_for),
            id: row.id,
            r#ref: row.r#ref,
            agent: row.agent,
            state: row.state,
            label: row.label,
            project: row.project,
            branch: row.branch,
            worktree: row.worktree,
            title: row.title,
            error: row.error,
            cost_usd: row.cost_usd,
            spent_usd: row.spent_usd,
            began: None,
        }
    }

    /// Enough of a row to be found by name, for a session that only the journal remembers.
    pub fn remembered(
        Entry { at, id, r#ref, agent, label, project, branch, worktree, title, .. }: Entry,
    ) -> Self {
        Self {
            short_id: id.clone(),
            state: State::Ended,
            since: at,
            id,
            r#ref,
            agent,
            label,
            project,
            branch,
            worktree,
            title,
            ..Self::default()
        }
    }
}
