//! burgee's own copy of its programs, for when they were run from a folder that will not last.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::system::{Home, file};

/// The helpers first, so that burgee is never newer than they are.
pub const PROGRAMS: [&str; 3] = ["burgee-net", "burgee-tray", "burgee"];

/// Not on PATH, where it would hide the next version that a package manager brings.
pub fn folder(home: &Home) -> PathBuf {
    home.user.join(".local/share/burgee/bin")
}

/// In a folder that npm, npx, mise or asdf replaces at will, or in a release's archive, unpacked.
/// No link to such a program lasts either.
pub fn is_borrowed(program: &Path) -> bool {
    let is_archive =
        |name: &str| name.starts_with("burgee-") && (name.ends_with("-musl") || name.ends_with("-darwin"));
    program.ancestors().any(|dir| {
        ["node_modules", "mise/installs", "asdf/installs", ".asdf/installs"]
            .iter()
            .any(|end| dir.ends_with(end))
            || is_archive(file::name(dir))
    })
}

/// Whether the programs in `to` are those in `from`.
pub fn is_current(from: &Path, to: &Path) -> bool {
    PROGRAMS.iter().all(|name| fs::read(from.join(name)).ok() == fs::read(to.join(name)).ok())
}

/// Renames each into place, since a hook may be running the old one.
pub fn make(from: &Path, to: &Path) -> Result<()> {
    let copy = |name: &str| -> Result<()> {
        fs::create_dir_all(to)?;
        let mut new = tempfile::NamedTempFile::new_in(to)?;
        std::io::copy(&mut fs::File::open(from.join(name))?, &mut new)?;
        new.as_file().set_permissions(PermissionsExt::from_mode(0o755))?;
        new.as_file().sync_all()?;
        // Closed first: a file that is open for writing cannot be run.
        Ok(new.into_temp_path().persist(to.join(name))?)
    };
    let mut present = PROGRAMS.iter().filter(|name| from.join(name).exists());
    present.try_for_each(|name| copy(name).with_context(|| format!("cannot copy {name} to {}", to.display())))
}

pub fn remove(home: &Home) {
    let folder = folder(home);
    PROGRAMS.iter().for_each(|name| _ = fs::remove_file(folder.join(name)));
    folder.ancestors().take(2).for_each(|empty| _ = fs::remove_dir(empty));
}
