//! What the commands of `[[values]]` last printed. Only the watcher that ran them keeps them true.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::session::Process;
use crate::store::{Document, Home, watcher_lock};
use crate::system::process;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Values {
    pub watcher: Option<Process>,
    /// By the value's name, then by the directory that it ran in, which is empty unless it is run for each session.
    pub results: BTreeMap<String, BTreeMap<PathBuf, Result<String, String>>>,
}

impl Document for Values {
    const FILE: &str = "values.json";
    const VERSION: u32 = 1;
}

impl Values {
    /// None of them once their watcher has gone or is suspended.
    pub fn current(home: &Home) -> Self {
        let running = watcher_lock::current(home)
            .map(|holder| holder.process)
            .filter(|held| !process::is_stopped(*held));
        Self::load(home)
            .ok()
            .filter(|values| running.is_some() && values.watcher == running)
            .unwrap_or_default()
    }
}
