//! Each day's totals, kept as the day goes so that nothing has to add up the journal's lines.

use std::collections::BTreeMap;
use std::iter::Sum;
use std::ops::AddAssign;

use anyhow::Result;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use super::{TOTALS, date_of, files, path, start_of};
use crate::session::Millis;
use crate::system::document::Versioned;
use crate::system::{Document, Home, atomic, file};

const MAX_BYTES: u64 = 4 << 20;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Totals {
    pub turns: u32,
    pub working: Millis,
    pub waiting: Millis,
    pub cost_usd: Option<f64>,
}

impl AddAssign for Totals {
    fn add_assign(&mut self, more: Self) {
        self.turns = self.turns.saturating_add(more.turns);
        self.working = self.working.saturating_add(more.working);
        self.waiting = self.waiting.saturating_add(more.waiting);
        self.cost_usd = self.cost_usd.into_iter().chain(more.cost_usd).reduce(|a, b| a + b);
    }
}

impl Sum for Totals {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        let mut sum = Self::default();
        all.for_each(|totals| sum += totals);
        sum
    }
}

/// The document is the latest day, which moves into the journal's directory when the next begins.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Day {
    /// Local midnights, so that a render needs no time zone to tell whether this is today.
    pub starts_at: Millis,
    pub ends_at: Millis,
    pub projects: BTreeMap<String, Totals>,
}

impl Document for Day {
    const FILE: &str = "today.json";
    const VERSION: u32 = 1;
}

impl Day {
    pub(super) fn around(at: Millis) -> Self {
        let date = date_of(at);
        let ends_at = date.tomorrow().map_or(0, start_of).max(at + 1);
        Self { starts_at: start_of(date).min(at), ends_at, projects: BTreeMap::new() }
    }

    /// By its middle, which a change of time zone seldom moves to another date.
    pub fn date(&self) -> Date {
        date_of(self.starts_at.midpoint(self.ends_at))
    }

    pub fn holds(&self, at: Millis) -> bool {
        (self.starts_at..self.ends_at).contains(&at)
    }

    pub fn total(&self) -> Totals {
        self.projects.values().copied().sum()
    }

    pub(super) fn add(&mut self, project: &str, more: Totals) {
        *self.projects.entry(project.into()).or_default() += more;
    }

    /// The days from `first` on that are over, oldest first.
    pub fn past(home: &Home, first: Date) -> impl Iterator<Item = Self> {
        let wanted = files(home, TOTALS).into_iter().filter(move |(date, _)| *date >= first);
        wanted.filter_map(|(_, path)| Self::read(&path))
    }

    fn read(path: &std::path::Path) -> Option<Self> {
        let stored: Versioned<Self> = serde_json::from_slice(&file::read(path, MAX_BYTES).ok()??).ok()?;
        (stored.version <= Self::VERSION).then_some(stored.data)
    }

    /// A date can come twice, when the clock or the time zone is changed.
    pub(super) fn archive(mut self, home: &Home) -> Result<()> {
        let path = path(home, self.date(), TOTALS);
        for (project, totals) in Self::read(&path).unwrap_or_default().projects {
            self.add(&project, totals);
        }
        atomic::replace(&path, &serde_json::to_vec(&Versioned { version: Self::VERSION, data: self })?)
    }
}
