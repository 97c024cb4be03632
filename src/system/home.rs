use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::owner;

/// burgee's places. XDG variables are ignored on purpose: SwiftBar, editors and the widget never see
/// the shell's, so the state would split.
#[derive(Clone, Debug, PartialEq)]
pub struct Home {
    /// The user's home folder.
    pub user: PathBuf,
    pub config: PathBuf,
    pub state: PathBuf,
    /// `None` if there was no state directory to have a share of.
    runtime: Option<PathBuf>,
}

impl Home {
    pub fn from_env() -> Result<Self> {
        let home = Self::read_only()?;
        Ok(Self { runtime: home.runtime.clone().or_else(|| owner::runtime(&home.state)), ..home })
    }

    /// Does not claim a state directory that has no owner yet, since that writes.
    pub fn read_only() -> Result<Self> {
        let user = std::env::home_dir().context("cannot find your home folder; set HOME")?;
        let home = match std::env::var_os("BURGEE_HOME").filter(|dir| !dir.is_empty()) {
            Some(dir) => {
                let dir = std::path::absolute(dir).context("cannot resolve BURGEE_HOME")?;
                Self { user, config: dir.clone(), state: dir, runtime: None }
            }
            None => Self::under(user),
        };
        Ok(Self { runtime: owner::claimed(&home.state), ..home })
    }

    pub fn under(user: PathBuf) -> Self {
        Self {
            config: user.join(".config/burgee"),
            state: user.join(".local/state/burgee"),
            user,
            runtime: None,
        }
    }

    /// The value of `BURGEE_HOME` that another process needs to find these places, if any.
    pub fn override_dir(&self) -> Option<&Path> {
        (self.config == self.state).then_some(&self.state)
    }

    /// Holds what is true only of this machine's processes: the board, the spool and the watcher's files.
    pub fn runtime(&self) -> &Path {
        self.runtime.as_ref().unwrap_or(&self.state)
    }

    /// For whatever may have just made the state directory, so that no container takes it for nobody's.
    pub fn claim_if_new(&self) {
        if self.runtime.is_none() {
            owner::runtime(&self.state);
        }
    }

    /// The state directory is another machine's, or another container's.
    pub fn is_guest(&self) -> bool {
        self.runtime() != self.state
    }

    /// This home as each other machine or container that uses it has it.
    pub fn others(&self) -> impl Iterator<Item = Self> {
        let all = owner::guests(&self.state).into_iter().chain([self.state.clone()]);
        all.filter(|dir| dir != self.runtime()).map(|dir| Self { runtime: Some(dir), ..self.clone() })
    }

    pub fn config_file(&self) -> PathBuf {
        self.config.join("config.toml")
    }

    pub fn templates(&self) -> PathBuf {
        self.config.join("templates")
    }

    pub fn feed(&self) -> PathBuf {
        self.widget_file("feed.json")
    }

    pub fn widget_file(&self, name: &str) -> PathBuf {
        self.runtime().join("widget").join(name)
    }

    /// Holds the path of burgee that `install` chose.
    pub fn bin_path(&self) -> PathBuf {
        self.state.join("bin-path")
    }

    /// Resolves a leading `~` in a path that the user typed.
    pub fn expand(&self, path: &Path) -> PathBuf {
        path.strip_prefix("~").map_or_else(|_| path.into(), |rest| self.user.join(rest))
    }
}
