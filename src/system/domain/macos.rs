#![allow(unsafe_code, reason = "macOS offers these ids only through C calls")]

use std::path::Path;
use std::ptr;

pub const SYSTEM: &str = "darwin";
pub const HOST_NAMESPACE: &str = "darwin";
pub const ALWAYS_HAS_ID: bool = true;

/// The hardware's UUID.
pub fn machine() -> String {
    let mut id = [0_u8; 16];
    let patience = libc::timespec { tv_sec: 1, tv_nsec: 0 };
    // SAFETY: the call writes one UUID, which is 16 bytes long.
    let failed = unsafe { libc::gethostuuid(id.as_mut_ptr(), &patience) };
    if failed == 0 { hex::encode(id) } else { String::new() }
}

pub fn boot() -> String {
    let mut id = [0_u8; 64];
    let (name, mut length) = (c"kern.bootsessionuuid", id.len());
    // SAFETY: `length` is the buffer's size, and the kernel writes no more than that.
    unsafe { libc::sysctlbyname(name.as_ptr(), id.as_mut_ptr().cast(), &mut length, ptr::null_mut(), 0) };
    String::from_utf8_lossy(&id).trim_end_matches('\0').into()
}

pub fn namespace() -> String {
    HOST_NAMESPACE.into()
}

pub fn is_on_local_disk(path: &Path) -> bool {
    rustix::fs::statfs(path).is_ok_and(|disk| disk.f_flags & libc::MNT_LOCAL as u32 != 0)
}
