//! Finds the user's ssh agent from a process that SwiftBar or a hook started. burgee only passes its path to ssh.

use std::os::unix::net::UnixStream;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::system::{Document, Home, IS_MACOS};
use crate::tools::tmux::{self, servers};
use crate::tools::{program, swiftbar};

pub const VARIABLE: &str = "SSH_AUTH_SOCK";
/// Where the desktops' agents listen, in `XDG_RUNTIME_DIR`.
const USUAL: [&str; 4] = ["ssh-agent.socket", "openssh_agent", "gcr/ssh", "keyring/ssh"];

/// The one that the user's shell last had.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Remembered {
    socket: Option<String>,
}

impl Document for Remembered {
    const FILE: &str = "ssh-agent.json";
    const VERSION: u32 = 1;
}

/// Returns whether it is news. SwiftBar has the system's agent, even where the user's shell chooses another.
pub fn remember(home: &Home) -> bool {
    let own = Remembered { socket: std::env::var(VARIABLE).ok().filter(|_| !swiftbar::ran_us()) };
    own.socket.as_ref().is_some_and(|socket| {
        Remembered::load(home).ok().as_ref() != Some(&own) && listens(socket) && own.save(home).is_ok()
    })
}

/// The first that listens.
pub fn find(home: &Home) -> Option<String> {
    let of_tmux = |socket: std::path::PathBuf| {
        let shown = tmux::Server::at(home, &socket).ok()?.run(["show-environment", "-g", VARIABLE]).ok()?;
        Some(shown.trim_end().split_once('=')?.1.to_owned())
    };
    let of_launchd = || {
        let mut launchctl = program::command(home, "launchctl").ok()?;
        Some(
            program::output(launchctl.args(["getenv", VARIABLE]), Duration::from_secs(2)).ok()?.trim().into(),
        )
    };
    let runtime = std::env::var("XDG_RUNTIME_DIR").ok();
    let known = [Remembered::load(home).unwrap_or_default().socket, std::env::var(VARIABLE).ok()];
    known
        .into_iter()
        .flatten()
        .chain(servers::registered(home).into_iter().filter_map(of_tmux))
        .chain(std::iter::once_with(|| IS_MACOS.then(of_launchd).flatten()).flatten())
        .chain(runtime.iter().flat_map(|dir| USUAL.map(|name| format!("{dir}/{name}"))))
        .find(|socket| listens(socket))
}

fn listens(socket: &str) -> bool {
    UnixStream::connect(socket).is_ok()
}
