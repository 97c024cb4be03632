//! Talking to SwiftBar, through its URLs. Both functions start a program, so keep them off the watcher's loop.

use std::time::Duration;

use anyhow::Result;

use super::program;
use crate::store::Home;

/// SwiftBar names a plugin by its file, up to the first dot.
pub const PLUGIN: &str = "burgee";
const DEADLINE: Duration = Duration::from_secs(5);

/// Whether this is a Mac's home, going by its files so that it can be tested anywhere.
pub fn may_exist(home: &Home) -> bool {
    home.user.join("Library").is_dir()
}

/// Ask before opening a URL: that would start a SwiftBar that the user has quit.
pub fn is_running(home: &Home) -> bool {
    may_exist(home) && run(home, "pgrep", &["-x", "SwiftBar"]).is_ok()
}

pub fn open_url(home: &Home, url: &str) -> Result<()> {
    run(home, "open", &["-g", url])
}

fn run(home: &Home, name: &str, args: &[&str]) -> Result<()> {
    program::output(program::command(home, name)?.args(args), DEADLINE).map(drop)
}
