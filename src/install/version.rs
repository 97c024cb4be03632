//! Asking an agent for its version. Some write to the home on any start, so they are given a scratch one.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use crate::agents::setup::{Version, version_in};
use crate::system::Home;
use crate::tools::program;

/// Where version managers keep what their shims run, unless these variables say otherwise.
const MANAGERS: [(&str, &str); 4] = [
    ("MISE_DATA_DIR", ".local/share/mise"),
    ("MISE_CONFIG_DIR", ".config/mise"),
    ("ASDF_DATA_DIR", ".asdf"),
    ("VOLTA_HOME", ".volta"),
];

pub(super) struct Versions {
    user: PathBuf,
    is_dry_run: bool,
    known: RefCell<BTreeMap<PathBuf, Option<Version>>>,
}

impl Versions {
    pub fn new(home: &Home, is_dry_run: bool) -> Self {
        Self { user: home.user.clone(), is_dry_run, known: RefCell::default() }
    }

    /// A wrapper that works only in the real home is run there, except in a dry run.
    pub fn of(&self, agent: &Path) -> Option<Version> {
        let at_home = || (!self.is_dry_run).then(|| ask(Command::new(agent).current_dir(&self.user)))?;
        let mut known = self.known.borrow_mut();
        *known.entry(agent.into()).or_insert_with(|| self.in_scratch_home(agent).or_else(at_home))
    }

    fn in_scratch_home(&self, agent: &Path) -> Option<Version> {
        let scratch = tempfile::tempdir().ok()?;
        _ = std::fs::copy(self.user.join(".tool-versions"), scratch.path().join(".tool-versions"));
        let mut command = Command::new(agent);
        command.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        command.envs(["HOME", "TMPDIR"].map(|name| (name, scratch.path()))).current_dir(scratch.path());
        for (name, usual) in MANAGERS {
            command.env(name, std::env::var_os(name).unwrap_or_else(|| self.user.join(usual).into()));
        }
        ask(&mut command)
    }
}

fn ask(agent: &mut Command) -> Option<Version> {
    version_in(&program::output(agent.arg("--version"), Duration::from_secs(15)).ok()?)
}
