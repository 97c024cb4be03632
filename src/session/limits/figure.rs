//! One window of a plan limit, as an agent states it.

use serde::{Deserialize, Serialize};

use super::money::Money;
use crate::session::is_default;

/// In seconds this is the year 5138, so a larger time is in some other unit.
const LATEST_RESET: i64 = 100_000_000_000;
pub const FIVE_HOURS: u32 = 5 * 60;
pub const SEVEN_DAYS: u32 = 7 * 24 * 60;

/// One window's use at one moment.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Figure {
    pub name: String,
    pub percent: f64,
    /// In Unix seconds.
    pub resets_at: Option<i64>,
    pub minutes: Option<u32>,
    #[serde(skip_serializing_if = "is_default")]
    pub per_model: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub money: Option<Money>,
}

impl Figure {
    /// A window named by its length; `None` if the percentage is impossible.
    pub fn of(minutes: u32, percent: f64, resets_at: Option<i64>) -> Option<Self> {
        let figure = Self::named(length_name(minutes), percent, resets_at)?;
        (figure.percent <= 100.0).then_some(Self { minutes: Some(minutes), ..figure })
    }

    /// A limit on money, which can be overspent.
    pub fn named(name: String, percent: f64, resets_at: Option<i64>) -> Option<Self> {
        let tenths = (percent * 10.0).round() / 10.0;
        (0.0..10_000.0).contains(&percent).then(|| Self {
            name,
            // Rounding must not make a window look used up.
            percent: if percent < 100.0 { tenths.min(99.9) } else { tenths },
            resets_at: resets_at.filter(|at| *at < LATEST_RESET),
            ..Self::default()
        })
    }

    pub fn for_model(self, name: String) -> Self {
        Self { name, per_model: true, ..self }
    }
}

/// `5h`, `7d` or `90m`. Codex has reported five hours as 299 minutes.
pub fn length_name(minutes: u32) -> String {
    let whole = |unit: u32| {
        let count = minutes.saturating_add(1) / unit;
        (count > 0 && (count * unit).abs_diff(minutes) <= 1).then_some(count)
    };
    match (whole(24 * 60), whole(60)) {
        (Some(days), _) => format!("{days}d"),
        (_, Some(hours)) => format!("{hours}h"),
        _ => format!("{minutes}m"),
    }
}
