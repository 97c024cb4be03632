//! The user's own values, as templates see them.

use crate::config::values::Value;
use crate::session::Problem;
pub use crate::session::rows::Values;
use crate::view::Snapshot;

/// Every configured value. One that is run for each session is unknown without `session`, its `ref`.
pub(super) fn of(snapshot: &Snapshot, session: Option<&str>) -> Values {
    let text = |value: &Value| {
        let owner = if value.per.is_some() { session? } else { "" };
        snapshot.saved.values.get(&value.name.0)?.get(owner)?.clone().ok().filter(|text| !text.is_empty())
    };
    snapshot.config.values.iter().map(|value| (value.name.0.clone(), text(value))).collect()
}

/// One for each value that has failed.
pub(super) fn problems(snapshot: &Snapshot) -> Vec<Problem> {
    let problem = |value: &Value| {
        let name = &value.name.0;
        let failure = snapshot.saved.values.get(name)?.values().find_map(|result| result.as_ref().err())?;
        Some(Problem::new("values", format!("the value '{name}' {failure}")))
    };
    snapshot.config.values.iter().filter_map(problem).collect()
}
