//! Other processes: whether one still lives, and what it was started with.

#[cfg(any(target_os = "macos", feature = "darwin-rules"))]
mod darwin;
mod details;
#[cfg(not(target_os = "macos"))]
#[cfg_attr(feature = "darwin-rules", expect(dead_code, reason = "the imitation uses only some of it"))]
mod linux;

use std::os::fd::AsRawFd;
use std::os::unix::net::UnixStream;

#[cfg(any(target_os = "macos", feature = "darwin-rules"))]
use darwin as platform;
#[cfg(not(any(target_os = "macos", feature = "darwin-rules")))]
use linux as platform;

use details::strings;
pub use details::{Info, Launch};
pub use platform::{START_STAMP_IS_TICKS, exit_notice};
use rustix::io::Errno;
use rustix::process::{Pid, test_kill_process};
use tokio::io::Interest;
use tokio::io::unix::AsyncFd;

use super::{clock, simulation};
use crate::session::{Millis, Process};

const SHELLS: [&str; 5] = ["sh", "bash", "dash", "zsh", "fish"];
/// The time of boot is known only to the second, and so are some file systems' times.
const START_SLACK: Millis = 2000;

pub fn all() -> Vec<u32> {
    simulation::ask(|_| Vec::new()).unwrap_or_else(platform::all)
}

pub fn info(pid: u32) -> Option<Info> {
    simulation::ask(|it| Info { name: it.command.into(), zombie: it.ended.contains(&pid), ..Info::default() })
        .or_else(|| platform::info(pid))
}

pub fn launch(pid: u32) -> Launch {
    simulation::ask(|it| Launch { args: vec![it.command.into()], ..Launch::default() })
        .unwrap_or_else(|| platform::launch(pid))
}

/// The terminal device that a process reads from.
pub fn tty(pid: u32) -> Option<std::path::PathBuf> {
    simulation::ask(|_| None).unwrap_or_else(|| platform::tty(pid))
}

pub fn pid(raw: u32) -> Option<Pid> {
    Pid::from_raw(raw.try_into().ok()?)
}

pub fn identify(pid: u32) -> Process {
    Process { pid, started: info(pid).map(|info| info.started) }
}

/// The process itself, then its parent, and so on.
pub fn ancestors(pid: u32) -> impl Iterator<Item = u32> {
    std::iter::successors(Some(pid), |pid| Some(info(*pid)?.parent).filter(|parent| *parent > 1)).take(32)
}

/// A process that cannot be inspected counts as alive unless the system says that there is none.
pub fn is_alive(process: Process) -> bool {
    match info(process.pid) {
        Some(info) => {
            !info.zombie && !info.foreign && process.started.is_none_or(|started| started == info.started)
        }
        None => pid(process.pid).is_some_and(|pid| test_kill_process(pid) != Err(Errno::SRCH)),
    }
}

/// Whether it had started by then. One that started later only has the pid of whatever wrote a file at that time.
pub fn began_by(process: Process, at: Millis) -> bool {
    process.started.is_none_or(|stamp| {
        let began = match START_STAMP_IS_TICKS {
            true => clock::booted_at() + (stamp * 1000 / rustix::param::clock_ticks_per_second()) as Millis,
            false => (stamp / 1000) as Millis,
        };
        began <= at + START_SLACK
    })
}

/// How long ago it started, time asleep included.
pub fn age(pid: u32) -> Option<Millis> {
    let started = Millis::try_from(info(pid)?.started).ok()?;
    Some(match START_STAMP_IS_TICKS {
        true => clock::uptime() - started * 1000 / rustix::param::clock_ticks_per_second() as Millis,
        false => clock::now() - started / 1000,
    })
}

/// The shell that runs it as a job in a terminal, and so would outlive it.
#[allow(unsafe_code, reason = "rustix's calls cannot return the 0 of a leader in another namespace")]
pub fn shell_of(raw: u32) -> Option<Process> {
    let pid = pid(raw)?.as_raw_pid();
    // SAFETY: both take and return plain numbers.
    let (leader, group) = unsafe { (libc::getsid(pid), libc::getpgid(pid)) };
    let shell = u32::try_from(leader).ok()?;
    (leader != group && tty(shell).is_some()).then(|| identify(shell))
}

pub fn is_stopped(process: Process) -> bool {
    info(process.pid)
        .is_some_and(|info| info.stopped && process.started.is_none_or(|started| started == info.started))
}

/// Waits until the process has gone; for ever, if the system will not tell.
#[allow(unsafe_code)]
pub async fn exited(process: Process) {
    let notice = pid(process.pid).and_then(|pid| exit_notice(pid).ok());
    // SAFETY: an `OwnedFd` stays open, and the same, for as long as the `AsyncFd` owns it.
    let notice =
        notice.and_then(|fd| unsafe { AsyncFd::register_with_interest(fd, Interest::READABLE) }.ok());
    match notice {
        _ if !is_alive(process) => {}
        Some(notice) => _ = notice.readable().await,
        None => std::future::pending().await,
    }
}

/// The process at the other end of a socket.
#[allow(unsafe_code)]
pub fn peer(socket: &UnixStream) -> Option<Process> {
    #[cfg(not(target_os = "macos"))]
    let (level, option) = (libc::SOL_SOCKET, libc::SO_PEERCRED);
    #[cfg(target_os = "macos")]
    let (level, option) = (libc::SOL_LOCAL, libc::LOCAL_PEERPID);
    // Both answers begin with the pid.
    let (mut answer, mut size) = ([0_i32; 3], size_of::<[i32; 3]>() as libc::socklen_t);
    // SAFETY: `answer` has room for `size` bytes.
    unsafe { libc::getsockopt(socket.as_raw_fd(), level, option, answer.as_mut_ptr().cast(), &raw mut size) };
    let [pid, ..] = answer;
    (pid > 0).then(|| identify(pid.cast_unsigned()))
}

/// The process that ran us, directly or through one shell, if its name contains one of `names`.
/// Looking further up would mistake an agent that merely ran a command for the sender of the event.
pub fn caller(names: &[&str]) -> Option<Process> {
    let mut pid = std::os::unix::process::parent_id();
    let mut found = info(pid)?;
    if SHELLS.contains(&found.name.as_str()) {
        pid = found.parent;
        found = info(pid)?;
    }
    names
        .iter()
        .any(|name| found.name.contains(name))
        .then_some(Process { pid, started: Some(found.started) })
}
