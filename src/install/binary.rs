//! The path that other programs run burgee by, and recognising the commands that hold it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::store::{Home, atomic};
use crate::system::file;
use crate::tools::program;

const NAME: &str = "burgee";
const LINK_FOLDERS: [&str; 5] =
    ["~/.cargo/bin", "~/.local/bin", "~/.nix-profile/bin", "/opt/homebrew/bin", "/usr/local/bin"];

pub struct Binary {
    pub path: PathBuf,
    /// The path as one word of a shell command.
    pub(super) word: String,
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
            .unwrap_or(running);
        let text = path.to_str().filter(|text| !text.contains(char::is_control));
        let text =
            text.with_context(|| format!("{path:?} cannot be written in a settings file; move burgee"))?;
        Ok(Self { word: shlex::try_quote(text)?.into_owned(), path })
    }

    /// Commands are recognised by the program's name, so any other would be added again at each install.
    pub fn require_usual_name(&self) -> Result<()> {
        ensure!(self.path.ends_with(NAME), "{} must be called {NAME}; rename it", self.path.display());
        Ok(())
    }

    pub fn is_transient(&self) -> bool {
        is_transient(&self.path)
    }

    /// Leaves the path where the widgets and the Claude Code plugin look for it.
    pub fn record(&self, home: &Home) -> Result<()> {
        if program::installed(home).as_ref() == Some(&self.path) {
            return Ok(());
        }
        atomic::replace(&home.bin_path(), format!("{}\n", self.path.display()).as_bytes())
    }

    pub(super) fn command(&self, arguments: &[&str]) -> Result<String> {
        Ok(format!("{} {}", self.word, shlex::try_join(arguments.iter().copied())?))
    }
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
    program: String,
    pub arguments: Vec<String>,
}

impl Invocation {
    pub fn parse(command: &str) -> Option<Self> {
        let mut words = shlex::split(command)?.into_iter();
        let program = words.next().filter(|program| Path::new(program).ends_with(NAME))?;
        Some(Self { program, arguments: words.collect() })
    }

    /// The program as the command spells it, if there is none there.
    pub fn missing_program(&self, home: &Home) -> Option<&str> {
        let spelled = self.program.replacen("$HOME", "~", 1).replacen("${HOME}", "~", 1);
        let found = match spelled.contains('/') {
            true => program::is_program(&home.expand(spelled.as_ref())),
            false => program::on_path(&spelled).is_some(),
        };
        (!found).then_some(&self.program)
    }
}
