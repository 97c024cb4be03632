use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct History {
    /// Days kept for `burgee log` and `burgee stats`; 0 keeps none.
    pub days: u16,
}

impl Default for History {
    fn default() -> Self {
        Self { days: 30 }
    }
}
