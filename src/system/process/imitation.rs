//! Darwin's kernel calls, imitated on Linux for the `darwin-rules` feature. Each rule names its source in xnu.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

use super::super::linux;
pub use super::super::linux::{all, exit_notice};
use super::{Bsd, STOPPED, ZOMBIE};

/// Stand for the programs in /bin and /usr/bin, which System Integrity Protection covers.
const RESTRICTED: [&str; 6] = ["ssh", "sh", "dash", "bash", "sleep", "cat"];
const RUNNING: u32 = 2;
const MICROSECONDS_A_TICK: u64 = 10_000;

pub fn owner_and_parent(pid: u32) -> Option<(u32, u32)> {
    owner(pid).zip(linux::info(pid).map(|info| info.parent))
}

fn owner(pid: u32) -> Option<u32> {
    let status = fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
    status.lines().find_map(|line| line.strip_prefix("Uid:"))?.split_whitespace().nth(1)?.parse().ok()
}

/// kern_exec.c: a process is named after the file that was executed, so a script after its interpreter.
fn name(pid: u32) -> Option<String> {
    let program = fs::read_link(format!("/proc/{pid}/exe")).ok()?;
    let name = program.file_name()?.to_string_lossy();
    Some(name.trim_end_matches(" (deleted)").chars().take(16).collect())
}

/// proc_info.c: refused for another user's process, and for a zombie unless those are asked for.
pub(super) fn bsd_info(pid: u32, with_zombies: bool) -> Option<Bsd> {
    let is_own = owner(pid)? == rustix::process::geteuid().as_raw();
    let info = linux::info(pid).filter(|info| is_own && (with_zombies || !info.zombie))?;
    let system = fs::read_to_string("/proc/stat").ok()?;
    let booted: u64 = system.lines().find_map(|line| line.strip_prefix("btime "))?.parse().ok()?;
    Some(Bsd {
        name: name(pid).unwrap_or(info.name),
        parent: info.parent,
        started: booted * 1_000_000 + info.started * MICROSECONDS_A_TICK,
        status: if info.zombie {
            ZOMBIE
        } else if info.stopped {
            STOPPED
        } else {
            RUNNING
        },
        flags: 0,
    })
}

/// kern_sysctl.c: a restricted program's environment is left out.
pub fn arguments(pid: u32) -> Option<Vec<u8>> {
    let name = bsd_info(pid, false)?.name;
    let read = |file| fs::read(format!("/proc/{pid}/{file}")).ok();
    let args = read("cmdline")?;
    let count = args.iter().filter(|byte| **byte == 0).count() as u32;
    let environment = if RESTRICTED.contains(&name.as_str()) { Vec::new() } else { read("environ")? };
    Some([&count.to_ne_bytes(), name.as_bytes(), &[0; 3], &args, &environment].concat())
}

/// The controlling terminal, whatever the process reads from.
pub fn tty(pid: u32) -> Option<PathBuf> {
    bsd_info(pid, false)?;
    let stat = fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
    let device: u64 = stat.rsplit_once(')')?.1.split_ascii_whitespace().nth(4)?.parse().ok()?;
    let mut devices = fs::read_dir("/dev/pts").ok()?.flatten().map(|entry| entry.path());
    devices.find(|path| path.metadata().is_ok_and(|file| file.rdev() == device))
}
