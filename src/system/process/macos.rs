#![allow(unsafe_code, reason = "macOS offers process details only through C calls")]

use std::ffi::CStr;
use std::mem::MaybeUninit;
use std::os::fd::{AsRawFd, OwnedFd};
use std::path::{Path, PathBuf};
use std::{io, ptr};

use rustix::process::Pid;

use super::{Info, Launch, strings};

pub const START_STAMP_IS_TICKS: bool = false;

fn bsd_info(pid: u32) -> Option<libc::proc_bsdinfo> {
    let mut info = MaybeUninit::<libc::proc_bsdinfo>::zeroed();
    let size = size_of::<libc::proc_bsdinfo>() as libc::c_int;
    // SAFETY: the buffer is `size` bytes long, and all zeroes is a valid value of this plain C struct.
    unsafe {
        let written = libc::proc_pidinfo(
            pid.try_into().ok()?,
            libc::PROC_PIDTBSDINFO,
            0,
            info.as_mut_ptr().cast(),
            size,
        );
        (written == size).then(|| info.assume_init())
    }
}

pub fn info(pid: u32) -> Option<Info> {
    let info = bsd_info(pid)?;
    Some(Info {
        name: strings(&info.pbi_comm.map(|c| c as u8)).next().unwrap_or_default(),
        parent: info.pbi_ppid,
        started: info.pbi_start_tvsec * 1_000_000 + info.pbi_start_tvusec,
        zombie: info.pbi_status == libc::SZOMB,
        stopped: info.pbi_status == libc::SSTOP,
    })
}

pub fn all() -> Vec<u32> {
    // More than macOS lets exist at once.
    let mut pids = vec![0_u32; 1 << 15];
    // SAFETY: the size given is the buffer's, in bytes.
    let count =
        unsafe { libc::proc_listallpids(pids.as_mut_ptr().cast(), size_of_val(&pids[..]) as libc::c_int) };
    pids.truncate(count.try_into().unwrap_or(0));
    pids
}

/// The kernel's layout is the argument count, the program's path, the arguments, then the environment.
pub fn launch(pid: u32) -> Launch {
    let mut name = [libc::CTL_KERN, libc::KERN_PROCARGS2, pid as libc::c_int];
    let mut buffer = vec![0_u8; 1 << 20];
    let mut length = buffer.len();
    // SAFETY: `length` is the buffer's size, and the kernel writes no more than that.
    let failed = unsafe {
        libc::sysctl(name.as_mut_ptr(), 3, buffer.as_mut_ptr().cast(), &mut length, ptr::null_mut(), 0)
    };
    let Some((count, rest)) = buffer[..length].split_first_chunk().filter(|_| failed == 0) else {
        return Launch::default();
    };
    let mut words = strings(rest).skip(1);
    Launch {
        args: words.by_ref().take(u32::from_ne_bytes(*count) as usize).collect(),
        environment: words.collect(),
    }
}

/// A process's controlling terminal.
pub fn tty(pid: u32) -> Option<PathBuf> {
    let device = bsd_info(pid).map(|info| info.e_tdev).filter(|device| *device != u32::MAX)?;
    // SAFETY: `devname` returns null or a C string, which is copied at once.
    let name = unsafe { CStr::from_ptr(libc::devname(device as libc::dev_t, libc::S_IFCHR).as_ref()?) };
    Some(Path::new("/dev").join(name.to_str().ok()?))
}

/// A descriptor that becomes readable when the process exits.
pub fn exit_notice(pid: Pid) -> io::Result<OwnedFd> {
    let queue = rustix::event::kqueue::kqueue()?;
    let change = libc::kevent {
        ident: pid.as_raw_pid() as libc::uintptr_t,
        filter: libc::EVFILT_PROC,
        flags: libc::EV_ADD,
        fflags: libc::NOTE_EXIT,
        data: 0,
        udata: ptr::null_mut(),
    };
    // SAFETY: one valid change is passed in, and no events are asked for.
    let outcome = unsafe { libc::kevent(queue.as_raw_fd(), &change, 1, ptr::null_mut(), 0, ptr::null()) };
    if outcome < 0 { Err(io::Error::last_os_error()) } else { Ok(queue) }
}
