//! This process's file descriptors: shedding inherited ones, and not running out.

use std::fs::File;

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use super::file;

/// macOS refuses a higher limit.
const MAX_LIMIT: u64 = 10_240;

/// For a process that outlives its starter. Call it first, before this process has opened anything.
#[allow(unsafe_code, reason = "inherited descriptors and signal settings have no owner in Rust")]
pub fn leave_starter() {
    let open = file::list("/dev/fd".as_ref());
    for descriptor in
        open.iter().filter_map(|path| file::name(path).parse::<i32>().ok()).filter(|number| *number > 2)
    {
        // SAFETY: nothing in this process uses it yet. That of the listing is closed already, which is harmless.
        unsafe { libc::close(descriptor) };
    }
    // SAFETY: the set is initialised before it is used, and no handler is installed.
    unsafe {
        let mut none = std::mem::zeroed();
        libc::sigemptyset(&mut none);
        libc::sigprocmask(libc::SIG_SETMASK, &none, std::ptr::null_mut());
        libc::signal(libc::SIGCHLD, libc::SIG_DFL);
    }
}

/// Each watched process takes a descriptor, and on macOS each watched file too, out of 256 by default.
pub fn raise_limit() {
    let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
    let wanted = maximum.map_or(MAX_LIMIT, |maximum| maximum.min(MAX_LIMIT));
    if current.is_some_and(|current| current < wanted) {
        _ = setrlimit(Resource::Nofile, Rlimit { current: Some(wanted), maximum });
    }
}

/// Takes up `count` descriptors until dropped; `None` if there are not so many left.
pub fn hold(count: usize) -> Option<Vec<File>> {
    let mut held = vec![File::open("/dev/null").ok()?];
    while held.len() < count {
        held.push(held[0].try_clone().ok()?);
    }
    Some(held)
}
