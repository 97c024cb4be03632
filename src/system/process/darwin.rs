//! What Darwin's kernel calls mean. The calls themselves are in `kernel`, so that these rules can run on Linux.

#[cfg_attr(target_os = "macos", path = "macos.rs")]
#[cfg_attr(not(target_os = "macos"), path = "imitation.rs")]
mod kernel;

pub use kernel::{all, exit_notice, tty};

use super::{Info, Launch, strings};

pub const START_STAMP_IS_TICKS: bool = false;

const STOPPED: u32 = 4;
const ZOMBIE: u32 = 5;
/// `PROC_FLAG_INEXIT`. The notice of an exit comes while this is set, before the process is a zombie.
const EXITING: u32 = 4;

/// The parts of `proc_bsdinfo` that are used.
struct Bsd {
    name: String,
    parent: u32,
    started: u64,
    status: u32,
    flags: u32,
}

/// The kernel refuses the details of another user's process, which is none of this user's agents.
pub fn info(pid: u32) -> Option<Info> {
    let Some(Bsd { name, parent, started, status, flags }) = kernel::bsd_info(pid, true) else {
        let (owner, parent) = kernel::owner_and_parent(pid)?;
        let is_foreign = owner != rustix::process::geteuid().as_raw();
        return is_foreign.then(|| Info { foreign: true, parent, ..Info::default() });
    };
    Some(Info {
        name,
        parent,
        started,
        zombie: status == ZOMBIE || flags & EXITING != 0,
        stopped: status == STOPPED,
        foreign: false,
    })
}

pub fn launch(pid: u32) -> Launch {
    kernel::arguments(pid).and_then(|bytes| parse_arguments(&bytes)).unwrap_or_default()
}

/// The layout is the argument count, the program's path, padding, the arguments, then the environment.
fn parse_arguments(bytes: &[u8]) -> Option<Launch> {
    let (count, rest) = bytes.split_first_chunk()?;
    let padded = &rest[rest.iter().position(|byte| *byte == 0)?..];
    let mut words = padded[padded.iter().position(|byte| *byte != 0)?..].split(|byte| *byte == 0);
    // An empty argument counts as one.
    let args = words.by_ref().take(u32::from_ne_bytes(*count) as usize).flat_map(strings).collect();
    Some(Launch { args, environment: words.flat_map(strings).collect() })
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_empty_argument_costs_no_variable() {
        let bytes = [&3_u32.to_ne_bytes()[..], b"/bin/codex\0\0\0codex\0\0-x\0TMUX=a\0HOME=b\0"].concat();
        let launch = super::parse_arguments(&bytes).unwrap();
        assert_eq!(launch.args, ["codex", "-x"]);
        assert_eq!(launch.environment, ["TMUX=a", "HOME=b"]);
    }
}
