//! Its name, and how it is started.

use serde_json::Value;

use crate::agents::Archive;
use crate::agents::{JobCommands, Program};
use crate::session::Key;

pub(super) const NAME: &str = "claude";
pub(super) const PROGRAM: Program = Program {
    title: "Claude Code",
    command: "claude",
    resume: &["--resume"],
    config_dir: ".claude",
    config_dir_variable: Some("CLAUDE_CONFIG_DIR"),
    account_files: &["sessions", "projects", "settings.json", ".claude.json", ".credentials.json"],
    archive: Some(Archive { dir: "projects", depth: 1, cwd: "/cwd" }),
    id_flag: Some("--session-id"),
    jobs: Some(JobCommands { attach: "attach", stop: "stop" }),
};

pub(super) fn key(id: &Value) -> Option<Key> {
    Key::parse(NAME, id.as_str()?)
}
