//! Reading, backing up and replacing a file that belongs to the user.

use std::fs::{self, Permissions};
use std::io::Write;
use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use sha2::{Digest, Sha256};

use crate::system::{Home, atomic, file};

const MAX_BYTES: u64 = 4 << 20;
const BOM: &str = "\u{feff}";

/// The text with its byte order mark, if it has one.
pub(super) fn read(path: &Path) -> Result<Option<String>> {
    file::read(path, MAX_BYTES)?.map(String::from_utf8).transpose().context("it is not UTF-8")
}

pub(super) fn split_bom(text: &str) -> (&str, &str) {
    text.strip_prefix(BOM).map_or(("", text), |rest| (BOM, rest))
}

pub(super) fn digest(text: &str) -> String {
    hex::encode(Sha256::digest(text))
}

pub(super) fn backups(home: &Home) -> PathBuf {
    home.state.join("backups")
}

/// Named like `claude-settings.json.20260301-080000-1a2b3c4d`.
pub(super) fn back_up(home: &Home, path: &Path, text: &str) -> Result<PathBuf> {
    let folder = path.parent().filter(|folder| *folder != home.user).map_or("home", file::name);
    let [folder, name] = [folder, file::name(path)].map(|name| name.trim_start_matches('.'));
    let time = jiff::Timestamp::now().strftime("%Y%m%d-%H%M%S").to_string();
    let unique = digest(&format!("{}{text}", path.display()));
    let backup = backups(home).join(format!("{folder}-{name}.{time}-{}", &unique[..8]));
    atomic::replace_durably(&backup, text.as_bytes())?;
    Ok(backup)
}

pub(super) fn require_writable(path: &Path) -> Result<()> {
    let is_read_only = fs::metadata(path).is_ok_and(|file| file.permissions().readonly());
    ensure!(!is_read_only, "{} is read-only", file::resolve(path).display());
    Ok(())
}

/// Renames over the file that any links lead to, so that they, its mode and its owner survive.
/// `None` stands for no file.
pub(super) fn write(
    path: &Path,
    before: Option<&str>,
    after: Option<&str>,
    new_mode: Option<u32>,
) -> Result<()> {
    let real = file::resolve(path);
    let require_unchanged = || {
        ensure!(read(&real)?.as_deref() == before, "another program changed it meanwhile");
        Ok(())
    };
    let Some(text) = after else {
        return require_unchanged().and_then(|()| fs::remove_file(&real).context("cannot delete it"));
    };
    let folder = real.parent().context("it has no folder")?;
    let failed = || format!("cannot write in {}", folder.display());
    fs::create_dir_all(folder).with_context(failed)?;
    let mut new =
        tempfile::Builder::new().prefix(atomic::TEMPORARY_PREFIX).tempfile_in(folder).with_context(failed)?;
    let old = fs::metadata(&real).ok();
    if let Some(old) = &old {
        _ = fchown(&new, Some(old.uid()), Some(old.gid()));
    }
    let mode = old.map(|old| old.mode()).or(new_mode).unwrap_or(0o600);
    new.write_all(text.as_bytes())
        .and_then(|()| new.as_file().set_permissions(Permissions::from_mode(mode)))
        .and_then(|()| new.as_file().sync_all())
        .with_context(failed)?;
    require_unchanged()?;
    new.persist(&real).map(drop).with_context(failed)
}
