//! Makes child processes end with this one, even after kill -9.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};

use rustix::process::{Signal, kill_process_group};

use super::process;

/// Each line lists the running process groups. The input ends only if we have died.
/// The pause lets a successor start first.
const GUARD: &str = r#"while read -r line; do running=$line; done
[ -z "$running" ] || kill -s KILL -- $running
sleep 1; exec "$@""#;

struct Children {
    groups: BTreeSet<u32>,
    guard: Option<Child>,
}

fn children() -> MutexGuard<'static, Children> {
    static CHILDREN: Mutex<Children> = Mutex::new(Children { groups: BTreeSet::new(), guard: None });
    CHILDREN.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Children {
    fn tell_guard(&mut self) {
        if let Some(pipe) = self.guard.as_mut().and_then(|guard| guard.stdin.as_mut()) {
            let groups: Vec<_> = self.groups.iter().map(|group| format!("-{group}")).collect();
            _ = pipe.write((groups.join(" ") + "\n").as_bytes());
        }
    }
}

/// A child's process group. Dropping it kills the group, unless it has been released.
pub struct Group {
    leader: u32,
    is_released: bool,
}

impl Group {
    /// For a child that was started with `process_group(0)`.
    pub fn of(leader: u32) -> Self {
        let mut children = children();
        children.groups.insert(leader);
        children.tell_guard();
        Self { leader, is_released: false }
    }

    /// For a child that has finished: what it has left in the background is meant to go on.
    pub fn release(mut self) {
        self.is_released = true;
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        if !self.is_released {
            kill(self.leader);
        }
        let mut children = children();
        children.groups.remove(&self.leader);
        children.tell_guard();
    }
}

fn kill(group: u32) {
    _ = process::pid(group).map(|group| kill_process_group(group, Signal::KILL));
}

/// Starts a shell that sleeps on a pipe. If this process dies, that kills its children and runs `afterwards`.
pub fn start_guard(afterwards: &Command) -> io::Result<()> {
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", GUARD, "sh"]).arg(afterwards.get_program()).args(afterwards.get_args());
    shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
    let guard = shell.process_group(0).spawn()?;
    guard.stdin.iter().try_for_each(|pipe| rustix::io::ioctl_fionbio(pipe, true))?;
    children().guard = Some(guard);
    Ok(())
}

/// For an orderly exit: kills the guard and whatever still runs.
pub fn kill_all() {
    let mut children = children();
    children.groups.iter().copied().for_each(kill);
    if let Some(mut guard) = children.guard.take() {
        _ = guard.kill().and_then(|()| guard.wait());
    }
}
