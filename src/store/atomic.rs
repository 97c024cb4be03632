//! Replaces a file by rename, so that a reader meets the old contents or the new, never a part.

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};

use super::home::with_parent;

pub const TEMPORARY_PREFIX: &str = ".burgee-";

/// The new file is private (0600). Missing folders are created.
pub fn replace(path: &Path, contents: &[u8]) -> Result<()> {
    write(path, contents, false)
}

/// As [`replace`], and survives a power cut: for what cannot be rebuilt.
pub fn replace_durably(path: &Path, contents: &[u8]) -> Result<()> {
    write(path, contents, true)
}

fn write(path: &Path, contents: &[u8], durable: bool) -> Result<()> {
    let attempt = || -> std::io::Result<()> {
        let folder = path.parent().unwrap_or(Path::new("."));
        let mut file =
            with_parent(path, || tempfile::Builder::new().prefix(TEMPORARY_PREFIX).tempfile_in(folder))?;
        file.as_file_mut().write_all(contents)?;
        if durable {
            file.as_file().sync_all()?;
        }
        file.persist(path)?;
        Ok(())
    };
    attempt().with_context(|| format!("cannot write {}", path.display()))
}
