//! Starting and stopping the watcher.

use std::fs::{self, File};
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use rustix::process::{Signal, kill_process};

use super::{Home, Millis, clock};
use crate::agents;
use crate::store::lock::{self, Lock};
use crate::store::watcher_lock::{Build, Holder, holder, lock_path};
use crate::store::{create_private_dir, log};
use crate::system::{file, process};

/// A watcher that has not come up by now failed to, and another may be started.
const START_TAKES: Millis = 3000;

/// All that a started watcher inherits: a hook's environment holds API keys.
const INHERITED: [&str; 24] = [
    "HOME",
    "USER",
    "LOGNAME",
    "PATH",
    "LANG",
    "TZ",
    "TMPDIR",
    "BURGEE_HOME",
    "BURGEE_USAGE_URL",
    "DISPLAY",
    "WAYLAND_DISPLAY",
    "XAUTHORITY",
    "XDG_RUNTIME_DIR",
    "DBUS_SESSION_BUS_ADDRESS",
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
    "HTTPS_PROXY",
    "https_proxy",
    "HTTP_PROXY",
    "http_proxy",
    "ALL_PROXY",
    "all_proxy",
    "NO_PROXY",
    "no_proxy",
];

fn starting_path(home: &Home) -> PathBuf {
    home.state.join("watcher.starting")
}

/// Starts a watcher, without waiting for it, unless one as new as this binary is running.
pub fn ensure_running(home: &Home) {
    if std::env::var_os("BURGEE_AUTOSTART").is_some_and(|value| value == "0") {
        return;
    }
    let outdated = |lock: File| holder(&lock).is_some_and(|holder| holder.build < Build::ours());
    if lock::held(&lock_path(home)).is_none_or(outdated)
        && claim_start(home)
        && let Err(error) = start()
    {
        log::note(home, error.context("cannot start the watcher"));
    }
}

/// Of many hooks that find no watcher at the same moment, one starts it.
fn claim_start(home: &Home) -> bool {
    let marker = starting_path(home);
    if marker.metadata().is_ok_and(|marker| (clock::now() - file::modified(&marker)).abs() > START_TAKES) {
        _ = fs::remove_file(&marker);
    }
    create_private_dir(&home.state).and_then(|()| File::create_new(&marker)).is_ok()
}

fn start() -> Result<()> {
    let names = INHERITED.iter().chain(agents::ALL.iter().flat_map(|agent| agent.variables_read()));
    let inherited = names.filter_map(|name| Some((name, std::env::var_os(name)?)));
    let mut watcher = Command::new(std::env::current_exe()?);
    watcher.args(["watch", "--detach"]).env_clear().envs(inherited);
    watcher.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
    Ok(())
}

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

fn signal_holder(lock: &File, forcibly: bool) -> bool {
    let alive = holder(lock).map(|holder| holder.process).filter(|held| process::is_alive(*held));
    let signal = if forcibly { Signal::KILL } else { Signal::TERM };
    alive.and_then(|held| process::pid(held.pid)).is_some_and(|pid| kill_process(pid, signal).is_ok())
}

/// The right to be the watcher.
pub(super) struct Instance(Lock);

impl Instance {
    /// Takes over from an older watcher; `None` if one at least as new is running.
    pub fn claim(home: &Home) -> Result<Option<Self>> {
        let path = lock_path(home);
        let older =
            lock::held(&path).filter(|lock| holder(lock).is_some_and(|held| held.build < Build::ours()));
        // A command that is checking for a watcher holds the lock for an instant.
        let patience = if older.is_some_and(|lock| signal_holder(&lock, false)) { 5000 } else { 100 };
        let lock = Lock::within(&path, Duration::from_millis(patience))?;
        if let Some(lock) = &lock {
            let us = serde_json::to_vec(&Holder {
                process: process::identify(std::process::id()),
                build: Build::ours(),
            })?;
            let written = lock.file().set_len(0).and_then(|()| lock.file().write_all_at(&us, 0));
            written.with_context(|| format!("cannot write {}", path.display()))?;
        }
        _ = fs::remove_file(starting_path(home));
        Ok(lock.map(Self))
    }

    /// False once the lock file has been deleted, which lets another watcher start.
    pub fn is_valid(&self) -> bool {
        self.0.file().metadata().is_ok_and(|lock| lock.nlink() > 0)
    }
}
