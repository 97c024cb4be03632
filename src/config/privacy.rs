use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Privacy {
    /// Keep and show agents' replies, and your prompts in the log.
    pub replies: bool,
}

impl Default for Privacy {
    fn default() -> Self {
        Self { replies: true }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Hash)]
pub struct Retention {
    /// New replies are not stored.
    pub drops_replies: bool,
    /// Those already stored are deleted.
    pub erases_replies: bool,
    /// The journal is cut to this many days; `None` while none of it may be deleted.
    pub journal_days: Option<u16>,
}
