//! How the user has arranged the list. These choices live apart from the session state, which can be rebuilt.

mod folder;
mod folder_edits;
mod kept;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
pub use folder::{Direction, Folder};
pub use folder_edits::same_name;
pub use kept::{Kept, keep_up};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::session::{Millis, is_default, text};
use crate::store::spool;
use crate::system::{Document, Home};

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Arrangement {
    /// In the user's order.
    pub folders: Vec<Folder>,
    /// Ids are never reused, so a click in a stale menu cannot reach another folder.
    folders_made: u32,
    /// By `ref`.
    pub sessions: BTreeMap<String, Marks>,
    /// By the project's name.
    pub projects: BTreeMap<String, ProjectMarks>,
    pub expected: Vec<Expected>,
}

impl Document for Arrangement {
    const FILE: &str = "tidy.json";
    const VERSION: u32 = 1;
    const PRECIOUS: bool = true;
    const CHOICES: bool = true;
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Marks {
    #[serde(skip_serializing_if = "is_default")]
    pub filing: Filing,
    #[serde(skip_serializing_if = "is_default")]
    pub name: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub hidden_at: Option<Millis>,
    /// When the user last asked for it back, which restarts the count of silent hours.
    #[serde(skip_serializing_if = "is_default")]
    pub shown_at: Option<Millis>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Filing {
    #[default]
    ByRule,
    /// Taken out by hand, whatever its project's rule says.
    Nowhere,
    In(String),
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ProjectMarks {
    #[serde(skip_serializing_if = "is_default")]
    pub pinned: bool,
    /// The id of the folder that its sessions go in.
    #[serde(skip_serializing_if = "is_default")]
    pub folder: Option<String>,
    /// Where to start a session once none is left to say.
    #[serde(skip_serializing_if = "is_default")]
    pub dir: Option<PathBuf>,
}

/// A session that `burgee new` has started and will file, once its agent has given it an id.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Expected {
    pub agent: String,
    pub dir: PathBuf,
    pub folder: String,
    pub at: Millis,
    /// The sessions that were there before, by `agent/id`.
    pub others: Vec<String>,
}

impl Arrangement {
    /// Edits under the lock, and has the watcher show the result.
    pub fn change<T>(home: &Home, edit: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let outcome = Self::update(home, |arrangement| {
            let outcome = edit(arrangement)?;
            arrangement.sessions.retain(|_, marks| !is_default(marks));
            arrangement.projects.retain(|_, marks| marks.pinned || marks.folder.is_some());
            Ok(outcome)
        })?;
        spool::poke_all(home);
        Ok(outcome)
    }

    pub fn marks(&mut self, key: &impl ToString) -> &mut Marks {
        self.sessions.entry(key.to_string()).or_default()
    }

    pub fn project_marks(&mut self, name: &str, dir: Option<&Path>) -> &mut ProjectMarks {
        let marks = self.projects.entry(name.into()).or_default();
        marks.dir = dir.map(Into::into).or(marks.dir.take());
        marks
    }

    /// The folder that a session is in: the one chosen for it, else its project's.
    pub fn folder_of(&self, marks: Option<&Marks>, project: Option<&str>) -> Option<&Folder> {
        let id = match marks.map_or(&Filing::ByRule, |marks| &marks.filing) {
            Filing::In(id) => id,
            Filing::Nowhere => return None,
            Filing::ByRule => self.projects.get(project?)?.folder.as_ref()?,
        };
        self.folders.iter().find(|folder| folder.id == *id)
    }

    pub fn file(&mut self, key: &impl ToString, filing: Filing) {
        let name = key.to_string();
        let is_left = |folder: &&mut Folder| !matches!(&filing, Filing::In(id) if *id == folder.id);
        self.folders.iter_mut().filter(is_left).for_each(|folder| folder.order.retain(|kept| *kept != name));
        self.marks(key).filing = filing;
    }
}

/// A name as the user typed it, made fit to show. One that is too long is refused rather than cut.
pub fn checked_name(typed: &str) -> Result<String> {
    let name = text::sanitize(typed, text::DETAIL);
    let fits = typed.len() <= text::MAX_INPUT_BYTES && name == text::sanitize(typed, text::NAME);
    ensure!(fits, "that name is too long; use at most {} characters", text::NAME);
    name.context("the name is empty; type one")
}

/// Stands for a project's name in a menu action, which may carry no text of the user's.
pub fn project_id(name: &str) -> String {
    format!("project-{}", hex::encode(&Sha256::digest(name)[..6]))
}
