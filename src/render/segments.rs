//! `[statusline] segments`. Each is the partial `statusline/NAME`, or one of the user's values.

use schemars::JsonSchema;
use serde::Serialize;

use super::fault::{At, Fault};
use super::library::Library;
use crate::config::schema::same_name;
use crate::config::{self, Config, suggest};
use crate::system::Home;

pub const PREFIX: &str = "statusline/";
/// Partials of the status line that are not one segment.
const OTHER_PARTIALS: [&str; 2] = ["session", "waiting"];

#[derive(Clone, Serialize, JsonSchema)]
pub struct Segment {
    /// Its name.
    pub name: String,
    /// Whether it is one of `values`, rather than the partial `statusline/NAME`.
    pub is_value: bool,
}

/// The user's values come first, so that one can take a shipped segment's name.
pub fn available(config: &Config, library: &Library) -> Vec<Segment> {
    let values = config.values.iter().map(|value| Segment { name: value.name.0.clone(), is_value: true });
    let partials = library
        .names()
        .filter_map(|name| name.strip_prefix(PREFIX))
        .filter(|name| !OTHER_PARTIALS.contains(name));
    values.chain(partials.map(|name| Segment { name: name.into(), is_value: false })).collect()
}

/// `None` unless the user has chosen. An unknown name is left out, with a fault.
pub fn chosen(
    home: &Home,
    config: &Config,
    available: &[Segment],
    faults: &mut Vec<Fault>,
) -> Option<Vec<Segment>> {
    let find = |typed: &String| {
        let found = available.iter().find(|segment| same_name(&segment.name, typed)).cloned();
        if found.is_none() {
            let unknown =
                suggest::unknown("segment", typed, available.iter().map(|segment| segment.name.as_str()));
            let message = if unknown.ends_with('?') {
                unknown
            } else {
                format!("{unknown}; `burgee template vars segments` lists them")
            };
            faults.push(Fault {
                file: "config.toml".into(),
                at: At(config::line_of(home, "statusline"), 1),
                message,
            });
        }
        found
    };
    Some(config.statusline.segments.as_ref()?.iter().filter_map(find).collect())
}
