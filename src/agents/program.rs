//! How an agent is started, and where it keeps things.

use std::path::PathBuf;

pub struct Program {
    /// The agent's full name, for messages.
    pub title: &'static str,
    pub command: &'static str,
    /// The arguments that come before a session's id to resume it.
    pub resume: &'static [&'static str],
    /// Its default config folder, in the user's home.
    pub config_dir: &'static str,
    /// The variable that chooses another config folder.
    pub config_dir_variable: Option<&'static str>,
    /// Any one of these shows that a directory beside the default one is an account.
    pub account_files: &'static [&'static str],
    /// The flag that gives a new session its id.
    pub id_flag: Option<&'static str>,
    pub jobs: Option<JobCommands>,
    pub archive: Option<Archive>,
}

/// The subcommands that take a background job's id.
pub struct JobCommands {
    pub attach: &'static str,
    pub stop: &'static str,
}

/// Where an agent keeps transcripts whose names end in `.jsonl`, after the conversation's UUID or in a
/// directory named by it.
pub struct Archive {
    /// In its config directory.
    pub dir: &'static str,
    /// How many directories lie between that and a transcript.
    pub depth: usize,
    /// A JSON pointer to the working directory, in the first line that has one.
    pub cwd: &'static str,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Account {
    pub agent: String,
    pub label: String,
    pub dir: PathBuf,
    /// The value of `CLAUDE_CONFIG_DIR` or `CODEX_HOME` that selects it, exactly as a session had it where
    /// one was seen; `None` for the default folder reached with no variable.
    pub variable: Option<String>,
}
