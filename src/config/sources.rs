use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Account {
    /// Whose folder it is: `claude` (the default) or `codex`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent: Option<String>,
    /// The folder, as in `CLAUDE_CONFIG_DIR` or `CODEX_HOME`; `~` works.
    pub dir: PathBuf,
    /// By default, the folder's name less `.claude-`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Koryph {
    /// koryph's folder, if it is neither `$KORYPH_HOME` nor `~/.koryph`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub home: Option<PathBuf>,
}
