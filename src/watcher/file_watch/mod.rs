//! Watches a set of paths, which need not exist yet, and says which of them changed.

#[cfg(all(feature = "darwin-rules", not(target_os = "macos")))]
mod kqueue;

use std::collections::{BTreeMap, BTreeSet};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use notify::event::{CreateKind, ModifyKind};
use notify::{EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};

/// A replaced file has another inode or birth, and needs a new watch.
type Identity = (u64, Option<std::time::SystemTime>);

pub enum Change<'a> {
    /// The system has lost track.
    Unknown,
    /// `file` changed, which is `wanted` itself, an entry of it, or on the way to it.
    Path { wanted: &'a Path, file: &'a Path, is_write: bool, is_removal: bool },
}

pub struct FileWatch {
    watcher: Option<RecommendedWatcher>,
    shared: Arc<Shared>,
    watched: BTreeMap<PathBuf, Identity>,
}

struct Shared {
    /// Each with what is watched for it: itself, or the folder that it will appear under.
    wanted: Mutex<BTreeMap<PathBuf, Option<(PathBuf, Identity)>>>,
    /// Watches that ended with their file.
    removed: Mutex<BTreeSet<PathBuf>>,
    tell: Box<dyn Fn(Change) + Send + Sync>,
}

impl FileWatch {
    pub fn new(tell: impl Fn(Change) + Send + Sync + 'static) -> Self {
        let shared =
            Arc::new(Shared { wanted: Mutex::default(), removed: Mutex::default(), tell: Box::new(tell) });
        Self { watcher: None, shared, watched: BTreeMap::new() }
    }

    /// Watches exactly these paths. False if some could not be.
    pub fn watch(&mut self, paths: &BTreeSet<PathBuf>) -> bool {
        if self.watcher.is_none() {
            let shared = Arc::clone(&self.shared);
            let config = notify::Config::default().with_event_kinds(EventKindMask::CORE);
            self.watcher = RecommendedWatcher::new(move |event| shared.hear(event), config).ok();
        }
        let Some(watcher) = &mut self.watcher else { return false };
        let wanted: BTreeMap<_, _> =
            paths.iter().map(|path| (path.clone(), nearest_existing(path))).collect();
        let targets: BTreeMap<_, _> = wanted.values().flatten().cloned().collect();
        *self.shared.wanted.lock().unwrap() = wanted;
        let removed = std::mem::take(&mut *self.shared.removed.lock().unwrap());
        let outdated = |path: &PathBuf, identity: &mut Identity| {
            targets.get(path) != Some(identity) || removed.contains(path)
        };
        let stale: Vec<_> = self.watched.extract_if(.., outdated).collect();
        stale.iter().for_each(|(path, _)| _ = watcher.unwatch(path));

        let mut complete = true;
        for (path, identity) in targets {
            if self.watched.contains_key(&path) {
                continue;
            }
            if watcher.watch(&path, RecursiveMode::NonRecursive).is_err() {
                complete = false;
                continue;
            }
            // It may have changed between being read and being watched.
            self.shared.report(&path, EventKind::Create(CreateKind::Any));
            self.watched.insert(path, identity);
        }
        complete
    }
}

impl Shared {
    fn hear(&self, event: notify::Result<notify::Event>) {
        match event {
            Ok(event) if !event.need_rescan() => {
                let changes = event.paths.into_iter().map(|path| (path, event.kind));
                #[cfg(all(feature = "darwin-rules", not(target_os = "macos")))]
                let changes = changes.flat_map(|(path, kind)| {
                    let wanted = self.wanted.lock().unwrap();
                    kqueue::imitate(
                        |path| wanted.values().flatten().any(|(watched, _)| watched == path),
                        path,
                        kind,
                    )
                });
                changes.for_each(|(path, kind)| self.report(&path, kind))
            }
            _ => (self.tell)(Change::Unknown),
        }
    }

    fn report(&self, file: &Path, kind: EventKind) {
        let is_removal = matches!(kind, EventKind::Remove(_));
        let is_write = matches!(kind, EventKind::Modify(ModifyKind::Data(_)));
        let all = self.wanted.lock().unwrap();
        let mut below =
            all.range(file.to_owned()..).take_while(|(wanted, _)| wanted.starts_with(file)).peekable();
        if is_removal && below.peek().is_some() {
            self.removed.lock().unwrap().insert(file.into());
        }
        // kqueue names only the folder when an entry comes or goes, and in the home that is seldom one of ours.
        let is_vague = is_write || kind == EventKind::Modify(ModifyKind::Any);
        let below = below.filter(|(wanted, watched)| {
            !is_vague || *wanted == file || nearest_existing(wanted) != **watched
        });
        for (wanted, _) in below.chain(file.parent().and_then(|dir| all.get_key_value(dir))) {
            (self.tell)(Change::Path { wanted, file, is_write: is_write && wanted == file, is_removal });
        }
    }
}

/// A path that does not exist yet will appear under this. Opening a FIFO or a device could hang.
fn nearest_existing(path: &Path) -> Option<(PathBuf, Identity)> {
    let (found, file) = path.ancestors().find_map(|path| Some((path, path.metadata().ok()?)))?;
    (file.is_file() || file.is_dir()).then(|| (found.into(), (file.ino(), file.created().ok())))
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn a_missing_path_is_news_when_it_appears_and_not_when_its_neighbours_do() {
        let home = tempfile::tempdir().unwrap();
        let [missing, log] = ["agent/sessions", "log"].map(|name| home.path().join(name));
        std::fs::write(&log, "").unwrap();
        let (sender, told) = std::sync::mpsc::channel();
        let mut files = FileWatch::new(move |change| {
            if let Change::Path { wanted, .. } = change {
                _ = sender.send(wanted.to_owned());
            }
        });
        assert!(files.watch(&[missing.clone(), log.clone()].into()));
        told.try_iter().for_each(drop);
        let mut next = std::iter::from_fn(|| told.recv_timeout(Duration::from_secs(30)).ok());

        (0..20).for_each(|n| std::fs::write(home.path().join(format!("other-{n}")), "").unwrap());
        std::fs::write(&log, "a line").unwrap();
        assert_eq!(next.next(), Some(log));
        std::fs::create_dir(home.path().join("agent")).unwrap();
        assert!(next.any(|wanted| wanted == missing));
    }
}
