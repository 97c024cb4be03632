//! Templates that failed while running. Each stays set aside until a template, theme or the config is saved again,
//! so that one which takes long to fail costs that time once.

use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::fault::Fault;
use crate::config::last_good::LastGood;
use crate::config::outputs::Host;
use crate::system::file::Stamp;
use crate::system::{Document, Home, digest, file};

const MAX_STYLE_FILES: usize = 256;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Refusals {
    /// The style that these apply to.
    style: u64,
    pub all: Vec<Refusal>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Refusal {
    pub output: String,
    pub host: Host,
    pub culprit: PathBuf,
    pub fault: Fault,
}

impl Document for Refusals {
    const FILE: &str = "refused.json";
    const VERSION: u32 = 1;
}

impl Refusals {
    pub fn current(home: &Home) -> Self {
        let style = digest(&(style_stamp(&style_files(home)), env!("CARGO_PKG_VERSION")));
        Self::load(home)
            .ok()
            .filter(|stored| stored.style == style)
            .unwrap_or(Self { style, all: Vec::new() })
    }
}

/// The config, and everything in the directories of templates and themes.
pub fn style_files(home: &Home) -> Vec<PathBuf> {
    let mut paths =
        vec![home.config_file(), LastGood::path(home), home.templates(), home.config.join("themes")];
    let mut next = 2;
    while let Some(path) = paths.get(next).filter(|_| paths.len() < MAX_STYLE_FILES) {
        paths.extend(file::list(path).into_iter().filter(|path| !file::name(path).starts_with('.')));
        next += 1;
    }
    paths
}

/// Differs once any of them has been saved, added or removed.
pub fn style_stamp(paths: &[PathBuf]) -> u64 {
    let stamp = |path: &PathBuf| match path.metadata() {
        Ok(file) => file.is_file().then(|| (Stamp::of(&file), file.mode())),
        Err(_) => path.is_symlink().then(Default::default),
    };
    digest(&paths.iter().filter_map(|path| Some((path, stamp(path)?))).collect::<Vec<_>>())
}
