//! Darwin's kernel calls.
#![allow(unsafe_code, reason = "macOS offers process details only through C calls")]

use std::ffi::CStr;
use std::mem::MaybeUninit;
use std::os::fd::{AsRawFd, OwnedFd};
use std::path::{Path, PathBuf};
use std::{io, ptr};

use rustix::process::Pid;

use super::{Bsd, strings};

/// # Safety
/// `T` is the plain C struct that `flavor` fills in.
unsafe fn pid_info<T>(pid: u32, flavor: libc::c_int, with_zombies: bool) -> Option<T> {
    let mut info = MaybeUninit::<T>::zeroed();
    let size = size_of::<T>() as libc::c_int;
    // SAFETY: the buffer is `size` bytes long, and all zeroes is a valid value of a plain C struct.
    unsafe {
        let written = libc::proc_pidinfo(
            pid.try_into().ok()?,
            flavor,
            with_zombies.into(),
            info.as_mut_ptr().cast(),
            size,
        );
        (written == size).then(|| info.assume_init())
    }
}

fn full_info(pid: u32, with_zombies: bool) -> Option<libc::proc_bsdinfo> {
    // SAFETY: the struct is this flavor's.
    unsafe { pid_info(pid, libc::PROC_PIDTBSDINFO, with_zombies) }
}

pub(super) fn bsd_info(pid: u32, with_zombies: bool) -> Option<Bsd> {
    let info = full_info(pid, with_zombies)?;
    Some(Bsd {
        name: strings(&info.pbi_comm.map(|c| c as u8)).next().unwrap_or_default(),
        parent: info.pbi_ppid,
        started: info.pbi_start_tvsec * 1_000_000 + info.pbi_start_tvusec,
        status: info.pbi_status,
        flags: info.pbi_flags,
    })
}

/// Anyone may ask this of any process.
pub fn owner_and_parent(pid: u32) -> Option<(u32, u32)> {
    // SAFETY: the struct is this flavor's.
    let info: libc::proc_bsdshortinfo = unsafe { pid_info(pid, libc::PROC_PIDT_SHORTBSDINFO, true) }?;
    Some((info.pbsi_uid, info.pbsi_ppid))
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

pub fn arguments(pid: u32) -> Option<Vec<u8>> {
    let mut name = [libc::CTL_KERN, libc::KERN_PROCARGS2, pid as libc::c_int];
    let mut buffer = vec![0_u8; 1 << 20];
    let mut length = buffer.len();
    // SAFETY: `length` is the buffer's size, and the kernel writes no more than that.
    let failed = unsafe {
        libc::sysctl(name.as_mut_ptr(), 3, buffer.as_mut_ptr().cast(), &mut length, ptr::null_mut(), 0)
    };
    buffer.truncate(length);
    (failed == 0).then_some(buffer)
}

/// A process's controlling terminal.
pub fn tty(pid: u32) -> Option<PathBuf> {
    let device = full_info(pid, false).map(|info| info.e_tdev).filter(|device| *device != u32::MAX)?;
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
