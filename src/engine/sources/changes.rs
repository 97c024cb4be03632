use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// What may have changed since the last refresh, besides the spool, which is always read.
#[derive(Clone, Default)]
pub struct Changes {
    pub everything: bool,
    pub paths: BTreeSet<PathBuf>,
}

impl Changes {
    pub fn everything() -> Self {
        Self { everything: true, paths: BTreeSet::new() }
    }

    pub fn touches(&self, path: &Path) -> bool {
        self.everything || self.paths.contains(path)
    }

    pub fn touches_any(&self, paths: &BTreeSet<PathBuf>) -> bool {
        self.everything || !self.paths.is_disjoint(paths)
    }
}
