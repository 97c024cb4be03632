//! Creates files and directories that only the home's user can read, even when root runs burgee in that home.

use std::fs::{DirBuilder, File, OpenOptions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, fchown, lchown};
use std::path::Path;

/// Creates a directory, and any above it, that only the user can enter.
pub fn create_private_dir(dir: &Path) -> io::Result<()> {
    match with_parent(dir, || DirBuilder::new().mode(0o700).create(dir)) {
        Ok(()) => give_to_user(dir),
        Err(_) if dir.is_dir() => {}
        Err(error) => return Err(error),
    }
    Ok(())
}

/// Runs `open`, creating the file's directory first only if that turns out to be needed.
pub(super) fn with_parent<T>(path: &Path, open: impl Fn() -> io::Result<T>) -> io::Result<T> {
    match (open(), path.parent()) {
        (Err(error), Some(parent)) if error.kind() == io::ErrorKind::NotFound => {
            create_private_dir(parent)?;
            open()
        }
        (result, _) => result,
    }
}

/// Opens a file with options that may create it, and its directory.
pub fn open_private(path: &Path, options: &mut OpenOptions) -> io::Result<File> {
    options.mode(0o600);
    let file = with_parent(path, || options.open(path))?;
    if let Some((user, group)) = user_behind_root(path) {
        // Only a new file: a link that the user planted must not get them one of root's.
        let is_new = |own: std::fs::Metadata| {
            own.len() == 0
                && own.nlink() == 1
                && path.symlink_metadata().is_ok_and(|it| it.ino() == own.ino())
        };
        if file.metadata().is_ok_and(is_new) {
            _ = fchown(&file, Some(user), Some(group));
        }
    }
    Ok(file)
}

/// For something just created. `sudo` can keep `HOME`, and what it leaves there would lock the user out.
pub fn give_to_user(path: &Path) {
    if let Some((user, group)) = user_behind_root(path) {
        _ = lchown(path, Some(user), Some(group));
    }
}

/// The owner and group of a path's directory, if this process is root and they are not.
pub fn user_behind_root(path: &Path) -> Option<(u32, u32)> {
    let dir = path.parent().filter(|_| rustix::process::geteuid().is_root())?.metadata().ok()?;
    (dir.uid() != 0).then(|| (dir.uid(), dir.gid()))
}
