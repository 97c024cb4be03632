//! Talking to one tmux server.

pub mod escape;
pub mod focus;
pub mod servers;
pub mod titles;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result};

use super::program;
use crate::session::Pane;
use crate::store::Home;

const DEADLINE: Duration = Duration::from_secs(2);

pub struct Server {
    program: PathBuf,
    socket: PathBuf,
}

impl Server {
    pub fn at(home: &Home, socket: &Path) -> Result<Self> {
        let program = program::find(home, "tmux").context("cannot find tmux; put it on PATH")?;
        Ok(Self { program, socket: socket.into() })
    }

    /// `-u` keeps non-ASCII output whole without a UTF-8 locale; `-N` never starts a server.
    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.args(["-u", "-N", "-S"]).arg(&self.socket).env_remove("TMUX").env_remove("TMUX_PANE");
        command
    }

    pub fn run(&self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Result<String> {
        program::output(self.command().args(args), DEADLINE)
    }
}

/// The socket and server pid in a `TMUX` variable: `socket,pid,session`.
pub fn parse_variable(tmux: &str) -> Option<(PathBuf, u32)> {
    let mut parts = tmux.rsplitn(3, ',').skip(1);
    let (pid, socket) = (parts.next()?.parse().ok()?, Path::new(parts.next()?));
    socket.is_absolute().then(|| (socket.into(), pid))
}

pub fn parse_pane(tmux: &str, pane: &str) -> Option<Pane> {
    let (socket, server_pid) = parse_variable(tmux)?;
    let number: u32 = pane.strip_prefix('%')?.parse().ok()?;
    Some(Pane { socket, server_pid, id: format!("%{number}") })
}
