//! Starting a watcher, or a rescue, with nothing of the starter's but a few variables.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::Result;
use rustix::process::{Signal, kill_process};
use serde::{Deserialize, Serialize};

use crate::agents;
use crate::config::Config;
use crate::remote::ssh_agent;
use crate::session::Millis;
use crate::system::watcher_lock::{self, Build, may_start};
use crate::system::{Document, Home, clock, create_private_dir, file, lock, log, process, user_behind_root};
use crate::tools::shell;

/// A watcher that has not come up by now failed to, and another may be started.
pub const START_TAKES: Millis = 3000;

/// All that a started watcher inherits, with [`DESKTOP`]: a hook's environment holds API keys.
const INHERITED: &[&str] = &[
    "HOME",
    "USER",
    "LOGNAME",
    "PATH",
    "LANG",
    "TZ",
    "TMPDIR",
    "BURGEE_HOME",
    "BURGEE_USAGE_URL",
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
/// Inherited only with `[[machines]]`: they say where the ssh agent and the containers are.
const FOR_MACHINES: [&str; 5] =
    [ssh_agent::VARIABLE, "DOCKER_HOST", "DOCKER_CONTEXT", "CONTAINER_HOST", "KUBECONFIG"];
const DESKTOP: [&str; 5] =
    ["DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "XDG_RUNTIME_DIR", "DBUS_SESSION_BUS_ADDRESS"];

/// The desktop's variables as last seen: a watcher started from cron or ssh has none of its own.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Desktop(BTreeMap<String, String>);

impl Document for Desktop {
    const FILE: &str = "desktop.json";
    const VERSION: u32 = 1;
}

impl Desktop {
    fn own() -> Self {
        Self(DESKTOP.iter().filter_map(|name| Some((name.to_string(), std::env::var(name).ok()?))).collect())
    }

    fn has_display(&self) -> bool {
        self.0.contains_key("DISPLAY") || self.0.contains_key("WAYLAND_DISPLAY")
    }
}

pub fn remember_desktop(home: &Home) -> Result<()> {
    let own = Desktop::own();
    if own.has_display() { own.save(home) } else { Ok(()) }
}

pub fn starting_path(home: &Home) -> PathBuf {
    home.runtime().join("watcher.starting")
}

/// Held by the one rescue that is under way.
pub fn rescue_lock(home: &Home) -> PathBuf {
    home.runtime().join("rescue.lock")
}

/// Starts a watcher, without waiting for it, unless one as new as this binary is running.
pub fn ensure_running(home: &Home) {
    let lock = lock::held(&watcher_lock::lock_path(home));
    match lock.as_ref().map(watcher_lock::holder) {
        Some(Some(holder)) if process::is_stopped(holder.process) => return start_rescue(home),
        Some(Some(holder)) if may_start() && holder.build < Build::ours() => {
            // At once, so that it does not take in records that it may not understand.
            if let Some(pid) = process::pid(holder.process.pid).filter(|_| process::is_alive(holder.process))
            {
                _ = kill_process(pid, Signal::TERM);
            }
        }
        Some(_) => return,
        None => {}
    }
    if may_start() && claim_start(home) {
        start(home, "--detach");
    }
}

/// Has another process find out why the watcher is silent, and stand in for it or replace it.
pub fn start_rescue(home: &Home) {
    if lock::held(&rescue_lock(home)).is_none() {
        start(home, if may_start() { "--rescue" } else { "--stand-in" });
    }
}

/// Of many hooks that find no watcher at the same moment, one starts it.
fn claim_start(home: &Home) -> bool {
    let marker = starting_path(home);
    if marker.metadata().is_ok_and(|marker| (clock::now() - file::modified(&marker)).abs() > START_TAKES) {
        _ = fs::remove_file(&marker);
    }
    create_private_dir(home.runtime()).and_then(|()| File::create_new(&marker)).is_ok()
}

fn start(home: &Home, flag: &str) {
    shell::remember(home, false);
    let spawn = || {
        let names = INHERITED.iter().chain(agents::ALL.iter().flat_map(|agent| agent.variables_read()));
        let inherited = names.filter_map(|name| Some((name, std::env::var_os(name)?)));
        let own = Desktop::own();
        let remembered = (!own.has_display()).then(|| Desktop::load(home).ok()).flatten().unwrap_or_default();
        let mut watcher = Command::new(std::env::current_exe()?);
        watcher.args(["watch", flag]).env_clear().envs(inherited).envs(remembered.0).envs(own.0);
        if !Config::load(home).0.machines.is_empty() {
            ssh_agent::remember(home);
            watcher.envs(FOR_MACHINES.iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
        }
        // Under sudo it is still the user's watcher: they must be able to ask it and to stop it.
        let user = user_behind_root(&starting_path(home)).filter(|_| std::env::var_os("SUDO_UID").is_some());
        if let Some((user, group)) = user {
            watcher.uid(user).gid(group);
        }
        watcher.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()
    };
    if let Err(error) = spawn() {
        log::note(home, format_args!("cannot start the watcher: {error}"));
    }
}
