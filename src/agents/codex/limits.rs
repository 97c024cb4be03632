//! Codex's plan limits, from a rollout's `token_count`.

use serde_json::Value;

use crate::session::limits::{Figure, Origin, Reading};
use crate::session::text;

/// The id of the plan's own limits. Any other id is a model's separate allowance.
const PLAN: &str = "codex";

pub fn reading(rate_limits: &Value) -> Option<Reading> {
    let model = rate_limits["limit_id"].as_str().filter(|id| *id != PLAN);
    let model = model.and_then(|id| text::sanitize(rate_limits["limit_name"].as_str().unwrap_or(id), 24));
    // Which length is `primary` depends on the plan, so a window is named by its length.
    let figures = ["primary", "secondary"].into_iter().filter_map(|position| {
        let window = &rate_limits[position];
        let minutes =
            u32::try_from(window["window_minutes"].as_u64()?).ok().filter(|minutes| *minutes > 0)?;
        let figure = Figure::of(minutes, window["used_percent"].as_f64()?, window["resets_at"].as_i64())?;
        Some(match model.as_ref().map(|model| format!("{model} {}", figure.name)) {
            Some(name) => figure.for_model(name),
            None => figure,
        })
    });
    Reading::new(figures, Origin::Dated)
}
