use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Privacy {
    /// Keep and show each agent's last message. Off while the config has a mistake.
    pub replies: bool,
}

impl Default for Privacy {
    fn default() -> Self {
        Self { replies: true }
    }
}
