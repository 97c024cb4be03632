//! koryph's quota, from `koryph quota show --json`.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::session::limits::{FIVE_HOURS, Money, Quota, SEVEN_DAYS};
use crate::session::{Millis, text};
use crate::system::{Home, clock};
use crate::tools::program;

/// It allows itself 40 seconds for each of an account's two periods.
const TIME_LIMIT: Duration = Duration::from_secs(85);
const MAX_ACCOUNTS: usize = 32;
/// Without this, koryph has npx download and run ccusage when that is not installed.
pub const NO_DOWNLOAD: (&str, &str) = ("KORYPH_NO_NPX", "1");

pub fn ask(home: &Home, dir: &Path) -> Result<Vec<Quota>> {
    let mut koryph = Command::new(program::find(home, "koryph").context("koryph is not on PATH")?);
    koryph.args(["quota", "show", "--json"]).env("KORYPH_HOME", dir).env(NO_DOWNLOAD.0, NO_DOWNLOAD.1);
    // Go writes an empty list as null.
    let accounts: Option<Vec<Value>> = serde_json::from_str(&program::output(&mut koryph, TIME_LIMIT)?)
        .context("koryph's quota is not a list in JSON")?;
    let now = clock::now();
    Ok(accounts.iter().flatten().filter_map(|entry| quota(entry, now)).take(MAX_ACCOUNTS).collect())
}

fn quota(entry: &Value, read_at: Millis) -> Option<Quota> {
    let periods = [(FIVE_HOURS, &entry["usage"]["window_5h"]), (SEVEN_DAYS, &entry["usage"]["weekly"])];
    let ceiling = |period: &Value| period["ceiling_usd"].as_f64().filter(|ceiling| *ceiling > 0.0);
    let measure = |period: &Value| {
        Some(Money {
            spent: period["spent_usd"]
                .as_f64()
                .filter(|spent| *spent >= 0.0 && period["source"] != "unavailable")?,
            limit: ceiling(period),
            currency: "USD".into(),
            estimated: period["approx"] == true,
            read_at,
        })
    };
    let spend: Vec<_> =
        periods.iter().filter_map(|(minutes, period)| Some((*minutes, measure(period)?))).collect();
    // koryph counts a period that it cannot measure as spent, and an account with no ceiling as fine.
    let is_guess = periods.iter().any(|(_, period)| ceiling(period).is_some() && measure(period).is_none());
    let is_founded =
        entry["calibrated"] != false && !is_guess && spend.iter().any(|(_, it)| it.limit.is_some());
    Some(Quota {
        account: text::sanitize(entry["account"].as_str()?, 24)?,
        level: entry["level"].as_str().filter(|_| is_founded).and_then(|level| text::sanitize(level, 16)),
        spend,
    })
}
