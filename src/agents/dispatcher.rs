//! A program that hands out work to headless agents, and is acted on through its own commands.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::Value;

use crate::config::Config;
use crate::session::limits::Quota;
use crate::system::Home;

pub trait Dispatcher: Sync {
    /// Its own directory. `notes` are those of its last poll.
    fn dir(&self, home: &Home, config: &Config, notes: &Value) -> PathBuf;

    /// The variables that its commands need.
    fn variables(&self, home: &Home, config: &Config) -> Vec<(String, String)>;

    /// The arguments that have it do something to one bead.
    fn arguments(&self, order: Order, project_id: &str, phase_id: &str) -> Vec<String>;

    fn shows_quota(&self, config: &Config) -> bool;

    /// Runs its program, which can take a minute.
    fn quotas(&self, home: &Home, dir: &Path) -> Result<Vec<Quota>>;
}

#[derive(Clone, Copy)]
pub enum Order<'a> {
    Tail,
    Nudge(&'a str),
    Stop,
}
