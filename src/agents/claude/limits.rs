//! Claude's plan limits, as the status line and the usage endpoint each spell them. Every window is read
//! alone, so one bad value costs only that window.

use serde_json::Value;

use crate::agents::fields;
use crate::session::limits::{FIVE_HOURS, Figure, Money, Origin, Reading, SEVEN_DAYS};
use crate::session::{seconds, text};
use crate::system::clock;

const MAX_NAME: usize = 24;

pub fn of_status_line(input: &Value) -> Option<Reading> {
    let served = input["cost"]["total_api_duration_ms"].as_f64().unwrap_or_default() as u64;
    Reading::new(figures(&input["rate_limits"]), Origin::Repeated { served })
}

pub fn of_endpoint(body: &Value) -> Option<Reading> {
    Reading::new(figures(body), Origin::Dated)
}

fn figures(limits: &Value) -> Vec<Figure> {
    let listed = |kind: &'static str| list(&limits["limits"]).filter(move |entry| entry["kind"] == kind);
    let plan = [("five_hour", "session", FIVE_HOURS), ("seven_day", "weekly_all", SEVEN_DAYS)];
    let plan = plan.into_iter().filter_map(|(key, kind, minutes)| {
        let flat = window(&limits[key], minutes);
        let entries = listed(kind).filter_map(|entry| window(entry, minutes));
        // Under its own key, a window at 0 with no reset time is one that has not begun.
        flat.clone().into_iter().chain(entries).filter(is_real).reduce(with_reset_of).or(flat)
    });
    let mut figures: Vec<_> = plan.chain(spend(&limits["spend_limit"])).collect();

    let scoped = listed("weekly_scoped").chain(list(&limits["model_scoped"]));
    let scoped = scoped.filter_map(|entry| Some((model_name(entry)?, entry)));
    for figure in scoped.filter_map(|(name, entry)| model_window(name, entry)) {
        if !figures.iter().any(|known| known.name.eq_ignore_ascii_case(&figure.name)) {
            figures.push(figure);
        }
    }
    for figure in limits.as_object().into_iter().flatten().filter_map(|(key, entry)| flat_scoped(key, entry))
    {
        let name = figure.name.to_lowercase();
        match figures.iter_mut().find(|known| known.per_model && known.name.to_lowercase().contains(&name)) {
            Some(known) => *known = with_reset_of(known.clone(), figure),
            None => figures.push(figure),
        }
    }
    figures
}

/// One window can be given twice, and only once with its reset time.
fn with_reset_of(figure: Figure, other: Figure) -> Figure {
    Figure { resets_at: figure.resets_at.or(other.resets_at), ..figure }
}

/// A gateway's limit on money.
fn spend(entry: &Value) -> Option<Figure> {
    let (spent, limit) = (fields::amount(&entry["used_usd"]), fields::amount(&entry["limit_usd"]));
    let percent = percent(entry).or_else(|| Some(spent? / limit? * 100.0))?;
    let money = spent.map(|spent| Money { spent, limit, currency: "USD".into(), ..Money::default() });
    Some(Figure { money, ..Figure::named("spend".into(), percent, reset(entry))? })
}

/// The week of one model or product, as in `seven_day_opus`. A kind not seen before must say when it resets.
fn flat_scoped(key: &str, entry: &Value) -> Option<Figure> {
    let name = match key.strip_prefix("seven_day_")? {
        "opus" => "Opus".into(),
        "sonnet" => "Sonnet".into(),
        "routines" => "Routines".into(),
        "oauth_apps" => "OAuth apps".into(),
        other => {
            let (initial, rest) = other.split_at_checked(1).filter(|_| reset(entry).is_some())?;
            initial.to_uppercase() + &rest.replace('_', " ")
        }
    };
    model_window(&name, entry)
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten().take(64)
}

fn model_name(entry: &Value) -> Option<&str> {
    let holders = [&entry["scope"]["model"], &entry["scope"]["surface"], entry];
    let name = holders.iter().find_map(|holder| holder["display_name"].as_str())?;
    (!name.trim().eq_ignore_ascii_case("all models")).then_some(name)
}

fn model_window(name: &str, entry: &Value) -> Option<Figure> {
    Some(window(entry, SEVEN_DAYS).filter(is_real)?.for_model(text::sanitize(name, MAX_NAME)?))
}

/// An entry at 0 with no reset time is a placeholder.
fn is_real(figure: &Figure) -> bool {
    figure.percent > 0.0 || figure.resets_at.is_some()
}

fn window(entry: &Value, minutes: u32) -> Option<Figure> {
    Figure::of(minutes, percent(entry)?, reset(entry))
}

fn percent(entry: &Value) -> Option<f64> {
    ["used_percentage", "utilization", "percent"].iter().find_map(|key| entry[key].as_f64())
}

fn reset(entry: &Value) -> Option<i64> {
    match &entry["resets_at"] {
        Value::String(date) => clock::parse(date).map(seconds),
        epoch => epoch.as_f64().map(|epoch| epoch as i64),
    }
}
