//! Its name, and how it is started.

use serde_json::Value;

use crate::agents::{Archive, Program};
use crate::session::{Board, Key, Session};
use crate::system::process;

pub(super) const NAME: &str = "codex";
pub(super) const PROGRAM: Program = Program {
    title: "Codex",
    command: "codex",
    resume: &["resume"],
    config_dir: ".codex",
    config_dir_variable: Some("CODEX_HOME"),
    account_files: &["sessions", "config.toml"],
    archive: Some(Archive { dir: "sessions", depth: 3, cwd: "/payload/cwd" }),
    id_flag: None,
    jobs: None,
};

pub(super) fn key(id: &Value) -> Option<Key> {
    Key::parse(NAME, id.as_str()?)
}

pub(super) fn folders(board: &Board) -> impl Iterator<Item = &std::path::PathBuf> {
    board.accounts.get(NAME).into_iter().flat_map(|folders| folders.keys())
}

pub(super) fn sessions(board: &Board) -> impl Iterator<Item = &Session> {
    board.live().filter(|session| session.key.agent == NAME && !session.is_starting())
}

/// Whether this Codex process is one that a person sits at. A server keeps the environment of whichever
/// terminal happened to start it.
pub(super) fn is_at_a_terminal(pid: u32) -> bool {
    let serves = |argument: &String| matches!(argument.as_str(), "app-server" | "mcp-server");
    process::tty(pid).is_some() && !process::launch(pid).args.iter().any(serves)
}
