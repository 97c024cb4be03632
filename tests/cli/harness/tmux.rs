//! A real tmux server on a private socket, and a real client attached to it.

use std::path::PathBuf;

use super::{Sandbox, wait_until};

/// Starts with one session, `main`, whose pane is `%0`. Killed when dropped.
pub struct Tmux<'a> {
    sandbox: &'a Sandbox,
    name: String,
    pub socket: PathBuf,
}

impl<'a> Tmux<'a> {
    pub(super) fn start(sandbox: &'a Sandbox, name: &str) -> Self {
        let tmux = Self { sandbox, name: name.into(), socket: sandbox.path(&format!("{name}.sock")) };
        tmux.run(&["new-session", "-d", "-s", "main", "-x", "160", "-y", "30", "sh"]);
        tmux
    }

    #[track_caller]
    pub fn run(&self, args: &[&str]) -> String {
        let output = self.command().args(args).output().unwrap();
        assert!(output.status.success(), "tmux {args:?}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap().trim_end_matches('\n').into()
    }

    fn command(&self) -> std::process::Command {
        let mut command = self.sandbox.program("tmux");
        command.args(["-u", "-f", "/dev/null", "-S"]).arg(&self.socket).env("SHELL", "/bin/sh");
        command
    }

    /// The value of `TMUX` in its panes.
    pub fn variable(&self) -> String {
        format!("{},{},0", self.socket.display(), self.run(&["display", "-p", "#{pid}"]))
    }

    /// Attaches a client, inside a second server whose `screen` is what a user would see.
    pub fn attach(&self) -> Tmux<'a> {
        let terminal = Tmux::start(self.sandbox, &format!("{}-terminal", self.name));
        terminal.run(&["set", "-g", "status", "off"]);
        let attach = format!("TMUX= exec tmux -u -S '{}' attach -t main", self.socket.display());
        terminal.run(&["respawn-pane", "-k", "-t", "%0", &attach]);
        wait_until("a client attaches", || !self.run(&["list-clients"]).is_empty());
        terminal
    }

    pub fn screen(&self) -> String {
        self.run(&["capture-pane", "-p", "-t", "%0"])
    }
}

impl Drop for Tmux<'_> {
    fn drop(&mut self) {
        _ = self.command().arg("kill-server").output();
    }
}
