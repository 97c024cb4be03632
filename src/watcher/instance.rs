//! Being the one watcher, and stopping it.

use std::fs::{self, File};
use std::os::unix::fs::{FileExt, MetadataExt};
use std::os::unix::net::UnixListener;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use rustix::process::{Signal, kill_process};

use crate::engine::client::{START_TAKES, starting_path};
use crate::system::lock::{self, Lock};
use crate::system::watcher_lock::{Build, Holder, holder, lock_path, socket_path};
use crate::system::{Home, clock, file, process};

/// Returns whether there was a watcher, once it is gone.
pub fn stop(home: &Home) -> Result<bool> {
    let began = Instant::now();
    let mut found = false;
    loop {
        let waited = began.elapsed();
        let Some(lock) = lock::held(&lock_path(home)) else {
            // One that is on its way up would otherwise appear just after we report it gone.
            let starting =
                starting_path(home).metadata().map(|marker| clock::now() - file::modified(&marker));
            if starting.is_ok_and(|age| (0..START_TAKES).contains(&age)) {
                std::thread::sleep(Duration::from_millis(10));
                continue;
            }
            return Ok(found);
        };
        if waited > Duration::from_secs(8) {
            bail!("the watcher will not stop; end the process that holds {}", lock_path(home).display());
        }
        found |= signal_holder(&lock, waited > Duration::from_secs(4));
        std::thread::sleep(Duration::from_millis(10));
    }
}

pub(super) fn signal_holder(lock: &File, forcibly: bool) -> bool {
    let alive = holder(lock).map(|holder| holder.process).filter(|held| process::is_alive(*held));
    let Some(pid) = alive.and_then(|held| process::pid(held.pid)) else { return false };
    let sent = kill_process(pid, if forcibly { Signal::KILL } else { Signal::TERM }).is_ok();
    // A suspended one would not act on it.
    _ = kill_process(pid, Signal::CONT);
    sent
}

/// The right to be the watcher.
pub struct Instance(Lock, Option<UnixListener>);

impl Instance {
    /// Takes over from an older watcher; `None` if one at least as new is running. A path too long for a socket leaves it without one.
    pub fn claim(home: &Home, detached: bool) -> Result<Option<Self>> {
        let path = lock_path(home);
        let older =
            lock::held(&path).filter(|lock| holder(lock).is_some_and(|held| held.build < Build::ours()));
        // A command that is checking for a watcher holds the lock for an instant.
        let patience = if older.is_some_and(|lock| signal_holder(&lock, false)) { 5000 } else { 100 };
        let lock = Lock::within(&path, Duration::from_millis(patience))?;
        let claimed = lock.map(|lock| {
            _ = fs::remove_file(socket_path(home));
            let listener = UnixListener::bind(socket_path(home)).ok();
            crate::system::give_to_user(&socket_path(home));
            let process = process::identify(std::process::id());
            let us = serde_json::to_vec(&Holder {
                process,
                build: Build::ours(),
                detached,
                listens: listener.is_some(),
            })?;
            // Written over the old text, which needs no new room on a full disk.
            let written =
                lock.file().write_all_at(&us, 0).and_then(|()| lock.file().set_len(us.len() as u64));
            written.with_context(|| format!("cannot write {}", path.display()))?;
            Ok(Self(lock, listener))
        });
        _ = fs::remove_file(starting_path(home));
        home.claim_if_new();
        claimed.transpose()
    }

    /// Its socket, the first time.
    pub fn take_listener(&mut self) -> Result<Option<tokio::net::UnixListener>> {
        let Some(listener) = self.1.take() else { return Ok(None) };
        listener.set_nonblocking(true)?;
        Ok(Some(tokio::net::UnixListener::from_std(listener)?))
    }

    /// False once the lock file has been deleted, which lets another watcher start.
    pub fn is_valid(&self) -> bool {
        self.0.file().metadata().is_ok_and(|lock| lock.nlink() > 0)
    }
}
