//! The survey that install, uninstall and doctor work from.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::binary::Binary;
use super::receipt::Receipt;
use super::version::Versions;
use crate::agents::accounts;
use crate::config::Config;
use crate::engine::sources::Stored;
use crate::store::spool;
use crate::system::{Document, Home};
use crate::tools::program;

/// What is on this machine. Surveying it writes nothing.
pub struct Machine {
    pub home: Home,
    pub binary: Binary,
    pub has_open_sessions: bool,
    accounts: Vec<accounts::Account>,
    pub(super) receipt: Receipt,
    pub(super) versions: Versions,
}

impl Machine {
    pub fn survey(home: &Home, is_dry_run: bool) -> Result<Self> {
        let config = Config::peek(home);
        let mut board = Stored::load(home).unwrap_or_default().board;
        let waiting = spool::pending(home);
        waiting
            .iter()
            .flat_map(|record| spool::read(home, record).unwrap_or_default())
            .for_each(|event| board.note_account(&event));
        accounts::discover(home, &config, &mut board);
        Ok(Self {
            home: home.clone(),
            binary: Binary::locate(home)?,
            has_open_sessions: board.live().next().is_some(),
            accounts: accounts::all(home, &config, &board),
            // Without its receipt burgee still knows its own entries, by their shape.
            receipt: Receipt::load(home).unwrap_or_default(),
            versions: Versions::new(home, is_dry_run),
        })
    }

    /// The file called `name` in each of an agent's config folders.
    pub(super) fn agent_files(&self, agent: &str, name: &str) -> Vec<PathBuf> {
        self.agent_dirs(agent).iter().map(|dir| dir.join(name)).collect()
    }

    /// An agent's config folders, and the one that it will make when it starts.
    pub(super) fn agent_dirs(&self, agent: &str) -> Vec<PathBuf> {
        let known = self.accounts.iter().filter(|account| account.agent == agent);
        let mut dirs: Vec<_> = known.map(|account| account.dir.clone()).collect();
        if let Some(program) = crate::agents::named(agent).and_then(|agent| agent.program()) {
            let chosen = program.config_dir_variable.and_then(std::env::var_os).filter(|dir| !dir.is_empty());
            dirs.extend(chosen.and_then(|dir| std::path::absolute(self.home.expand(dir.as_ref())).ok()));
            if dirs.is_empty() && program::on_path(program.command).is_some() {
                dirs.push(self.home.user.join(program.config_dir));
            }
        }
        dirs
    }

    /// A path as the user would type it.
    pub fn show(&self, path: &Path) -> String {
        let short = path.strip_prefix(&self.home.user).map_or(path.into(), |rest| Path::new("~").join(rest));
        short.display().to_string()
    }
}
