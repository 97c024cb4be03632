//! Plan limits as the agents report them, kept for each account. Many sessions report on one account, and
//! an idle one repeats itself for hours, so this decides which reading is current.

mod current;
mod figure;
mod money;
mod pace;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub use current::CurrentFigure;
use current::Trust;
pub use figure::length_name;
pub use figure::{FIVE_HOURS, Figure, SEVEN_DAYS};
pub use money::{Money, Quota};
pub use pace::Pace;
use serde::{Deserialize, Serialize};

use super::{Key, Millis, SessionId, seconds};

const MAX_ACCOUNTS: usize = 32;
const MAX_WINDOWS: usize = 16;
const MAX_REPORTS: usize = 64;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Reading {
    pub figures: Vec<Figure>,
    pub origin: Origin,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    /// It was taken at its event's time.
    #[default]
    Dated,
    /// The last reading that its session received, of unknown age. `served` grows with each reply.
    Repeated { served: u64 },
}

impl Reading {
    pub fn new(figures: impl IntoIterator<Item = Figure>, origin: Origin) -> Option<Self> {
        let figures: Vec<_> = figures.into_iter().take(MAX_WINDOWS).collect();
        (!figures.is_empty()).then_some(Self { figures, origin })
    }
}

/// By agent, then by config folder.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Limits {
    accounts: BTreeMap<String, BTreeMap<PathBuf, Account>>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Account {
    windows: Vec<CurrentFigure>,
    /// What each session last said, oldest first.
    #[serde(rename = "repeaters")]
    last_reports: Vec<LastReport>,
    pub login: Login,
}

/// Who is logged in to a config folder.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Login {
    /// A digest, which only tells one login from another.
    pub id: Option<String>,
    /// When the file that names it had last changed, as of the last look.
    pub file_changed_at: Millis,
    /// Earlier readings belong to another login.
    since: Millis,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct LastReport {
    id: SessionId,
    served: u64,
    said: Vec<(f64, Option<i64>)>,
}

impl Limits {
    pub fn record(&mut self, from: &Key, config_dir: &Path, at: Millis, reading: &Reading) {
        let account = self.account_mut(&from.agent, config_dir);
        let trust = match reading.origin {
            Origin::Dated => Some(Trust::Fresh),
            Origin::Repeated { served } => account.hear(&from.id, served, &reading.figures),
        };
        let Some(trust) = trust.filter(|_| at >= account.login.since) else { return };
        let at = seconds(at);
        account.windows.retain(|current| current.holds_at(at));
        for figure in reading.figures.iter().filter(|figure| figure.resets_at.is_none_or(|reset| reset > at))
        {
            let has_room = account.windows.len() < MAX_WINDOWS;
            match account.windows.iter_mut().find(|current| current.figure.name == figure.name) {
                Some(current) => current.weigh(figure, at, trust),
                None if has_room => account.windows.push(CurrentFigure::new(figure, at)),
                None => {}
            }
        }
    }

    /// Another login has other limits, so its arrival drops the figures.
    pub fn note_login(
        &mut self,
        agent: &str,
        config_dir: &Path,
        id: Option<String>,
        file_changed_at: Millis,
    ) {
        let Account { windows, login, .. } = self.account_mut(agent, config_dir);
        if login.id.is_some() && id.is_some() && login.id != id {
            windows.clear();
            login.since = file_changed_at;
        }
        login.id = id.or(login.id.take());
        login.file_changed_at = file_changed_at;
    }

    /// After the clock is set back, times in the future would make every new reading look old.
    pub fn rewind(&mut self, now: Millis, to: Millis) {
        for account in self.accounts.values_mut().flat_map(BTreeMap::values_mut) {
            if account.login.since > now {
                account.login.since = to;
            }
            account.windows.iter_mut().for_each(|current| current.rewind(seconds(now), seconds(to)));
        }
    }

    pub fn account(&self, agent: &str, config_dir: &Path) -> Option<&Account> {
        self.accounts.get(agent)?.get(config_dir)
    }

    pub fn login(&self, agent: &str, config_dir: &Path) -> Option<&str> {
        self.account(agent, config_dir)?.login.id.as_deref()
    }

    /// Each account's agent and config folder.
    pub fn accounts(&self) -> impl Iterator<Item = (&str, &Path)> {
        self.accounts.iter().flat_map(|(agent, dirs)| dirs.keys().map(move |dir| (&**agent, &**dir)))
    }

    fn account_mut(&mut self, agent: &str, config_dir: &Path) -> &mut Account {
        let known = self.accounts.entry(agent.into()).or_default();
        if known.len() >= MAX_ACCOUNTS && !known.contains_key(config_dir) {
            let last_read = |account: &Account| account.windows.iter().map(|window| window.read_at).max();
            let quietest = known.iter().min_by_key(|(_, account)| last_read(account));
            quietest.map(|(dir, _)| dir.clone()).and_then(|dir| known.remove(&dir));
        }
        known.entry(config_dir.into()).or_default()
    }
}

impl Account {
    /// The figures whose windows have not reset by `now`, in Unix seconds.
    pub fn windows_at(&self, now: i64) -> impl Iterator<Item = &CurrentFigure> {
        self.windows.iter().filter(move |current| current.holds_at(now))
    }

    /// How far to trust a session's reading; `None` if it repeats the last one.
    fn hear(&mut self, id: &SessionId, served: u64, figures: &[Figure]) -> Option<Trust> {
        let said: Vec<_> = figures.iter().map(|figure| (figure.percent, figure.resets_at)).collect();
        let trust = match self.last_reports.iter().find(|report| report.id == *id) {
            None => Trust::Undated,
            Some(before) if served > before.served => Trust::Fresh,
            // An idle session drops a window at its reset, which says nothing new of the others.
            Some(before) if said.iter().all(|figure| before.said.contains(figure)) => return None,
            Some(_) => Trust::Fresh,
        };
        self.last_reports.retain(|report| report.id != *id);
        self.last_reports.push(LastReport { id: id.clone(), served, said });
        self.last_reports.drain(..self.last_reports.len().saturating_sub(MAX_REPORTS));
        Some(trust)
    }
}
