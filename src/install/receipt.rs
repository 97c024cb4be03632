//! What install wrote, so that uninstall can find each file again and give back its exact bytes.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::system::Document;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Receipt {
    pub files: BTreeMap<PathBuf, Entry>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub part: String,
    /// The SHA-256 of what install last wrote.
    pub written: String,
    /// The name of the backup made at the first install; `None` if there was no file.
    pub original: Option<String>,
    /// What install last wrote is that original with burgee added, and nothing else.
    pub restorable: bool,
    /// Install made the file's folder.
    pub made_folder: bool,
    /// The highest folder that it made, where that is further up.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub made_from: Option<PathBuf>,
}

impl Document for Receipt {
    const FILE: &str = "install.json";
    const VERSION: u32 = 1;
    const PRECIOUS: bool = true;
}

impl Receipt {
    pub fn files_of(&self, part: &str) -> impl Iterator<Item = PathBuf> {
        self.files.iter().filter(move |(_, entry)| entry.part == part).map(|(path, _)| path.clone())
    }
}
