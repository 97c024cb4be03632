//! kqueue's events, imitated from inotify's for the `darwin-rules` feature.

use std::path::{Path, PathBuf};

use notify::EventKind;
use notify::event::{DataChange, ModifyKind};

/// Only a watched path is ever named. A folder's watch misses writes to its files, and takes an entry that comes
/// or goes for a write to the folder.
pub(super) fn imitate(
    is_watched: impl Fn(&Path) -> bool,
    path: PathBuf,
    kind: EventKind,
) -> Vec<(PathBuf, EventKind)> {
    let is_watched = |path: &&Path| is_watched(path);
    let changes_folder =
        matches!(kind, EventKind::Create(_) | EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_)));
    let folder = path.parent().filter(|_| changes_folder).filter(is_watched);
    let folder = folder.map(|folder| (folder.into(), EventKind::Modify(ModifyKind::Data(DataChange::Any))));
    let own = Some(path.as_path()).filter(is_watched).map(|path| (path.into(), kind));
    own.into_iter().chain(folder).collect()
}
