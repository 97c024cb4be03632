//! Its name, and how it is started.

use crate::agents::Program;

pub(super) const NAME: &str = "opencode";
pub(super) const PROGRAM: Program = Program {
    title: "OpenCode",
    command: NAME,
    resume: &["--session"],
    config_dir: ".config/opencode",
    // `OPENCODE_CONFIG_DIR` adds a folder to this one, so it is not another account.
    config_dir_variable: None,
    account_files: &[],
    archive: None,
    id_flag: None,
    jobs: None,
};
