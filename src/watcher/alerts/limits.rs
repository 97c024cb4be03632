//! Alerts about plan limits: once for each threshold of a window, and once when a spent one is back.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::view::alert::{Alert, AlertKind, AlertLimit};
use crate::view::usage::{Usage, UsageLevel, Window};

/// Seconds by which one window's reset time may move between readings.
const RESET_DRIFT: i64 = 120;
/// A figure that wobbles around a threshold crosses it once: a fall counts from this many points.
const REAL_FALL: f64 = 10.0;
/// And only after this many seconds: a reply that began before the limit was hit brings an older figure.
const FALL_LASTS: i64 = 60;

/// The highest threshold announced for each window, by `agent/account` and then by the window's name.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Marks(BTreeMap<String, BTreeMap<String, Mark>>);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Mark {
    reached: Threshold,
    percent: f64,
    resets_at: Option<i64>,
    per_model: bool,
    /// Its reset has passed. It is kept a while longer, since a late reading can bring the window back.
    over: bool,
    /// Since when its figure has been well below the one announced.
    fell_at: Option<i64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Threshold {
    Warn,
    High,
    Spent,
}

impl Mark {
    fn of(window: &Window) -> Option<Self> {
        let reached = match window.level {
            _ if window.percent >= 100.0 => Threshold::Spent,
            UsageLevel::High => Threshold::High,
            UsageLevel::Warn => Threshold::Warn,
            UsageLevel::Ok => return None,
        };
        let Window { percent, resets_at, per_model, .. } = *window;
        Some(Self { reached, percent, resets_at, per_model, over: false, fell_at: None })
    }

    /// Takes in the window's present figure, and returns whether the period marked has given way to another.
    fn follow(&mut self, window: &Window, now: i64) -> bool {
        // A rolling window's reset time moves on while it stays as full as it was.
        let next_period = |(old, new): (i64, i64)| old <= now + RESET_DRIFT && new > old + RESET_DRIFT;
        if self.resets_at.zip(window.resets_at).is_some_and(next_period) {
            return true;
        }
        if !self.over {
            self.resets_at = window.resets_at.or(self.resets_at);
        }
        let is_low = window.percent <= self.percent.min(100.0) - REAL_FALL;
        self.fell_at = is_low.then(|| self.fell_at.map_or(now, |at| at.min(now)));
        false
    }

    /// When the period ends unless a figure says otherwise: at its reset, or once a fall has lasted.
    fn ends_at(&self) -> Option<i64> {
        self.resets_at.into_iter().chain(self.fell_at.map(|at| at + FALL_LASTS)).min()
    }

    fn blocks_work(&self) -> bool {
        self.reached == Threshold::Spent && !self.over
    }
}

impl Marks {
    /// `now` is in seconds.
    pub fn update(&mut self, usage: &[Usage], now: i64) -> Vec<Alert> {
        let shown: BTreeMap<_, _> = usage
            .iter()
            .map(|usage| (format!("{}/{}", usage.agent, usage.account), &usage.windows))
            .collect();
        for owner in shown.keys() {
            self.0.entry(owner.clone()).or_default();
        }
        let mut alerts = Vec::new();
        for (owner, marks) in &mut self.0 {
            let windows = shown.get(owner).map_or(&[][..], |windows| windows);
            alerts.extend(update_account(owner, marks, windows, now));
        }
        self.0.retain(|_, marks| !marks.is_empty());
        alerts
    }

    /// When a spent window next starts afresh, in seconds.
    pub fn next_reset(&self) -> Option<i64> {
        let marks = self.0.values().flat_map(BTreeMap::values);
        marks.filter(|mark| mark.blocks_work()).filter_map(Mark::ends_at).min()
    }
}

fn update_account(
    owner: &str,
    marks: &mut BTreeMap<String, Mark>,
    windows: &[Window],
    now: i64,
) -> Vec<Alert> {
    let (agent, account) = owner.split_once('/').unwrap_or_default();
    let alert = |kind, window: &str, mark: Option<Mark>| Alert {
        kind,
        reminder: false,
        limit: Some(AlertLimit {
            agent: agent.into(),
            account: account.into(),
            window: window.into(),
            percent: mark.map(|mark| mark.percent as u64),
            resets_at: mark.and_then(|mark| mark.resets_at),
        }),
    };
    let mut freed = Vec::new();
    marks.retain(|name, mark| {
        let window = windows.iter().find(|window| window.name == *name);
        // A window that is only missing from the view, as after a failed fetch, is not over.
        let replaced = window.is_some_and(|window| mark.follow(window, now));
        let passed = |time: Option<i64>, by: i64| time.is_some_and(|at| at + by <= now);
        let over = replaced || passed(mark.ends_at(), 0);
        let forgotten = replaced || passed(mark.fell_at, FALL_LASTS) || passed(mark.resets_at, RESET_DRIFT);
        if over && mark.blocks_work() {
            freed.push((mark.per_model, name.clone()));
        }
        mark.over |= over;
        !forgotten
    });

    let mut alerts = Vec::new();
    for window in windows {
        let is_news =
            |new: &Mark| marks.get(&window.name).is_none_or(|old| new.reached > old.reached && !old.over);
        if let Some(mark) = Mark::of(window).filter(is_news) {
            marks.insert(window.name.clone(), mark);
            alerts.push(alert(AlertKind::Limit, &window.name, Some(mark)));
        }
    }
    let spent = |name: &str| marks.get(name).is_some_and(Mark::blocks_work);
    if !marks.values().any(|mark| mark.blocks_work() && !mark.per_model) {
        let first = freed.into_iter().filter(|(_, name)| !spent(name)).min();
        alerts.extend(first.map(|(_, name)| alert(AlertKind::Available, &name, None)));
    }
    alerts
}
