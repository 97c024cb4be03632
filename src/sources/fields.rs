//! Reads single fields of another program's JSON. A missing or mistyped one is `None`.

use std::path::PathBuf;

use serde_json::Value;

use crate::session::{Millis, text};

const LONGEST_ID: usize = 128;
const LONGEST_PATH: usize = 4096;

/// Text that is fit to show and keep.
pub fn shown(value: &Value, most: usize) -> Option<String> {
    text::shown(value.as_str()?, most)
}

/// An id that is only ever compared, never shown.
pub fn id(value: &Value) -> Option<String> {
    let id = value.as_str().map(Into::into).or_else(|| value.as_u64().map(|number| number.to_string()));
    id.filter(|id: &String| !id.is_empty() && id.len() <= LONGEST_ID)
}

pub fn absolute_path(value: &Value) -> Option<PathBuf> {
    value.as_str().filter(|path| path.starts_with('/') && path.len() <= LONGEST_PATH).map(Into::into)
}

/// Epoch milliseconds, which may be fractional. Anything past the year 9000 is not a time.
pub fn millis(value: &Value) -> Option<Millis> {
    value.as_f64().filter(|time| (1.0..2.2e14).contains(time)).map(|time| time as Millis)
}

pub fn amount(value: &Value) -> Option<f64> {
    value.as_f64().filter(|amount| (0.0..1e12).contains(amount))
}
