//! Plan limits as templates see them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize, Serializer};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Usage {
    /// Whose limits these are: `claude`, `codex` or `koryph`.
    pub agent: String,
    /// The account's label, as on its sessions.
    pub account: String,
    /// When the newest figure was read, in Unix seconds; null if there is none.
    pub read_at: Option<i64>,
    /// The highest level among the windows.
    pub level: UsageLevel,
    /// Whether a window that covers every model is used up, so that no work can be done.
    pub exhausted: bool,
    /// The plan's windows, shortest first, then those of single models. One past its reset is left out.
    pub windows: Vec<Window>,
    /// Paid usage beyond the plan; null unless it is switched on and `[usage] api` is too.
    pub extra: Option<Extra>,
    /// koryph's quota; null for other agents.
    pub quota: Option<Quota>,
    /// Why the last attempt to fetch figures failed, and the way out. The figures are the last good ones.
    pub error: Option<String>,
    /// Whether `burgee usage --refresh` fetches anything for this account.
    pub can_refresh: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Window {
    /// Its length, such as `5h` or `7d`; a model's or product's name; or `spend` for a gateway's spending limit.
    pub name: String,
    /// How much is used, from 0 to 100, to one decimal. Only a limit on money can pass 100.
    #[serde(serialize_with = "plainly")]
    pub percent: f64,
    /// When it starts afresh, in Unix seconds.
    pub resets_at: Option<i64>,
    /// `ok`, `warn` or `high`, by `warn_percent` and `high_percent` in `[usage]`.
    pub level: UsageLevel,
    /// Whether it limits one model or product only.
    pub per_model: bool,
    /// Its length in minutes.
    pub minutes: Option<u32>,
    /// When this figure was read, in Unix seconds.
    pub read_at: i64,
    /// Whether the figure is over 15 minutes old, so that its age is worth showing.
    pub stale: bool,
    /// Whether it lasts until its reset at the recent rate; null with too little data, or once it is used up.
    pub lasts: Option<bool>,
    /// When it will be used up at the recent rate, in Unix seconds; null unless `lasts` is false.
    pub runs_out_at: Option<i64>,
    /// For a gateway's `spend`, the dollars spent.
    pub spent: Option<f64>,
    /// For a gateway's `spend`, the limit in dollars.
    pub limit: Option<f64>,
    /// Those amounts in words: `$240.00 of $200.00`.
    pub amounts: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum UsageLevel {
    #[default]
    Ok,
    Warn,
    High,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Extra {
    /// What has been spent this month, in whole units: 12.5 is $12.50.
    pub spent: f64,
    /// The monthly cap; null if there is none.
    pub limit: Option<f64>,
    /// The currency's code, such as `USD`.
    pub currency: String,
    /// How much of the cap is spent.
    pub percent: Option<f64>,
    /// `ok`, `warn` or `high`, as for a window.
    pub level: UsageLevel,
    /// The amounts in words: `$12.50 of $50.00`, or `12.50 EUR` with no cap.
    pub text: String,
    /// When this was read, in Unix seconds.
    pub read_at: i64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Quota {
    /// koryph's own level: `ok`, `warn`, `throttle`, `drain` or `stop`; null if it has no ceiling or no measure.
    pub level: Option<String>,
    /// What koryph has measured. Each one with a ceiling is also among the windows.
    pub spend: Vec<Spend>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Spend {
    /// The period: `5h` or `7d`.
    pub name: String,
    /// Dollars spent in it.
    pub spent: f64,
    /// Its ceiling in dollars; null until the account is calibrated.
    pub limit: Option<f64>,
    /// The amounts in words: `$12.50 of $50.00`, with `~` before an estimate.
    pub text: String,
}

/// A template prints 12.0 as it is written, so a whole number goes out as one.
fn plainly<S: Serializer>(number: &f64, serializer: S) -> Result<S::Ok, S::Error> {
    if number.fract() == 0.0 {
        serializer.serialize_i64(*number as i64)
    } else {
        serializer.serialize_f64(*number)
    }
}
