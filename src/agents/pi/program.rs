//! Its name, and how it is started.

use crate::agents::{Archive, Program};

pub(super) const NAME: &str = "pi";
pub(super) const PROGRAM: Program = Program {
    title: "Pi",
    command: NAME,
    resume: &["--session"],
    config_dir: ".pi/agent",
    config_dir_variable: Some("PI_CODING_AGENT_DIR"),
    account_files: &[],
    archive: Some(Archive { dir: "sessions", depth: 1, cwd: "/cwd" }),
    id_flag: Some("--session-id"),
    jobs: None,
};
