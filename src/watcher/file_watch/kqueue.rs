//! kqueue's events, imitated from inotify's for the `darwin-rules` feature.

use std::path::{Path, PathBuf};

use notify::EventKind;
use notify::event::{DataChange, ModifyKind};

use super::Shared;

/// Only a watched path is ever named. A folder's watch misses writes to its files, and takes an entry that comes
/// or goes for a write to the folder.
pub(super) fn imitate(shared: &Shared, path: PathBuf, kind: EventKind) -> Vec<(PathBuf, EventKind)> {
    let wanted = shared.wanted.lock().unwrap();
    let is_watched = |path: &&Path| wanted.values().flatten().any(|(watched, _)| watched == path);
    let changes_folder =
        matches!(kind, EventKind::Create(_) | EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_)));
    let folder = path.parent().filter(|_| changes_folder).filter(is_watched);
    let folder = folder.map(|folder| (folder.into(), EventKind::Modify(ModifyKind::Data(DataChange::Any))));
    let own = Some(path.as_path()).filter(is_watched).map(|path| (path.into(), kind));
    own.into_iter().chain(folder).collect()
}
