//! Limits that are counted in money.

use serde::{Deserialize, Serialize};

use crate::session::Millis;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Quota {
    pub account: String,
    pub level: Option<String>,
    /// Each measured period's length in minutes, and what was spent in it.
    pub spend: Vec<(u32, Money)>,
}

/// Amounts are in whole units of the currency.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Money {
    pub spent: f64,
    pub limit: Option<f64>,
    pub currency: String,
    pub estimated: bool,
    pub read_at: Millis,
}
