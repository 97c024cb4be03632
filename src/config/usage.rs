use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Usage {
    /// Where a window's level becomes `warn`.
    pub warn_percent: f64,
    /// Where it becomes `high`.
    pub high_percent: f64,
    /// Also ask Anthropic's undocumented usage endpoint, with Claude Code's token. Read docs/usage.md first.
    pub api: bool,
    /// Where that token comes from: `"auto"`, `"file"`, `"keyring"`, or a command that prints it, such as
    /// `["pass", "show", "claude/{account}"]`.
    pub token_source: TokenSource,
    /// How often the watcher asks the endpoint and koryph. Less than 300 counts as 300.
    pub interval_seconds: u32,
    /// The limit for reading the token, and for the request.
    pub timeout_seconds: u32,
    /// Show koryph's quota, from `koryph quota show`.
    pub koryph: bool,
}

impl Default for Usage {
    fn default() -> Self {
        Self {
            warn_percent: 70.0,
            high_percent: 90.0,
            api: false,
            token_source: TokenSource::Store(TokenStore::Auto),
            interval_seconds: 300,
            timeout_seconds: 15,
            koryph: true,
        }
    }
}

impl Usage {
    pub fn timeout(&self) -> Duration {
        Duration::from_secs(self.timeout_seconds.max(1).into())
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(
    untagged,
    expecting = r#"use "auto", "file", "keyring", or a command as a list such as ["pass", "show", "claude"]"#
)]
pub enum TokenSource {
    Store(TokenStore),
    Command(Vec<String>),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum TokenStore {
    Auto,
    File,
    Keyring,
}
