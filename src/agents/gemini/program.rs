//! Its name, and how it is started.

use crate::agents::Program;

pub(super) const NAME: &str = "gemini";
pub(super) const PROGRAM: Program = Program {
    title: "Gemini CLI",
    command: "gemini",
    resume: &["--resume"],
    config_dir: ".gemini",
    config_dir_variable: None,
    account_files: &[],
    archive: None,
    id_flag: None,
    jobs: None,
};
