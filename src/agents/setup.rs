//! How an agent is told to run burgee, as data for `install` and `doctor`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::{Map, Value};

use crate::system::Home;

/// Only a guard against a hang: a hook takes milliseconds.
pub const TIMEOUT_SECONDS: u32 = 10;

pub type Object = Map<String, Value>;
pub type Version = [u32; 3];

/// A JSON file with a `hooks` table: event, then groups, then handlers.
pub struct Setup {
    /// In each of its config directories.
    pub file: &'static str,
    pub dialect: Dialect,
    /// Each event, and the first version of the agent that knows it.
    pub events: &'static [(&'static str, Version)],
    /// What an event's handler has besides the command.
    pub handler_keys: fn(event: &str) -> Value,
    /// The program to ask for its version. Needed only where an unknown event does harm.
    pub program: fn(&Home) -> Option<PathBuf>,
    /// Assumed when that gives no answer.
    pub assumed_version: Version,
    /// Whether a plugin of burgee's supplies the hooks instead.
    pub has_plugin: fn(&Object) -> bool,
    /// The file also takes `burgee statusline`.
    pub status_line: bool,
    /// Open sessions notice a change to the file.
    pub reloads: bool,
    /// The agent asks the user about each new or changed hook, so a command that works is left as it is.
    pub asks_for_trust: bool,
    /// A project's own settings, JSON or TOML, from its folder. The first that sets a key wins.
    pub project_files: &'static [&'static str],
    /// Whether such a file turns the hooks off; `None` if it does not say.
    pub turns_hooks_off: fn(&Value) -> Option<bool>,
    /// What is left for the user to do once the file is written.
    pub next_step: Option<&'static str>,
    /// Whatever else could keep the hooks from running.
    pub check: fn(&Installed) -> Result<Vec<Check>>,
}

pub const ANY_VERSION: Version = [0; 3];

/// The first three-part number in what a program prints.
pub fn version_in(printed: &str) -> Option<Version> {
    printed.split(|c: char| !c.is_ascii_digit() && c != '.').find_map(|word| {
        word.split('.').map(|number| number.parse().ok()).collect::<Option<Vec<_>>>()?.try_into().ok()
    })
}

impl Setup {
    pub const USUAL: Self = Self {
        file: "settings.json",
        dialect: Dialect::Strict,
        events: &[],
        handler_keys: |_| serde_json::json!({"timeout": TIMEOUT_SECONDS}),
        program: |_| None,
        assumed_version: ANY_VERSION,
        has_plugin: |_| false,
        status_line: false,
        reloads: false,
        asks_for_trust: false,
        project_files: &[],
        turns_hooks_off: |_| None,
        next_step: None,
        check: |_| Ok(Vec::new()),
    };
}

/// What the program that reads the file accepts.
#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    Strict,
    WithComments,
    /// And comments.
    WithTrailingCommas,
}

/// A file that burgee is in.
pub struct Installed<'a> {
    pub path: &'a Path,
    pub settings: &'a Object,
    pub hooks: &'a [InstalledHook<'a>],
}

/// One of burgee's handlers, and where it stands.
pub struct InstalledHook<'a> {
    pub event: &'a str,
    pub group: &'a Value,
    /// The group's index, and the handler's within it.
    pub place: (usize, usize),
    pub handler: &'a Value,
}

pub enum Check {
    Ok(&'static str),
    /// What is wrong, and the fix.
    Fault(String, &'static str),
}
