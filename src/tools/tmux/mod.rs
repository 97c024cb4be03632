//! Talking to one tmux server.

pub mod escape;
pub mod focus;
pub mod servers;
pub mod titles;

use std::ffi::OsStr;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::time::Duration;

use anyhow::{Context, Result, anyhow};

use super::{child, program};
use crate::session::Pane;
use crate::system::Home;

pub const DEADLINE: Duration = Duration::from_secs(2);
const MAX_COMPLAINT: u64 = 1024;

/// The error when nothing listens on the socket.
#[derive(Debug)]
pub struct NoServer;

impl std::fmt::Display for NoServer {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("tmux is not running")
    }
}

impl std::error::Error for NoServer {}

pub struct Server {
    program: PathBuf,
    socket: PathBuf,
    deadline: Duration,
}

impl Server {
    pub fn at(home: &Home, socket: &Path) -> Result<Self> {
        let program = program::find(home, "tmux").context("cannot find tmux; put it on PATH")?;
        Ok(Self { program, socket: socket.into(), deadline: DEADLINE })
    }

    pub fn waiting(self, deadline: Duration) -> Self {
        Self { deadline, ..self }
    }

    /// `-u` keeps non-ASCII output whole without a UTF-8 locale; `-N` never starts a server.
    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.args(["-u", "-N", "-S"]).arg(&self.socket).env_remove("TMUX").env_remove("TMUX_PANE");
        command
    }

    /// For `new-session` where no server runs yet.
    pub fn starting_command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.args(["-u", "-S"]).arg(&self.socket).env_remove("TMUX").env_remove("TMUX_PANE");
        command
    }

    /// What the command prints. If it fails, the error carries tmux's complaint.
    pub fn run(&self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Result<String> {
        let (errors, writer) = std::io::pipe()?;
        let output = program::run_with_stderr(self.command().args(args).stderr(writer), &[], self.deadline)?;
        if output.status.success() {
            return Ok(String::from_utf8_lossy(&output.stdout).into_owned());
        }
        let mut complaint = Vec::new();
        rustix::io::ioctl_fionbio(&errors, true)?;
        _ = errors.take(MAX_COMPLAINT).read_to_end(&mut complaint);
        Err(failure(output.status, &complaint))
    }

    /// As [`Self::run`], from a task.
    pub async fn run_async(&self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Result<String> {
        let mut command = self.command();
        command.args(args);
        let child::Finished { status, stdout, stderr } = child::run(command, &[], self.deadline).await?;
        if status.success() {
            Ok(String::from_utf8_lossy(&stdout).into_owned())
        } else {
            Err(failure(status, &stderr))
        }
    }

    /// Shows a line in a client's status bar, which it covers meanwhile.
    pub fn tell(&self, client: &str, message: &str, is_brief: bool) -> Result<()> {
        let message = escape::message(message);
        let show = |target: &[&str]| {
            self.run(
                [
                    &["display-message", "-d", if is_brief { "1500" } else { "4000" }],
                    target,
                    &["--", &message],
                ]
                .concat(),
            )
        };
        match show(&["-c", client]) {
            // tmux 3.2 cannot be told the client, and takes the one last used.
            Err(error) if error.to_string().contains("usage:") => show(&[]),
            shown => shown,
        }
        .map(drop)
    }
}

fn failure(status: ExitStatus, complaint: &[u8]) -> anyhow::Error {
    match String::from_utf8_lossy(complaint).lines().next() {
        Some(line) if line.starts_with("no server running") => anyhow!(NoServer),
        Some(line) if line.ends_with("option -- N") => anyhow!("burgee needs tmux 3.2 or later; upgrade it"),
        Some(line) => anyhow!("tmux failed: {line}"),
        None => anyhow!("tmux failed ({status})"),
    }
}

/// Where install puts its line when tmux's own config must not be edited. The watcher has each server read it.
pub fn stand_in_config(home: &Home) -> PathBuf {
    home.config.join("tmux.conf")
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
