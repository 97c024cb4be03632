//! Projects, as pins, rules and `burgee new` name them.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::session::{Session, text};
use crate::store::arrangement::{Arrangement, project_id, same_name};
use crate::tools::git;
use crate::view::Snapshot;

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
        let name = exact.or_else(|| names.iter().find(|name| same_name(name, typed)));
        let in_dir = dir().map(|dir| Self::at(snapshot, dir));
        if let Some(name) = name.filter(|name| in_dir.as_ref().is_none_or(|found| found.name != ***name)) {
            let project = Self::named(snapshot, arrangement, name);
            // A name that only another machine has must not hide a directory here.
            let is_elsewhere = project.dir.is_none() && !snapshot.machines.is_empty();
            return Ok(in_dir.filter(|_| is_elsewhere).unwrap_or(project));
        }
        if let Some(project) = in_dir {
            return Ok(project);
        }
        let unknown = || {
            let typed = text::flatten(typed);
            format!("there is no project '{typed}'; give its name, its directory, or a session's id")
        };
        let row = snapshot.row(typed).ok().with_context(unknown)?;
        let session = snapshot.session_of(&row).ok();
        let name = session.map_or(&row.project, |session| &session.facts.project);
        let dir = session.and_then(Session::home_dir).and_then(|dir| shared_checkout(snapshot, dir));
        Ok(Self { name: name.clone().with_context(unknown)?, dir, example: session.cloned() })
    }

    /// Repositories can share a name, so the example comes from this one alone.
    fn at(snapshot: &Snapshot, dir: PathBuf) -> Self {
        let (name, repository) = (git::checkout(&dir).project.unwrap_or("/".into()), git::repository(&dir));
        let its_own = attended(snapshot, &name).filter(|(_, home)| git::repository(home) == repository);
        let example = its_own.max_by_key(|(session, home)| (*home == dir, session.active_at));
        Self { example: example.map(|(session, _)| session.clone()), name, dir: Some(dir) }
    }

    /// The repository that was pinned under this name, else the one that was used last.
    fn named(snapshot: &Snapshot, arrangement: &Arrangement, name: &str) -> Self {
        let kept = arrangement.projects.get(name).and_then(|marks| marks.dir.as_deref());
        let repository = kept.filter(|dir| dir.is_dir()).map(git::repository);
        let its_own = attended(snapshot, name)
            .filter(|(_, home)| repository.as_ref().is_none_or(|kept| git::repository(home) == *kept));
        let example = its_own.max_by_key(|(session, home)| (home.is_dir(), session.active_at));
        let dir = example.map(|(_, home)| home).or(kept).and_then(|dir| shared_checkout(snapshot, dir));
        Self { name: name.into(), dir, example: example.map(|(session, _)| session.clone()) }
    }
}

/// The sessions that a person started in a project of this name, and where.
fn attended<'a>(snapshot: &'a Snapshot, name: &str) -> impl Iterator<Item = (&'a Session, &'a Path)> {
    let sessions = snapshot.board.sessions().iter().filter(move |session| {
        session.facts.project.as_deref() == Some(name)
            && !session.is_unattended()
            && session.facts.bead.is_none()
    });
    sessions.filter_map(|session| Some((session, session.home_dir()?)))
}

/// A linked worktree belongs to one task, so it gives way to the main checkout. With none, it must be free.
fn shared_checkout(snapshot: &Snapshot, dir: &Path) -> Option<PathBuf> {
    let git::Checkout { worktree, git_dir, .. } = git::checkout(dir);
    if worktree.is_none() {
        return Some(dir.into());
    }
    let mut in_use =
        snapshot.board.live().flat_map(|session| [&session.facts.cwd, &session.facts.launch_dir]).flatten();
    git::main_checkout(dir)
        .or_else(|| in_use.all(|used| git::checkout(used).git_dir != git_dir).then(|| dir.into()))
}
