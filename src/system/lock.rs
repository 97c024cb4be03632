//! Advisory locks between processes. The system releases one when its holder dies.

use std::cell::Cell;
use std::fs::{File, OpenOptions};
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use fs4::{FileExt, TryLockError};

use super::open_private;

thread_local! {
    static PATIENCE: Cell<Duration> = const { Cell::new(Duration::from_secs(5)) };
}

/// Shortens how long [`Lock::acquire`] waits on this thread, which must not be held up.
pub fn limit_patience(patience: Duration) {
    PATIENCE.set(patience);
}

/// Held until dropped.
pub struct Lock(File);

impl Lock {
    /// `None` if somebody else still holds it after `patience`.
    pub fn within(path: &Path, patience: Duration) -> Result<Option<Self>> {
        let failed = || format!("cannot lock {}", path.display());
        let file = open_private(path, OpenOptions::new().read(true).write(true).create(true).truncate(false))
            .with_context(failed)?;
        let deadline = Instant::now() + patience;
        loop {
            match FileExt::try_lock(&file) {
                Ok(()) => return Ok(Some(Self(file))),
                Err(TryLockError::Error(error)) => return Err(error).with_context(failed),
                Err(TryLockError::WouldBlock) if Instant::now() >= deadline => return Ok(None),
                Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(2)),
            }
        }
    }

    pub fn acquire(path: &Path) -> Result<Self> {
        match Self::within(path, PATIENCE.get())? {
            Some(lock) => Ok(lock),
            None => bail!(
                "{} is held by another process, perhaps a suspended one; resume or end it",
                path.display()
            ),
        }
    }

    pub fn file(&self) -> &File {
        &self.0
    }
}

/// The lock's file, if some process holds the lock now.
pub fn held(path: &Path) -> Option<File> {
    File::open(path)
        .ok()
        .filter(|file| matches!(FileExt::try_lock_shared(file), Err(TryLockError::WouldBlock)))
}
