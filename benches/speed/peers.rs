//! The tools that people would pick instead, where `benches/run` has installed them.

use std::path::PathBuf;
use std::process::Command;

use crate::harness::{Sandbox, Tmux};
use crate::race::Runner;

/// The lines that cship's installer writes, less the usage limits, which would go to the network.
const CSHIP_LINE: &str = "$cship.model $cship.cost $cship.context_bar";
const CSHIP_GIT: &str = "$directory$git_branch$git_status";
const CSHIP_LANGUAGES: &str = "$python$nodejs$rust";

fn installed(relative: &str) -> Option<PathBuf> {
    Some(PathBuf::from(std::env::var_os("BURGEE_PEERS")?).join(relative)).filter(|path| path.exists())
}

fn command(sandbox: &Sandbox, relative: &str) -> Option<Command> {
    let mut command = sandbox.program(installed(relative)?);
    let path = std::env::split_paths(&std::env::var_os("PATH")?).collect::<Vec<_>>();
    command.env("PATH", std::env::join_paths(installed("bin").into_iter().chain(path)).ok()?);
    command.current_dir(sandbox.path("src/project0")).env("COLUMNS", "160");
    Some(command)
}

pub fn status_lines(sandbox: &Sandbox) -> Vec<Runner> {
    let cship = |name: &str, lines: &str| {
        let config = sandbox.write(name, format!("[cship]\nlines = [{lines}]\n"));
        let mut cship = command(sandbox, "bin/cship")?;
        cship.arg("--config").arg(config);
        Some(cship)
    };
    let arch = if cfg!(target_arch = "aarch64") { "arm64" } else { "x64" };
    let peers = [
        ("cship, no git", cship("plain.toml", &format!("'{CSHIP_LINE}'"))),
        ("cship, git only", cship("git.toml", &format!("'{CSHIP_GIT}', '{CSHIP_LINE}'"))),
        ("cship, default", cship("all.toml", &format!("'{CSHIP_GIT}{CSHIP_LANGUAGES}', '{CSHIP_LINE}'"))),
        ("ccline", command(sandbox, &format!("node_modules/@cometix/ccline-linux-{arch}-musl/ccline"))),
        ("ccstatusline", command(sandbox, "node_modules/.bin/ccstatusline")),
    ];
    peers.into_iter().filter_map(|(name, command)| Some((name, command?))).collect()
}

/// What workmux's installed hooks run.
pub fn workmux(sandbox: &Sandbox, tmux: &Tmux, pane: &str, status: &str) -> Option<Command> {
    let mut workmux = command(sandbox, "bin/workmux")?;
    workmux.args(["set-window-status", status]).env("TMUX", tmux.variable()).env("TMUX_PANE", pane);
    Some(workmux)
}
