//! An agent that has no hooks, and loads a script of burgee's instead. The script runs `burgee hook`.

use std::path::PathBuf;

use serde_json::Value;

use super::setup::{Object, Version};
use super::{Caller, fields};
use crate::session::text;
use crate::system::process;
use crate::tools::terminal::Variables;

const SHARED: &str = include_str!("plugin.js");
const IMPORT: &str = "import { guard, inbox, sender } from \"../plugin.js\";\n";

pub struct Plugin {
    /// The agent's word for it.
    pub noun: &'static str,
    /// Its path in each of the agent's config folders.
    pub file: &'static str,
    pub source: &'static str,
    /// Where it must be named, for an agent that does not find it by itself.
    pub list: Option<List>,
    /// The config folder, if something other than the agent's own variable has moved it.
    pub moved_dir: fn() -> Option<PathBuf>,
    /// The first version whose interface the script can use.
    pub oldest: Version,
    /// The first that is known to have another.
    pub too_new: Option<Version>,
}

/// A list in a JSON file beside the script. The file may have comments and trailing commas.
pub struct List {
    pub file: &'static str,
    pub key: &'static str,
    pub entry: &'static str,
    /// The agent moves settings from these files to that one, but only while it does not exist.
    pub older_files: &'static [&'static str],
    /// The settings that it would move from one of them.
    pub moved_settings: fn(&Object) -> Object,
}

impl Plugin {
    /// The script as one file, the same on every machine.
    pub fn text(&self) -> String {
        self.source.replacen(IMPORT, &SHARED.replace("\nexport ", "\n"), 1)
    }

    pub fn fits(&self, version: Version) -> bool {
        // Builds from source are all 0.0.0.
        version == [0; 3] || (version >= self.oldest && self.too_new.is_none_or(|limit| version < limit))
    }
}

/// The script names its process, which by now may have exited and left the hook an orphan.
pub(super) fn caller(variables: Variables, names: &[&str]) -> Caller {
    let named = variables("BURGEE_AGENT_PID").and_then(|pid| pid.parse().ok()).map(process::identify);
    Caller { process: named.or_else(|| process::caller(names)), shared: false }
}

/// Why nothing was made of a script's event; `None` if it was passed over on purpose.
pub(super) fn objection(payload: &Value, has_session: bool) -> Option<String> {
    match payload["type"].as_str() {
        None => Some("has no event name".into()),
        Some("observer.failed") => Some(format!(
            "says that this version's plugin interface is not the one that burgee knows: {}",
            fields::sanitized(&payload["message"], text::LINE).unwrap_or_default()
        )),
        Some(_) => (!has_session).then(|| "has no usable session id".into()),
    }
}
