use std::fs::{self, File};
use std::io::{self, Read};
use std::os::fd::OwnedFd;
use std::path::PathBuf;

use rustix::process::{Pid, PidfdFlags, pidfd_open};

use super::{Info, Launch, strings};

pub const START_STAMP_IS_TICKS: bool = true;

pub fn info(pid: u32) -> Option<Info> {
    let mut stat = [0; 1024];
    let length = File::open(format!("/proc/{pid}/stat")).ok()?.read(&mut stat).ok()?;
    let stat = String::from_utf8_lossy(&stat[..length]);
    let (name, rest) = stat.split_once('(')?.1.rsplit_once(')')?;
    let mut fields = rest.split_ascii_whitespace();
    let state = fields.next()?;
    Some(Info {
        name: name.into(),
        zombie: matches!(state, "Z" | "X"),
        stopped: state == "T",
        parent: fields.next()?.parse().ok()?,
        started: fields.nth(17)?.parse().ok()?,
        foreign: false,
    })
}

pub fn all() -> Vec<u32> {
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect()
}

pub fn launch(pid: u32) -> Launch {
    let read = |name| strings(&fs::read(format!("/proc/{pid}/{name}")).unwrap_or_default()).collect();
    Launch { args: read("cmdline"), environment: read("environ") }
}

/// The terminal device that a process reads from.
pub fn tty(pid: u32) -> Option<PathBuf> {
    let input = fs::read_link(format!("/proc/{pid}/fd/0")).ok();
    input.filter(|path| {
        path.to_str().is_some_and(|path| path.starts_with("/dev/pts/") || path.starts_with("/dev/tty"))
    })
}

/// A descriptor that becomes readable when the process exits.
pub fn exit_notice(pid: Pid) -> io::Result<OwnedFd> {
    Ok(pidfd_open(pid, PidfdFlags::empty())?)
}
