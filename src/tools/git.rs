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

fn first_line(path: &Path) -> Option<String> {
    Some(file::read_text(path, 4096).ok()??.lines().next()?.to_owned())
}
