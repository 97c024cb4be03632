//! Finding helper programs.

use std::collections::BTreeMap;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

pub use super::run::{Output, TimedOut, output, run, run_with_stderr};
use super::shell;
use crate::system::{Document, Home, file};

/// The last two keep their command-line tools inside the application.
const USUAL_DIRS: [&str; 9] = [
    "/opt/homebrew/bin",
    "/usr/local/bin",
    "/usr/bin",
    "/bin",
    "~/.local/bin",
    "~/go/bin",
    "~/.cargo/bin",
    "/Applications/WezTerm.app/Contents/MacOS",
    "/Applications/kitty.app/Contents/MacOS",
];

/// Where helpers were last seen: a process started by SwiftBar lacks the shell's PATH.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Helpers(BTreeMap<String, PathBuf>);

impl Document for Helpers {
    const FILE: &str = "helpers.json";
    const VERSION: u32 = 1;
}

/// Looks on PATH and the shell's, then where the program was last seen, then in the usual directories.
/// A name with a slash is a path: from the config directory, else from the current one.
pub fn find(home: &Home, name: &str) -> Option<PathBuf> {
    if name.contains('/') {
        let path = home.expand(name.as_ref());
        return [Some(home.config.join(&path)), std::path::absolute(path).ok()]
            .into_iter()
            .flatten()
            .find(|path| is_program(path));
    }
    let remembered = || Helpers::load(home).ok()?.0.remove(name).filter(|path| is_program(path));
    let usual = || USUAL_DIRS.iter().map(|dir| home.expand(dir.as_ref()).join(name)).find(|p| is_program(p));
    let in_shell =
        || shell::path(home).iter().map(|dir| dir.join(name)).find(|p| p.is_absolute() && is_program(p));
    in_shell().or_else(remembered).or_else(usual)
}

/// A command for the program that [`find`] gives, with the shell's PATH.
pub fn command(home: &Home, name: &str) -> Result<Command> {
    let way_out = if name.contains('/') { "correct the path" } else { "put it on PATH" };
    let mut command =
        Command::new(find(home, name).with_context(|| format!("cannot find {name}; {way_out}"))?);
    shell::lend(home, &mut command);
    Ok(command)
}

pub fn on_path(name: &str) -> Option<PathBuf> {
    let folders = std::env::var_os("PATH")?;
    std::env::split_paths(&folders)
        .map(|dir| dir.join(name))
        .find(|path| path.is_absolute() && is_program(path))
}

/// Notes where tmux, git and `others` are on this PATH.
pub fn remember_helpers<'a>(home: &Home, others: impl Iterator<Item = &'a str>) -> Result<()> {
    let names = ["tmux", "git"].into_iter().chain(others);
    let found: Vec<_> = names.filter_map(|name| Some((name.to_owned(), on_path(name)?))).collect();
    Helpers::update(home, |helpers| {
        helpers.0.extend(found);
        Ok(())
    })
}

/// Where `install` last found burgee, whether or not it is still there.
pub fn installed(home: &Home) -> Option<PathBuf> {
    Some(file::read_text(&home.bin_path(), 8 << 10).ok()??.lines().next()?.into())
}

/// The path to give a program that will run burgee later: the installed one, since it survives upgrades.
pub fn burgee(home: &Home) -> Result<PathBuf> {
    let installed = installed(home).filter(|path| is_program(path));
    installed.map_or_else(std::env::current_exe, Ok).context("cannot find burgee's own path")
}

/// One of burgee's own programs: beside this one, and never from PATH, since `burgee-net` is handed secrets.
pub fn beside(name: &str) -> Result<PathBuf> {
    let own =
        std::env::current_exe().and_then(std::fs::canonicalize).context("cannot find burgee's own path")?;
    let (path, folder) = (own.with_file_name(name), own.parent().unwrap_or(&own));
    anyhow::ensure!(is_program(&path), "{name} is missing from {}; install burgee again", folder.display());
    Ok(path)
}

pub fn is_program(path: &Path) -> bool {
    path.metadata().is_ok_and(|metadata| metadata.is_file() && metadata.permissions().mode() & 0o111 != 0)
        && !(cfg!(target_os = "macos") && is_git_stub(path, Path::exists))
}

/// Without Apple's developer tools, running this raises a dialog that offers to install them.
fn is_git_stub(path: &Path, exists: impl Fn(&Path) -> bool) -> bool {
    let developer_folders = [
        "/var/db/xcode_select_link",
        "/Library/Developer/CommandLineTools",
        "/Applications/Xcode.app/Contents/Developer",
    ];
    path == "/usr/bin/git"
        && !developer_folders.iter().any(|folder| exists(&Path::new(folder).join("usr/bin/git")))
}

#[cfg(test)]
mod tests {
    use super::is_git_stub;

    #[test]
    fn apples_git_counts_only_with_the_developer_tools() {
        assert!(is_git_stub("/usr/bin/git".as_ref(), |_| false));
        assert!(!is_git_stub("/usr/bin/git".as_ref(), |path| path.starts_with("/Library/Developer")));
        assert!(!is_git_stub("/opt/homebrew/bin/git".as_ref(), |_| false));
    }
}
