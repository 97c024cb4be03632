//! An account is an agent's config folder.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

pub use super::program::Account;
use super::{Agent, Program};
use crate::config::{self, Config};
use crate::session::{Board, Problem, text};
use crate::system::{Home, file, simulation};

const DEFAULT_LABEL: &str = "default";

/// The accounts that a refreshed board knows. Each one's folder exists.
pub fn all(home: &Home, config: &Config, board: &Board) -> Vec<Account> {
    let folders = board.accounts.iter().flat_map(|(agent, dirs)| dirs.iter().map(move |dir| (agent, dir)));
    let account = |(agent, (dir, spelled)): (&String, (&PathBuf, &Option<String>))| Account {
        agent: agent.clone(),
        label: label(home, config, board, agent, Some(dir)),
        variable: spelled
            .clone()
            .or_else(|| (!is_default(home, agent, dir)).then(|| dir.display().to_string())),
        dir: dir.clone(),
    };
    folders.map(account).collect()
}

/// Adds each agent's default folder and its siblings, the one in our own environment, and those in the config.
pub fn discover(home: &Home, config: &Config, board: &mut Board) {
    let mut in_home = std::fs::read_dir(&home.user).into_iter().flatten().flatten().map(|entry| entry.path());
    let hidden: Vec<_> = in_home.by_ref().filter(|path| file::name(path).starts_with('.')).collect();
    for (agent, program) in super::ALL.iter().filter_map(|agent| Some((agent.name(), agent.program()?))) {
        let usual = home.user.join(program.config_dir);
        let default = usual.canonicalize().ok();
        if default.is_some() {
            board.add_account(agent, usual, None);
        }
        for dir in &hidden {
            let suffix = file::name(dir).strip_prefix(program.config_dir);
            let is_sibling =
                suffix.is_some_and(|suffix| suffix.starts_with('-')) && program.config_dir_variable.is_some();
            if is_sibling && looks_like_account(dir, program) && dir.canonicalize().ok() != default {
                board.add_account(agent, dir.clone(), None);
            }
        }
        let chosen = program.config_dir_variable.and_then(simulation::variable);
        if let Some(dir) = chosen.filter(|dir| Path::new(dir).is_absolute()) {
            board.add_account(agent, PathBuf::from(&dir), Some(dir));
        }
    }
    for (agent, dir) in config.accounts.iter().filter_map(|account| configured(home, account).ok()) {
        board.add_account(agent, dir, None);
    }
    board.accounts.values_mut().for_each(|dirs| dirs.retain(|dir, _| !is_gone(dir)));
    board.accounts.retain(|_, dirs| !dirs.is_empty());
}

/// One for each account in the config that cannot be used.
pub fn problems(home: &Home, config: &Config) -> Vec<Problem> {
    let errors = config.accounts.iter().filter_map(|account| configured(home, account).err());
    errors.map(|error| Problem::new("config", error.context("[[accounts]]"))).collect()
}

fn configured(home: &Home, account: &config::sources::Account) -> Result<(&'static str, PathBuf)> {
    let has_accounts =
        |agent: &&dyn Agent| agent.program().is_some_and(|program| program.config_dir_variable.is_some());
    let agents: Vec<_> = super::ALL.iter().copied().filter(has_accounts).map(Agent::name).collect();
    let typed = account.agent.as_deref().unwrap_or(super::DEFAULT.name());
    let Some(agent) = agents.iter().find(|agent| agent.eq_ignore_ascii_case(typed.trim())) else {
        bail!("the agent '{typed}' has no accounts; use {}", agents.join(" or "))
    };
    let dir = home.expand(&account.dir);
    ensure!(dir.is_absolute(), "'{}' is not a full path; start it with / or ~", dir.display());
    ensure!(dir.is_dir(), "{} is not a folder; correct or remove the entry", dir.display());
    Ok((agent, dir))
}

/// Other tools keep folders such as `~/.claude-worktrees`.
fn looks_like_account(dir: &Path, program: &Program) -> bool {
    program.account_files.iter().any(|name| dir.join(name).exists())
}

/// Where two of an agent's folders would be called the same, the folder above tells them apart.
pub fn label(home: &Home, config: &Config, board: &Board, agent: &str, dir: Option<&Path>) -> String {
    let Some(dir) = dir else { return DEFAULT_LABEL.into() };
    let short = short_label(home, config, agent, dir);
    let mut others =
        board.accounts.get(agent).into_iter().flat_map(|dirs| dirs.keys()).filter(|other| *other != dir);
    match dir.parent().filter(|parent| *parent != home.user) {
        Some(parent) if others.any(|other| short_label(home, config, agent, other) == short) => {
            text::sanitize(&format!("{}/{}", file::name(parent), file::name(dir)), text::NAME)
                .unwrap_or(short)
        }
        _ => short,
    }
}

fn short_label(home: &Home, config: &Config, agent: &str, dir: &Path) -> String {
    let named = config.accounts.iter().find(|account| home.expand(&account.dir) == dir);
    let folder =
        super::named(agent).and_then(|agent| agent.program()).map_or("", |program| program.config_dir);
    let label = match (named.and_then(|account| account.label.as_deref()), file::name(dir)) {
        (Some(label), _) => label,
        (None, _) if is_default(home, agent, dir) => return DEFAULT_LABEL.into(),
        (None, name) if name == folder => dir.parent().map_or(name, file::name),
        (None, name) => name.strip_prefix(folder).unwrap_or(name).trim_start_matches(['.', '-']),
    };
    text::sanitize(label, 24).unwrap_or_else(|| DEFAULT_LABEL.into())
}

fn is_default(home: &Home, agent: &str, dir: &Path) -> bool {
    super::named(agent)
        .and_then(|agent| agent.program())
        .is_some_and(|program| home.user.join(program.config_dir) == dir)
}

/// A directory that cannot be asked about may well be there.
fn is_gone(dir: &Path) -> bool {
    dir.metadata().map_or_else(|error| file::is_absence(&error), |found| !found.is_dir())
}
