use serde_json::Value;

use crate::session::limits::Reading;

pub fn reading(_rate_limits: &Value) -> Option<Reading> {
    None
}
