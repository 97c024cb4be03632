//! `burgee-tray`, the program that shows the menu over D-Bus, and the lock that keeps to one tray.

pub mod protocol;

use std::os::unix::fs::FileExt;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result};
use protocol::Event;
use rustix::process::{Signal, kill_process};

use super::program;
use crate::system::lock::{self, Lock};
use crate::system::{Home, process};

pub const HELPER: &str = "burgee-tray";
/// Set for the commands that its clicks run.
pub const CLICK_VARIABLE: &str = "BURGEE_TRAY";
const PATIENCE: Duration = Duration::from_secs(5);

pub fn ran_us() -> bool {
    std::env::var_os(CLICK_VARIABLE).is_some()
}

/// Why the menu cannot be seen, if that is what the event says.
pub fn complaint(event: &Event) -> Option<String> {
    match event {
        Event::NoTray => Some(
            "this desktop shows no tray. On GNOME, install the AppIndicator extension \
             (gnome-shell-extension-appindicator); in Xfce, add the Status Tray plugin to the panel; in Waybar, \
             the tray module; under i3bar or polybar, run snixembed"
                .into(),
        ),
        Event::NoBus(cause) => Some(format!("cannot reach the desktop's D-Bus ({cause}); run this on a desktop")),
        Event::Opened | Event::Clicked(_) => None,
    }
}

/// Why this desktop could not show the menu, if it could not.
pub fn probe() -> Option<String> {
    let printed =
        program::beside(HELPER).and_then(|path| program::run(&mut Command::new(path), &[], PATIENCE));
    match printed {
        Ok(output) => complaint(&serde_json::from_slice(&output.stdout).ok()?),
        Err(error) => Some(format!("{error:#}")),
    }
}

fn lock_path(home: &Home) -> PathBuf {
    home.runtime().join("tray.lock")
}

/// Takes over from a tray that is running, which may be an older release's or an earlier login's.
pub fn claim(home: &Home) -> Result<Lock> {
    stop(home);
    let lock = Lock::within(&lock_path(home), PATIENCE)?.context("another burgee tray will not end")?;
    lock.file().set_len(0)?;
    lock.file().write_all_at(&serde_json::to_vec(&process::identify(std::process::id()))?, 0)?;
    Ok(lock)
}

/// Ends the tray that is running, and waits for that.
pub fn stop(home: &Home) {
    let holder = lock::held(&lock_path(home)).and_then(|file| serde_json::from_reader(file).ok());
    if let Some(pid) = holder.filter(|holder| process::is_alive(*holder)).and_then(|it| process::pid(it.pid))
    {
        _ = kill_process(pid, Signal::TERM);
        _ = Lock::within(&lock_path(home), PATIENCE);
    }
}
