//! The current reading of one window, and what it takes to replace it. Times are Unix seconds.

use serde::{Deserialize, Serialize};

use super::pace::{History, Pace};
use super::{Figure, SEVEN_DAYS};
use crate::session::is_default;

/// Reset times this close together name the same window.
const WOBBLE: u64 = 120;
/// Sources round differently, so a fall this small is ignored.
const ROUNDING: f64 = 1.0;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Trust {
    /// The first reading from a session, which may have been idle for hours.
    Undated,
    Fresh,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct CurrentFigure {
    pub figure: Figure,
    pub read_at: i64,
    /// The last fresh reading was lower, and waits for another to agree.
    #[serde(skip_serializing_if = "is_default")]
    doubted: bool,
    #[serde(rename = "trail")]
    history: History,
}

impl CurrentFigure {
    pub(super) fn new(figure: &Figure, at: i64) -> Self {
        let mut current = Self { figure: figure.clone(), ..Self::default() };
        current.rise(figure.percent, at);
        current
    }

    /// With no reset time, a figure holds for the length of its window.
    pub(super) fn holds_at(&self, now: i64) -> bool {
        let length = i64::from(self.figure.minutes.unwrap_or(SEVEN_DAYS)) * 60;
        now < self.figure.resets_at.unwrap_or(self.read_at + length)
    }

    pub fn pace(&self, now: i64) -> Option<Pace> {
        self.history.pace(&self.figure, self.read_at, now)
    }

    /// Use only grows within a window, so a rise is believed at once and a fall only when confirmed.
    pub(super) fn weigh(&mut self, new: &Figure, at: i64, trust: Trust) {
        if at < self.read_at {
            return;
        }
        let old = &self.figure;
        let moved = old.resets_at.zip(new.resets_at).filter(|(old, new)| old.abs_diff(*new) > WOBBLE);
        let resets_at = if moved.is_some() { new.resets_at } else { old.resets_at.or(new.resets_at) };
        let new = Figure { resets_at, ..new.clone() };
        let rises = new.percent > old.percent;
        let keeps_up = new.percent >= old.percent - ROUNDING && trust != Trust::Undated;
        match moved {
            Some((before, after)) if after > before => *self = Self::new(&new, at),
            None if rises || keeps_up => {
                (self.figure.resets_at, self.figure.money) = (resets_at, new.money);
                self.rise(new.percent, at);
            }
            _ if trust == Trust::Undated => {}
            _ if self.doubted => *self = Self::new(&new, at),
            _ => self.doubted = true,
        }
    }

    pub(super) fn rewind(&mut self, now: i64, to: i64) {
        if self.read_at > now {
            (self.read_at, self.history) = (to, History::default());
        }
    }

    fn rise(&mut self, percent: f64, at: i64) {
        self.figure.percent = self.figure.percent.max(percent);
        (self.read_at, self.doubted) = (at, false);
        self.history.extend(&self.figure, at);
    }
}
