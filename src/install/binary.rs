//! The path that other programs run burgee by, and recognising the commands that hold it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::{copy, guard};
use crate::system::{Home, atomic, file};
use crate::tools::program;

const NAME: &str = "burgee";
const LINK_FOLDERS: [&str; 5] =
    ["~/.cargo/bin", "~/.local/bin", "~/.nix-profile/bin", "/opt/homebrew/bin", "/usr/local/bin"];

pub struct Binary {
    pub path: PathBuf,
    /// The path as one word of a shell command.
    pub(super) word: String,
    /// The folder that this program runs from, if that will not last and `path` is to be a copy.
    pub source: Option<PathBuf>,
}

impl Binary {
    /// Of the paths that lead to this program, the one most likely to lead to the next release too.
    pub fn locate(home: &Home) -> Result<Self> {
        let running = std::env::current_exe().and_then(std::fs::canonicalize);
        let running = running.context("cannot find burgee's own path")?;
        let search = std::env::var_os("PATH").unwrap_or_default();
        let homebrew =
            running.ancestors().find(|dir| dir.ends_with("Cellar")).map(|c| c.with_file_name("bin"));
        let usual = LINK_FOLDERS.iter().map(|dir| home.expand(dir.as_ref()));
        let folders = std::env::split_paths(&search).chain(homebrew).chain(usual);
        let typed = std::env::args_os().next().and_then(|typed| std::path::absolute(typed).ok());
        // The recorded path comes first because Codex asks for trust again when a command changes.
        let candidates =
            program::installed(home).into_iter().chain(folders.map(|dir| dir.join(NAME))).chain(typed);
        let path = candidates
            .filter(|path| path.is_absolute() && path.ends_with(NAME))
            .filter(|path| path.canonicalize().is_ok_and(|real| real == running))
            .min_by_key(|path| is_transient(path))
            .unwrap_or(running.clone());
        let source = running.parent().filter(|_| copy::is_borrowed(&running) && running.ends_with(NAME));
        let path = if source.is_some() { copy::folder(home).join(NAME) } else { path };
        let word = word(home, &path);
        let word =
            word.with_context(|| format!("{path:?} cannot be written in a settings file; move burgee"))?;
        Ok(Self { word, path, source: source.map(Into::into) })
    }

    /// Commands are recognised by the program's name, so any other would be added again at each install.
    pub fn require_usual_name(&self) -> Result<()> {
        ensure!(self.path.ends_with(NAME), "{} must be called {NAME}; rename it", self.path.display());
        Ok(())
    }

    pub fn is_transient(&self) -> bool {
        is_transient(&self.path)
    }

    /// The source and folder of a copy that is missing or is of another build.
    pub(super) fn outdated_copy(&self) -> Option<(&Path, &Path)> {
        self.source.as_deref().zip(self.path.parent()).filter(|(from, to)| !copy::is_current(from, to))
    }

    pub(super) fn put_in_place(&self) -> Result<()> {
        self.outdated_copy().map_or(Ok(()), |(from, to)| copy::make(from, to))
    }

    /// Leaves the path where the widgets and the Claude Code plugin look for it.
    pub fn record(&self, home: &Home) -> Result<()> {
        self.put_in_place()?;
        if program::installed(home).as_ref() == Some(&self.path) {
            return Ok(());
        }
        atomic::replace(&home.bin_path(), format!("{}\n", self.path.display()).as_bytes())
    }

    /// The programs for a guarded command that replaces `old`. Machines that share a settings file may keep
    /// burgee in different places, so the others' paths stay and nobody's install undoes another's.
    pub(super) fn words(&self, home: &Home, old: Option<&Invocation>) -> Vec<String> {
        let moved_from = program::installed(home);
        let is_guarded = old.is_some_and(|old| old.is_guarded);
        let is_elsewhere = |path: &PathBuf| is_guarded && !path.exists() && moved_from.as_ref() != Some(path);
        let named = old.into_iter().flat_map(|old| &old.programs).map(|program| expand(home, program));
        let mut paths: Vec<_> = named
            .filter(|path| path.is_absolute() && (*path == self.path || !is_transient(path)))
            .filter(|path| self.is_at(path) || is_elsewhere(path))
            .collect();
        if !paths.iter().any(|path| self.is_at(path)) {
            paths.push(self.path.clone());
        }
        paths.iter().filter_map(|path| word(home, path)).collect()
    }

    pub(super) fn is_run_by(&self, home: &Home, command: &Invocation) -> bool {
        command
            .program(home)
            .is_some_and(|path| self.is_at(&path) && (path == self.path || !is_transient(&path)))
    }

    fn is_at(&self, path: &Path) -> bool {
        file::resolve(path) == file::resolve(&self.path)
    }
}

/// A path as one word of a shell command. Under the home it starts with `$HOME`, to hold on other machines.
fn word(home: &Home, path: &Path) -> Option<String> {
    let homes = [home.user.clone(), file::resolve(&home.user)];
    let inside =
        homes.iter().filter(|home| home.parent().is_some()).find_map(|home| path.strip_prefix(home).ok());
    let text = inside.unwrap_or(path).to_str().filter(|text| !text.contains(char::is_control))?;
    let quoted = shlex::try_quote(text).ok()?;
    Some(match inside {
        None => quoted.into(),
        Some(_) if quoted == text => format!("\"$HOME/{text}\""),
        Some(_) => format!("\"$HOME\"/{quoted}"),
    })
}

/// A path as a shell would read it.
pub(super) fn expand(home: &Home, word: &str) -> PathBuf {
    let inside = ["$HOME/", "${HOME}/", "~/"].iter().find_map(|prefix| word.strip_prefix(prefix));
    inside.map_or(word.into(), |rest| home.user.join(rest))
}

/// In a folder that an upgrade or a clean replaces: one named for a version, or a build's.
fn is_transient(path: &Path) -> bool {
    let is_version = |name: &str| {
        name.as_bytes().windows(3).any(|w| w[0].is_ascii_digit() && w[1] == b'.' && w[2].is_ascii_digit())
    };
    path.ancestors().any(|dir| {
        is_version(file::name(dir)) || dir.ends_with("target/debug") || dir.ends_with("target/release")
    })
}

/// A shell command whose program is burgee.
pub(super) struct Invocation {
    /// At least one. The first that exists is run.
    programs: Vec<String>,
    pub arguments: Vec<String>,
    /// It does no harm where there is no burgee.
    pub is_guarded: bool,
}

impl Invocation {
    pub fn parse(command: &str) -> Option<Self> {
        let words = shlex::split(command)?;
        let found = match guard::parse(&words) {
            Some((programs, arguments)) => Self { programs, arguments, is_guarded: true },
            None => {
                let (program, arguments) = words.split_first()?;
                Self { programs: vec![program.clone()], arguments: arguments.into(), is_guarded: false }
            }
        };
        found.programs.iter().all(|program| Path::new(program).ends_with(NAME)).then_some(found)
    }

    fn program(&self, home: &Home) -> Option<PathBuf> {
        self.programs.iter().find_map(|program| match program.contains('/') {
            true => Some(expand(home, program)).filter(|path| program::is_program(path)),
            false => program::on_path(program),
        })
    }

    /// The program as the command spells it, if there is none there.
    pub fn missing_program(&self, home: &Home) -> Option<&str> {
        self.programs.last().filter(|_| self.program(home).is_none()).map(String::as_str)
    }
}
