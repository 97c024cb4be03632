//! Its name, and how it is started.

use crate::agents::{Archive, Program};

pub(super) const NAME: &str = "copilot";
/// In a config directory. It has a directory for each session, named by its id.
pub(super) const SESSIONS: &str = "session-state";
pub(super) const PROGRAM: Program = Program {
    title: "Copilot CLI",
    command: "copilot",
    resume: &["--resume"],
    config_dir: ".copilot",
    config_dir_variable: Some("COPILOT_HOME"),
    account_files: &[SESSIONS],
    archive: Some(Archive { dir: SESSIONS, depth: 1, cwd: "/data/context/cwd" }),
    id_flag: Some("--session-id"),
    jobs: None,
};
