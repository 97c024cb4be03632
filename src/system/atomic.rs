//! Replaces a file by rename, so that a reader meets the old contents or the new, never a part.

use std::fs;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};

use super::create::{user_behind_root, with_parent};
use crate::session::Millis;
use crate::system::{clock, file};

pub const TEMPORARY_PREFIX: &str = ".burgee-";
const ABANDONED_AFTER: Millis = 60_000;

/// The new file is private (0600). Missing directories are created.
pub fn replace(path: &Path, contents: &[u8]) -> Result<()> {
    write(path, contents, false, None)
}

/// As [`replace`], and survives a power cut: for what cannot be rebuilt.
pub fn replace_durably(path: &Path, contents: &[u8]) -> Result<()> {
    write(path, contents, true, None)
}

fn write(path: &Path, contents: &[u8], durable: bool, mode: Option<fs::Permissions>) -> Result<()> {
    let attempt = || -> std::io::Result<()> {
        let dir = path.parent().unwrap_or(Path::new("."));
        let mut file =
            with_parent(path, || tempfile::Builder::new().prefix(TEMPORARY_PREFIX).tempfile_in(dir))?;
        if let Some((user, group)) = user_behind_root(path) {
            _ = std::os::unix::fs::fchown(file.as_file(), Some(user), Some(group));
        }
        file.as_file_mut().write_all(contents)?;
        if let Some(mode) = &mode {
            file.as_file().set_permissions(mode.clone())?;
        }
        if durable {
            file.as_file().sync_all()?;
        }
        file.persist(path)?;
        Ok(())
    };
    attempt().with_context(|| format!("cannot write {}", path.display()))
}

/// For an output that others read: written through any link, with the file's mode kept. If it cannot be
/// written, as on a full disk, it is removed, because the old contents would pass for current.
pub fn replace_or_remove(path: &Path, contents: &[u8]) -> Result<()> {
    let real = file::resolve(path);
    let mode = real.metadata().ok().filter(fs::Metadata::is_file).map(|old| old.permissions());
    let attempt = || write(&real, contents, false, mode.clone());
    attempt().or_else(|_| {
        // That may also free the room that is needed.
        _ = fs::remove_file(&real);
        attempt()
    })
}

/// Deletes the temporary files that killed writers have left in `dir`.
pub fn sweep(dir: &Path) {
    let is_old =
        |file: fs::Metadata| file.is_file() && clock::now() - file::modified(&file) > ABANDONED_AFTER;
    for path in file::list(dir) {
        let is_ours = file::name(&path).strip_prefix(TEMPORARY_PREFIX).is_some_and(|rest| rest.len() == 6);
        if is_ours && path.symlink_metadata().is_ok_and(is_old) {
            _ = fs::remove_file(path);
        }
    }
}
