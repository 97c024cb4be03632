//! Files of JSON lines, each with its format's version.

use std::fs::OpenOptions;
use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::FileExt;
use std::path::Path;

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::system::{atomic, file, open_private};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    version: u32,
    #[serde(flatten)]
    item: T,
}

fn encode(items: impl IntoIterator<Item = impl Serialize>) -> Result<Vec<u8>> {
    let mut lines = Vec::new();
    for item in items {
        serde_json::to_writer(&mut lines, &Versioned { version: VERSION, item })?;
        lines.push(b'\n');
    }
    Ok(lines)
}

pub(super) fn append(path: &Path, items: impl IntoIterator<Item = impl Serialize>) -> Result<()> {
    let write = || -> Result<()> {
        let mut file = open_private(path, OpenOptions::new().read(true).append(true).create(true))?;
        // A line that a crash cut short must not swallow the next.
        let mut last = [b'\n'];
        if let Some(end) = file.metadata()?.len().checked_sub(1) {
            file.read_exact_at(&mut last, end)?;
        }
        let start: &[u8] = if last == [b'\n'] { b"" } else { b"\n" };
        Ok(file.write_all(&[start, &encode(items)?].concat())?)
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

pub(super) fn replace(path: &Path, items: impl IntoIterator<Item = impl Serialize>) -> Result<()> {
    atomic::replace(path, &encode(items)?)
}

/// Leaves out a line that is torn, or from a newer burgee.
pub(super) fn read<T: DeserializeOwned>(path: &Path) -> Result<Vec<T>> {
    let (file, _) = file::open_regular(path).with_context(|| format!("cannot read {}", path.display()))?;
    let lines = BufReader::new(file).split(b'\n').map_while(Result::ok);
    let parsed = lines.filter_map(|line| serde_json::from_slice::<Versioned<T>>(&line).ok());
    Ok(parsed.filter(|line| line.version <= VERSION).map(|line| line.item).collect())
}
