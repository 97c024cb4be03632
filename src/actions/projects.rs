//! Projects, as pins, rules and `burgee new` name them.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::saved::arrangement::{Arrangement, project_id, same_name};
use crate::session::{Session, text};
use crate::snapshot::Snapshot;
use crate::tools::git;

pub struct Project {
    pub name: String,
    pub dir: Option<PathBuf>,
    /// The session that a new one takes after: its agent, account and terminal.
    pub example: Option<Session>,
}

impl Project {
    /// By its name or id, by a directory, or by the id of one of its sessions.
    pub fn find(snapshot: &Snapshot, arrangement: &Arrangement, typed: &str) -> Result<Self> {
        let on_board = snapshot.board.sessions().iter().filter_map(|session| session.facts.project.as_ref());
        let elsewhere =
            snapshot.machines.iter().flat_map(|report| report.rows.values()).flat_map(|row| &row.project);
        let names: Vec<_> = on_board.chain(arrangement.projects.keys()).chain(elsewhere).collect();
        let dir = || snapshot.home.expand(Path::new(typed)).canonicalize().ok().filter(|dir| dir.is_dir());
        let exact = names.iter().find(|name| **name == typed || project_id(name) == typed);
        if let Some(name) = exact.or_else(|| names.iter().find(|name| same_name(name, typed))) {
            let mut project = Self::named(snapshot, name);
            project.dir = project.dir.or_else(|| arrangement.projects.get(*name)?.dir.clone());
            // A name that only another machine has must not hide a directory here.
            project.dir = project.dir.or_else(|| dir().filter(|_| !snapshot.machines.is_empty()));
            return Ok(project);
        }
        if let Some(dir) = dir() {
            let name = git::checkout(&dir).project.unwrap_or_else(|| "/".into());
            return Ok(Self { dir: Some(dir), ..Self::named(snapshot, &name) });
        }
        let unknown = || {
            let typed = text::flatten(typed);
            format!("there is no project '{typed}'; give its name, its directory, or a session's id")
        };
        let row = snapshot.row(typed).ok().with_context(unknown)?;
        let session = snapshot.session_of(&row).ok();
        let name = session.map_or(&row.project, |session| &session.facts.project);
        Ok(Self::of(name.as_ref().with_context(unknown)?, session))
    }

    fn named(snapshot: &Snapshot, name: &str) -> Self {
        let sessions = snapshot.board.sessions().iter();
        let its_own = sessions.filter(|session| session.facts.project.as_deref() == Some(name));
        // A dispatched agent works in a worktree of its own, which is no place for a new session.
        let attended = its_own.filter(|session| !session.is_unattended() && session.facts.bead.is_none());
        let is_there = |session: &Session| session.home_dir().is_some_and(Path::is_dir);
        Self::of(name, attended.max_by_key(|session| (is_there(session), session.active_at)))
    }

    fn of(name: &str, example: Option<&Session>) -> Self {
        let dir = example.and_then(Session::home_dir).map(Into::into);
        Self { name: name.into(), dir, example: example.cloned() }
    }
}
