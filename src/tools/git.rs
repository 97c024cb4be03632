//! A folder's project and branch, from git's files; and its changes, from git itself.

use std::path::{Component, Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result};

use super::program;
use crate::session::{Git, text};
use crate::store::Home;
use crate::system::file;

const DEADLINE: Duration = Duration::from_secs(5);

#[derive(Clone, Default)]
pub struct Checkout {
    pub project: Option<String>,
    /// `None` outside a repository; the short commit id on a detached head.
    pub branch: Option<String>,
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
    let branch = match head.strip_prefix("ref:") {
        // A reftable repository keeps the real name elsewhere, and this placeholder here.
        Some(name) => Some(name.trim().trim_start_matches("refs/heads/")).filter(|name| *name != ".invalid"),
        None => head.get(..7),
    };
    Checkout {
        project: sanitized(main_repository(&git_dir).unwrap_or(file::name(root))),
        branch: branch.and_then(sanitized),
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

/// Takes no lock, and runs nothing that the repository's own config names.
pub fn changes(home: &Home, cwd: &Path) -> Result<Git> {
    let path = program::find(home, "git").context("cannot find git")?;
    let git = || {
        let mut git = Command::new(&path);
        git.current_dir(cwd).env("GIT_OPTIONAL_LOCKS", "0").env("GIT_NO_LAZY_FETCH", "1");
        git.env("GIT_ALLOW_PROTOCOL", "none").args([
            "-c",
            "core.fsmonitor=",
            "-c",
            "core.hooksPath=/dev/null",
        ]);
        git
    };
    // Comparing a touched file runs its clean filter, so each filter is emptied.
    let keys = program::output(git().args(["config", "--list", "--name-only", "-z"]), DEADLINE)?;
    let filters: Vec<_> = keys.split('\0').filter(|key| key.starts_with("filter.")).collect();
    let mut status = git();
    status.env("GIT_CONFIG_COUNT", filters.len().to_string());
    for (index, key) in filters.iter().enumerate() {
        status.env(format!("GIT_CONFIG_KEY_{index}"), key).env(format!("GIT_CONFIG_VALUE_{index}"), "");
    }
    status.args(["status", "--porcelain=v2", "--branch", "--no-renames", "--ignore-submodules=dirty"]);
    let report = program::output(&mut status, DEADLINE)?;
    let counts = report.lines().find_map(|line| line.strip_prefix("# branch.ab +")?.split_once(" -"));
    let (ahead, behind) = counts.unwrap_or_default();
    Ok(Git {
        dirty: report.lines().any(|line| !line.starts_with('#')),
        ahead: ahead.parse().unwrap_or(0),
        behind: behind.parse().unwrap_or(0),
    })
}
