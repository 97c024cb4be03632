//! Finds a conversation that is on no list, by the name of its transcript.

use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{accounts, fields};
use crate::config::Config;
use crate::session::{Board, Facts, Key};
use crate::system::{Home, file};

const UUID_LENGTH: usize = 36;
/// A shorter start of an id is more likely a mistyped name.
const MIN_TYPED: usize = 8;
const MAX_HEAD_BYTES: u64 = 4 << 20;

/// Every conversation whose id starts with `typed`, in any account.
pub fn find(home: &Home, config: &Config, board: &Board, typed: &str) -> Vec<(Key, Facts)> {
    let typed = typed.trim().to_lowercase();
    let mut found = Vec::new();
    for account in accounts::all(home, config, board).into_iter().filter(|_| typed.len() >= MIN_TYPED) {
        let Some(archive) = super::named(&account.agent).and_then(|agent| agent.program()?.archive.as_ref())
        else {
            continue;
        };
        let below = |dirs: Vec<PathBuf>, _| dirs.iter().flat_map(|dir| file::list(dir)).collect();
        for path in (0..=archive.depth).fold(vec![account.dir.join(archive.dir)], below) {
            let key = id_in(&path)
                .filter(|id| id.starts_with(&typed))
                .and_then(|id| Key::parse(&account.agent, id));
            let Some(key) = key.filter(|key| found.iter().all(|(known, _)| known != key)) else { continue };
            let facts = Facts {
                launch_dir: first_directory(&path, archive.cwd),
                config_dir: Some(account.dir.clone()),
                config_dir_spelled: account.variable.clone(),
                ..Facts::default()
            };
            found.push((key, facts));
        }
    }
    found
}

fn id_in(path: &Path) -> Option<&str> {
    let stem = file::name(path).strip_suffix(".jsonl")?;
    match stem.len().checked_sub(UUID_LENGTH) {
        Some(start) => stem.get(start..),
        None => path.parent().map(file::name).filter(|name| name.len() == UUID_LENGTH),
    }
}

fn first_directory(path: &Path, pointer: &str) -> Option<PathBuf> {
    let lines = BufReader::new(file::open_regular(path).ok()?.0.take(MAX_HEAD_BYTES)).split(b'\n');
    let mut parsed =
        lines.map_while(Result::ok).filter_map(|line| serde_json::from_slice::<Value>(&line).ok());
    parsed.find_map(|line| fields::absolute_path(line.pointer(pointer)?))
}
