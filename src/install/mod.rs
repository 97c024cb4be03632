//! Connecting burgee to agents and hosts, taking it out again, and checking the connections.
//!
//! Each [`Part`] is a pure edit of one file's text. Asking, backing up and writing are shared.

mod binary;
mod change;
pub mod copy;
pub mod doctor;
mod guard;
mod hooks;
pub mod json;
pub mod leftovers;
mod parts;
mod receipt;
pub mod tmux;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::Result;
pub use binary::Binary;
pub use change::Change;
use doctor::Report;
use receipt::Receipt;

use crate::agents::accounts;
use crate::config::Config;
use crate::session::Board;
use crate::snapshot::Stored;
use crate::store::{Document, Home, spool};
use crate::system::file;
use crate::tools::program;

/// One kind of file that burgee adds itself to. A new one is a file in `parts/` and a line in `parts::all`.
trait Part {
    /// Its name in the receipt.
    fn name(&self) -> &str;

    /// The program that reads the file.
    fn title(&self) -> &'static str;

    /// The files on this machine, existing or not; none if the program is absent.
    fn files(&self, machine: &Machine) -> Vec<PathBuf>;

    /// Why the program's version cannot take burgee, if it cannot. It then has no files.
    fn misfit(&self, _machine: &Machine) -> Option<String> {
        None
    }

    /// The text with burgee in it. A missing file's text is empty.
    fn add(&self, machine: &Machine, text: &str) -> Result<String>;

    /// The text with no burgee in it. `original` is the file as install first found it, if that is known.
    fn remove(&self, text: &str, original: &str) -> Result<String>;

    /// Reports on a file that burgee is in. Returns false, with nothing reported, if it is not.
    fn examine(&self, machine: &Machine, path: &Path, text: &str, report: &mut Report) -> Result<bool>;

    /// Reports on what overrides these files in the current folder and in the open sessions' projects.
    fn examine_projects(&self, _machine: &Machine, _board: &Board, _report: &mut Report) {}

    /// A change in a few lines, each starting with `+`, `-` or `~`; `None` if the changed lines say it best.
    fn summary(&self, _before: &str, _after: &str) -> Option<Vec<String>> {
        None
    }

    /// The file has burgee's status line, around one of the user's.
    fn wraps_status_line(&self, _text: &str) -> bool {
        false
    }

    /// The whole file is burgee's, and has this mode.
    fn own_file(&self) -> Option<u32> {
        None
    }

    /// Has a running program take up the installed file, and says how that went.
    fn take_effect(&self, _machine: &Machine) -> Vec<String> {
        Vec::new()
    }

    /// What is left for the user to do once the file is written.
    fn next_step(&self) -> Option<&'static str> {
        None
    }
}

pub struct Target {
    part: Rc<dyn Part>,
    pub path: PathBuf,
}

impl Target {
    pub fn title(&self) -> &'static str {
        self.part.title()
    }

    pub fn take_effect(&self, machine: &Machine) -> Vec<String> {
        self.part.take_effect(machine)
    }

    pub fn next_step(&self) -> Option<&'static str> {
        self.part.next_step()
    }
}

/// What is on this machine. Surveying it writes nothing.
pub struct Machine {
    pub home: Home,
    pub binary: Binary,
    pub has_open_sessions: bool,
    accounts: Vec<accounts::Account>,
    receipt: Receipt,
    parts: Vec<Rc<dyn Part>>,
}

impl Machine {
    pub fn survey(home: &Home) -> Result<Self> {
        let (config, _) = Config::load(home);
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
            parts: parts::all(),
        })
    }

    /// Every file that burgee belongs in or was put in, each once however many links lead to it.
    pub fn targets(&self) -> Vec<Target> {
        let mut seen = BTreeSet::new();
        let of_part = |part: Rc<dyn Part>| {
            let recorded: Vec<_> = self.receipt.files_of(part.name()).filter(|path| path.exists()).collect();
            part.files(self).into_iter().chain(recorded).map(move |path| Target { part: part.clone(), path })
        };
        let all = self.parts.iter().cloned().flat_map(of_part);
        all.filter(|target| seen.insert(file::resolve(&target.path))).collect()
    }

    /// The programs whose version cannot take burgee: each one's title, and why.
    pub fn misfits(&self) -> impl Iterator<Item = (&'static str, String)> {
        self.parts.iter().filter_map(|part| Some((part.title(), part.misfit(self)?)))
    }

    /// The file called `name` in each of an agent's config folders.
    fn agent_files(&self, agent: &str, name: &str) -> Vec<PathBuf> {
        self.agent_dirs(agent).iter().map(|dir| dir.join(name)).collect()
    }

    /// An agent's config folders, and the one that it will make when it starts.
    fn agent_dirs(&self, agent: &str) -> Vec<PathBuf> {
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
