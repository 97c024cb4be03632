//! Reading files that other programs name: a FIFO, a device or a giant must not hang or swamp us.

use std::fs::{self, File, Metadata, OpenOptions};
use std::io::{self, Read};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::session::Millis;

const MAX_LINKS: usize = 40;

pub fn open_regular(path: &Path) -> io::Result<(File, Metadata)> {
    let file = OpenOptions::new().read(true).custom_flags(libc::O_NONBLOCK | libc::O_NOCTTY).open(path)?;
    let metadata = file.metadata()?;
    if metadata.is_file() { Ok((file, metadata)) } else { Err(io::Error::other("it is not a regular file")) }
}

/// A whole file of at most `max_bytes` bytes; `None` if there is none.
pub fn read(path: &Path, max_bytes: u64) -> Result<Option<Vec<u8>>> {
    let failed = || format!("cannot read {}", path.display());
    let (file, metadata) = match open_regular(path) {
        Err(error) if is_absence(&error) => return Ok(None),
        opened => opened.with_context(failed)?,
    };
    ensure!(metadata.len() <= max_bytes, "{} is over the limit of {} KiB", path.display(), max_bytes >> 10);
    let mut bytes = Vec::with_capacity(metadata.len() as usize + 1);
    file.take(max_bytes).read_to_end(&mut bytes).with_context(failed)?;
    Ok(Some(bytes))
}

/// As [`read`], for UTF-8 text that a person may have saved: a byte order mark is dropped.
pub fn read_text(path: &Path, max_bytes: u64) -> Result<Option<String>> {
    let Some(bytes) = read(path, max_bytes)? else { return Ok(None) };
    let text = str::from_utf8(&bytes)
        .with_context(|| format!("{} is not UTF-8; save it as UTF-8", path.display()))?;
    Ok(Some(text.trim_start_matches('\u{feff}').to_owned()))
}

/// As [`read_text`], for a file of the user's own: a link that leads nowhere is an error, not an absence.
pub fn read_users(path: &Path, max_bytes: u64) -> Result<Option<String>> {
    let text = read_text(path, max_bytes)?;
    if text.is_none() {
        refuse_dangling_link(path)?;
    }
    Ok(text)
}

pub fn refuse_dangling_link(path: &Path) -> Result<()> {
    match path.read_link() {
        Ok(target) => anyhow::bail!(
            "{} is a link to {}, which is gone; restore it or remove the link",
            path.display(),
            target.display()
        ),
        Err(_) => Ok(()),
    }
}

/// A directory's entries in name order; none if it cannot be listed.
pub fn list(dir: &Path) -> Vec<PathBuf> {
    try_list(dir).unwrap_or_default()
}

/// As [`list`], for callers that must not take a failure for an empty directory. A missing one is empty.
pub fn try_list(dir: &Path) -> Result<Vec<PathBuf>> {
    let listed = fs::read_dir(dir).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<_> = match listed {
        Err(error) if is_absence(&error) => return Ok(Vec::new()),
        listed => listed.with_context(|| format!("cannot list {}", dir.display()))?,
    };
    paths.sort_unstable_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
    Ok(paths)
}

pub fn is_absence(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}

/// A path's last part; empty if it has none or is not UTF-8.
pub fn name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

pub fn modified(metadata: &Metadata) -> Millis {
    metadata.mtime() * 1000 + metadata.mtime_nsec() / 1_000_000
}

/// Tells one version of a file, or one socket, from the next: its inode, size and time of change.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Stamp(u64, u64, i64);

impl Stamp {
    pub fn of(file: &Metadata) -> Self {
        Self(file.ino(), file.len(), file.mtime().wrapping_mul(1_000_000_000).wrapping_add(file.mtime_nsec()))
    }

    /// `None` if there is no such file.
    pub fn at(path: &Path) -> Option<Self> {
        path.metadata().ok().as_ref().map(Self::of)
    }
}

/// Where a path's links lead, even if there is no file there yet.
pub fn resolve(path: &Path) -> PathBuf {
    let follow = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    let last =
        std::iter::successors(Some(path.to_owned()), follow).take(MAX_LINKS).last().unwrap_or_default();
    let folder = last.parent().and_then(|folder| folder.canonicalize().ok());
    folder.zip(last.file_name()).map_or_else(|| last.clone(), |(folder, name)| folder.join(name))
}
