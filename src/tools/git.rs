//! A folder's project and branch, from git's files; and its changes, from git itself.

mod reftable;
mod status;

use std::path::{Component, Path, PathBuf};

pub use status::changes;

use crate::session::text;
use crate::system::file;

/// A reftable repository has this in `HEAD`, and the real thing in its tables.
const PLACEHOLDER: &str = "ref: refs/heads/.invalid";

#[derive(Clone, Default)]
pub struct Checkout {
    pub project: Option<String>,
    /// `None` outside a repository; the short commit id on a detached head.
    pub branch: Option<String>,
    /// The folder's name, in a linked worktree.
    pub worktree: Option<String>,
    pub git_dir: Option<PathBuf>,
}

/// A worktree counts as its main repository's project. Outside a repository, the folder is the project.
pub fn checkout(cwd: &Path) -> Checkout {
    let sanitized = |name: &str| text::sanitize(name, text::NAME);
    let found = cwd.ancestors().find_map(|root| {
        let dot_git = root.join(".git");
        let git_dir = match dot_git.metadata().ok()?.is_dir() {
            true => dot_git,
            false => root.join(first_line(&dot_git)?.strip_prefix("gitdir:")?.trim()),
        };
        Some((root, first_line(&git_dir.join("HEAD"))?, git_dir))
    });
    let Some((root, head, git_dir)) = found else {
        return Checkout { project: sanitized(file::name(cwd)), ..Checkout::default() };
    };
    let head = if head == PLACEHOLDER { reftable::head(&git_dir).unwrap_or_default() } else { head };
    let branch = match head.strip_prefix("ref:") {
        Some(name) => Some(name.trim().trim_start_matches("refs/heads/")),
        None => head.get(..7),
    };
    Checkout {
        project: sanitized(main_repository(&git_dir).unwrap_or(file::name(root))),
        branch: branch.and_then(sanitized),
        worktree: main_repository(&git_dir).and_then(|_| sanitized(file::name(root))),
        git_dir: Some(git_dir),
    }
}

/// `shop` for `shop/.git/worktrees/x`, `shop/.bare/worktrees/x` and `shop.git/worktrees/x`.
fn main_repository(git_dir: &Path) -> Option<&str> {
    let mut parts = git_dir.components().rev().skip(1).map_while(|part| match part {
        Component::Normal(name) => name.to_str(),
        _ => None,
    });
    parts.next().filter(|folder| *folder == "worktrees")?;
    match parts.next()? {
        hidden if hidden.starts_with('.') => parts.next(),
        bare => Some(bare.trim_end_matches(".git")),
    }
}

/// What every checkout of one repository has in common. Outside a repository, the directory itself.
pub fn repository(dir: &Path) -> PathBuf {
    let Checkout { git_dir, worktree, .. } = checkout(dir);
    let own = git_dir.as_deref().unwrap_or(dir);
    let shared = own.ancestors().nth(2).filter(|_| worktree.is_some()).unwrap_or(own);
    shared.canonicalize().unwrap_or(shared.into())
}

/// The main checkout of a linked worktree's repository. A bare one's is the worktree on its default branch.
pub fn main_checkout(worktree: &Path) -> Option<PathBuf> {
    let shared = repository(worktree);
    let config = file::read_text(&shared.join("config"), 1 << 20).ok().flatten().unwrap_or_default();
    let is_bare = config.lines().any(|line| line.split_whitespace().eq(["bare", "=", "true"]));
    if shared.ends_with(".git") && !is_bare {
        return shared.parent().map(Into::into);
    }
    let head = |git_dir: &Path| {
        first_line(&git_dir.join("HEAD")).filter(|it| it != PLACEHOLDER).or_else(|| reftable::head(git_dir))
    };
    let main = file::list(&shared.join("worktrees")).into_iter().find(|it| head(it) == head(&shared))?;
    main.join(first_line(&main.join("gitdir"))?).parent()?.canonicalize().ok()
}

fn first_line(path: &Path) -> Option<String> {
    Some(file::read_text(path, 4096).ok()??.lines().next()?.to_owned())
}
