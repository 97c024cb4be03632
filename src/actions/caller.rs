//! Who asks for an action, and what comes of it.

use std::process::Command;

use anyhow::{Context, Result};

use super::visitor::Visitor;
use crate::engine::client;
use crate::session::Pane;
use crate::store::arrangement;
use crate::system::{Document, Home};
use crate::tools::{program, terminal, tmux};
use crate::view::Snapshot;

/// The state to act on, and where the user is.
pub struct Caller {
    pub snapshot: Snapshot,
    /// The tmux client whose key or menu ran the command.
    pub client: Option<String>,
    /// Start programs in this very terminal.
    pub here: bool,
    /// Set when the user is at another machine.
    pub visitor: Option<Visitor>,
}

impl Caller {
    pub fn new(home: &Home) -> Self {
        let mut snapshot = client::refresh(home);
        let arrangement::Kept(copies) = arrangement::Kept::load(home).unwrap_or_default();
        copies.into_iter().for_each(|copy| snapshot.board.recall(copy));
        // They would otherwise have two rows each.
        snapshot.saved.recalled.clear();
        Self { snapshot, client: None, here: false, visitor: None }
    }

    pub(super) fn home(&self) -> &Home {
        &self.snapshot.home
    }
}

/// What is left to do once an action has worked.
#[must_use]
pub enum Outcome {
    Done,
    Say(String),
    /// Give this terminal over to a program.
    Become(Box<Command>),
}

/// The socket of the tmux server that this command runs under.
pub(super) fn own_socket() -> Option<std::path::PathBuf> {
    Some(tmux::parse_variable(&std::env::var("TMUX").ok()?)?.0)
}

pub(super) fn own_pane() -> Option<Pane> {
    terminal::facts(&|name| std::env::var(name).ok()).pane
}

/// The words that run burgee with the same state from another environment.
pub(super) fn own_command(home: &Home, args: &[&str]) -> Result<Vec<String>> {
    let text = |path: &std::path::Path| {
        path.to_str().map(String::from).with_context(|| format!("{} is not UTF-8; rename it", path.display()))
    };
    let mut words = Vec::new();
    if let Some(dir) = home.override_dir() {
        words.extend(["/usr/bin/env".into(), format!("BURGEE_HOME={}", text(dir)?)]);
    }
    words.push(text(&program::burgee(home)?)?);
    words.extend(args.iter().map(|arg| arg.to_string()));
    Ok(words)
}
