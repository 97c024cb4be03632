//! Finding and running helper programs: always with an argument list, and never without a deadline.

use std::collections::BTreeMap;
use std::io::{Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use rustix::process::{Pid, Signal, kill_process_group};
use serde::{Deserialize, Serialize};

use crate::store::{Document, Home};
use crate::system::file;

const MAX_OUTPUT: u64 = 4 << 20;
const USUAL_FOLDERS: [&str; 6] =
    ["/opt/homebrew/bin", "/usr/local/bin", "/usr/bin", "/bin", "~/.local/bin", "~/go/bin"];
const REMEMBERED: [&str; 6] = ["tmux", "git", "koryph", "claude", "codex", "gemini"];

/// Where helpers were last seen: a process started by SwiftBar lacks the shell's PATH.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Helpers(BTreeMap<String, PathBuf>);

impl Document for Helpers {
    const FILE: &str = "helpers.json";
    const VERSION: u32 = 1;
}

/// Looks on PATH, then where the program was last seen, then in the usual folders.
pub fn find(home: &Home, name: &str) -> Option<PathBuf> {
    let remembered = || Helpers::load(home).ok()?.0.remove(name).filter(|path| is_program(path));
    let usual =
        || USUAL_FOLDERS.iter().map(|dir| home.expand(dir.as_ref()).join(name)).find(|p| is_program(p));
    on_path(name).or_else(remembered).or_else(usual)
}

pub fn on_path(name: &str) -> Option<PathBuf> {
    let folders = std::env::var_os("PATH")?;
    std::env::split_paths(&folders)
        .map(|dir| dir.join(name))
        .find(|path| path.is_absolute() && is_program(path))
}

pub fn remember_helpers(home: &Home) -> Result<()> {
    Helpers::update(home, |helpers| {
        helpers.0.extend(REMEMBERED.iter().filter_map(|name| Some((name.to_string(), on_path(name)?))));
        Ok(())
    })
}

/// Where `install` last found burgee, whether or not it is still there.
pub fn installed(home: &Home) -> Option<PathBuf> {
    Some(file::read_text(&home.bin_path(), 8 << 10).ok()??.lines().next()?.into())
}

/// The path to give a program that will run burgee later: the installed one, since it survives upgrades.
pub fn burgee(home: &Home) -> Result<PathBuf> {
    let installed = installed(home).filter(|path| is_program(path));
    installed.map_or_else(std::env::current_exe, Ok).context("cannot find burgee's own path")
}

pub fn is_program(path: &Path) -> bool {
    path.metadata().is_ok_and(|metadata| metadata.is_file() && metadata.permissions().mode() & 0o111 != 0)
}

pub struct Output {
    pub status: ExitStatus,
    pub stdout: Vec<u8>,
}

/// Runs `command` with `input`, discarding its standard error. Past `limit` it is killed, children and all.
pub fn run(command: &mut Command, input: &[u8], limit: Duration) -> Result<Output> {
    run_with_stderr(command.stderr(Stdio::null()), input, limit)
}

/// As [`run`], leaving standard error wherever the caller has sent it.
pub fn run_with_stderr(command: &mut Command, input: &[u8], limit: Duration) -> Result<Output> {
    let name = command.get_program().display().to_string();
    let deadline = Instant::now() + limit;
    let stdin = if input.is_empty() { Stdio::null() } else { Stdio::piped() };
    command.stdin(stdin).stdout(Stdio::piped()).process_group(0);
    let mut child = command.spawn().with_context(|| format!("cannot start {name}"))?;
    let group = Pid::from_child(&child);
    if let Some(mut stdin) = child.stdin.take() {
        let input = input.to_vec();
        std::thread::spawn(move || stdin.write_all(&input));
    }
    let (sender, finished) = mpsc::channel();
    std::thread::spawn(move || {
        let mut stdout = Vec::new();
        _ = child.stdout.take().map(|pipe| pipe.take(MAX_OUTPUT).read_to_end(&mut stdout));
        sender.send(child.wait().map(|status| Output { status, stdout }))
    });
    match finished.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
        Ok(output) => output.with_context(|| format!("cannot wait for {name}")),
        Err(_) => {
            _ = kill_process_group(group, Signal::KILL);
            bail!("{name} did not finish within {limit:?}")
        }
    }
}

/// What a program prints, if it succeeds in time.
pub fn output(command: &mut Command, limit: Duration) -> Result<String> {
    let Output { status, stdout } = run(command, &[], limit)?;
    ensure!(status.success(), "{} failed ({status})", command.get_program().display());
    Ok(String::from_utf8_lossy(&stdout).into_owned())
}
