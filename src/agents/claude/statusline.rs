//! The status line's input: figures, never a state.

use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

use super::{limits, model, origin, transcript};
use crate::agents::{Sender, fields};
use crate::session::{Event, Facts, PullRequest, Signal, Via, text};
use crate::system::{digest, file};

const MAX_SETTINGS_BYTES: u64 = 1 << 20;

/// Its themes are `light`, `dark` and variants such as `light-ansi`. Others, such as `auto`, say nothing.
pub fn has_light_theme(config_dir: &Path) -> Option<bool> {
    #[derive(Deserialize)]
    struct Settings {
        theme: String,
    }
    let text = file::read_text(&config_dir.join("settings.json"), MAX_SETTINGS_BYTES).ok()??;
    let Settings { theme } = serde_json::from_str(&text).ok()?;
    (theme.starts_with("light") || theme.starts_with("dark")).then(|| theme.starts_with("light"))
}

/// The event's `status_digest` is the same whenever nothing that we keep has changed.
pub fn decode(input: &Value, sender: &Sender) -> Option<Event> {
    let key = super::key(&input["session_id"])?;
    let (cost, context, workspace) = (&input["cost"], &input["context_window"], &input["workspace"]);
    let mut facts = Facts {
        generated_title: fields::sanitized(&input["session_name"], text::NAME),
        cwd: fields::absolute_path(&workspace["current_dir"])
            .or_else(|| fields::absolute_path(&input["cwd"])),
        launch_dir: fields::absolute_path(&workspace["project_dir"]),
        model: (input["model"]["id"].as_str().and_then(model::familiar))
            .or_else(|| fields::sanitized(&input["model"]["display_name"], text::NAME)),
        cost_usd: fields::amount(&cost["total_cost_usd"]),
        pr: Some(PullRequest {
            number: input["pr"]["number"].as_u64().unwrap_or(0),
            url: fields::sanitized(&input["pr"]["url"], text::DETAIL),
            review_state: fields::sanitized(&input["pr"]["review_state"], text::NAME),
        }),
        lines_added: cost["total_lines_added"].as_u64(),
        lines_removed: cost["total_lines_removed"].as_u64(),
        ..origin::of_sender(input, sender)
    };
    let tokens = transcript::context_tokens(&context["current_usage"]);
    let percent = fields::percent(&context["used_percentage"]);
    // It is null until the first reply, and older versions have no such field.
    let will_state = percent.is_some() || tokens.is_none() && context.get("used_percentage").is_some();
    let figures = [
        context["context_window_size"].as_u64().map(Signal::Window),
        tokens.map(|tokens| Signal::Tokens(Some(tokens))),
        will_state.then_some(Signal::ContextStated(percent)),
        limits::of_status_line(input).map(Signal::Limits),
    ];
    facts.status_digest = serde_json::to_vec(&(&facts, &figures)).ok().map(|bytes| digest(&bytes));
    let signals = [Signal::facts(facts)].into_iter().chain(figures.into_iter().flatten());
    Some(Event::new(key, sender.at, Via::Other, signals.collect()))
}
