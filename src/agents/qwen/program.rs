//! Its name, and how it is started.

use crate::agents::{Archive, Program};

pub(super) const NAME: &str = "qwen";
pub(super) const PROGRAM: Program = Program {
    title: "Qwen Code",
    command: "qwen",
    resume: &["--resume"],
    config_dir: ".qwen",
    config_dir_variable: Some("QWEN_HOME"),
    account_files: &["settings.json", "projects"],
    archive: Some(Archive { dir: "projects", depth: 2, cwd: "/cwd" }),
    id_flag: Some("--session-id"),
    jobs: None,
};
