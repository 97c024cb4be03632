//! Running the steps of a route.

use std::fs::File;
use std::io::{Read, Seek, Write};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use rustix::fs::{Mode, OFlags};

use super::routes::{self, Step};
use crate::session::text;
use crate::system::Home;
use crate::tools::{program, swiftbar, terminal};

/// Long enough for the user to answer macOS's first request for Automation consent.
const DEADLINE: Duration = Duration::from_secs(60);
/// A window that cannot open makes its program exit within this.
const FAILS_WITHIN: Duration = Duration::from_millis(500);
pub const NO_ROUTE: &str = "burgee cannot drive its terminal";

/// Tries each until one works. The error is that of the first whose program exists.
pub fn first_that_works(home: &Home, alternatives: &[Step]) -> Result<()> {
    first_that_works_in(home, alternatives, &home.user)
}

/// A terminal that a step marks is told afterwards that it is in `dir`.
pub fn first_that_works_in(home: &Home, alternatives: &[Step], dir: &Path) -> Result<()> {
    let mut first_error = None;
    for (index, step) in alternatives.iter().enumerate() {
        match program::find(home, &step.program).map(|path| run_marked(path, step, dir)) {
            Some(Ok(())) => return Ok(()),
            Some(Err(_)) if step.tentative && index + 1 < alternatives.len() => {}
            Some(Err(error)) => _ = first_error.get_or_insert(error),
            None => {}
        }
    }
    Err(first_error.unwrap_or_else(|| match alternatives.first() {
        Some(step) => anyhow!("cannot find {}; put it on PATH", step.program),
        None => anyhow!(NO_ROUTE),
    }))
}

fn run_marked(path: PathBuf, step: &Step, dir: &Path) -> Result<()> {
    let Some(tty) = &step.marks else { return run(path, step) };
    let flags = OFlags::WRONLY | OFlags::NOCTTY | OFlags::NONBLOCK | OFlags::CLOEXEC;
    let cannot_write = || format!("cannot write to its terminal {}", tty.display());
    let mut terminal = File::from(rustix::fs::open(tty, flags, Mode::empty()).with_context(cannot_write)?);
    terminal.write_all(directory_report(routes::marker().as_ref()).as_bytes()).with_context(cannot_write)?;
    let outcome = run(path, step);
    // New tabs start in the directory that was last reported.
    _ = terminal.write_all(directory_report(dir).as_bytes());
    outcome
}

/// OSC 7, as a shell sends it at each prompt. It draws nothing.
fn directory_report(dir: &Path) -> String {
    const UNSAFE: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_');
    format!("\x1b]7;file://localhost{}\x07", percent_encode(dir.as_os_str().as_encoded_bytes(), UNSAFE))
}

fn run(path: PathBuf, step: &Step) -> Result<()> {
    let mut command = Command::new(path);
    // A new terminal is not inside our tmux pane, and must not seem to be.
    command
        .args(&step.args)
        .envs(step.variable.clone())
        .env_remove("TMUX")
        .env_remove("TMUX_PANE")
        .env_remove(terminal::BUNDLE);
    swiftbar::forget(&mut command);
    if !step.lasting {
        return output(&mut command, &step.program).map(drop);
    }
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).process_group(0);
    let mut child = command.spawn().with_context(|| format!("cannot start {}", step.program))?;
    let began = Instant::now();
    while began.elapsed() < FAILS_WITHIN {
        if let Some(status) = child.try_wait()? {
            ensure!(status.success(), "{} failed ({status})", step.program);
            break;
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    Ok(())
}

pub fn read(home: &Home, step: &Step) -> Result<String> {
    output(program::command(home, &step.program)?.args(&step.args).envs(step.variable.clone()), &step.program)
}

/// What a program prints. If it fails, the error carries its own complaint.
pub fn output(command: &mut Command, name: &str) -> Result<String> {
    let mut errors = tempfile::tempfile().context("cannot make a temporary file")?;
    let output = program::run_with_stderr(command.stderr(errors.try_clone()?), &[], DEADLINE)?;
    let mut complaint = Vec::new();
    errors.rewind()?;
    errors.take(text::MAX_INPUT_BYTES as u64).read_to_end(&mut complaint)?;
    let complaint = text::sanitize(&String::from_utf8_lossy(&complaint), text::DETAIL);
    let complaint = complaint.unwrap_or(output.status.to_string());
    let way_out = match complaint.rsplit(' ').next() {
        Some("(-1743)") => "; allow it in System Settings > Privacy & Security > Automation",
        Some("(-2740)" | "(-2741)") => "; this version of the terminal cannot be scripted, so update it",
        _ => "",
    };
    ensure!(output.status.success(), "{name} failed: {complaint}{way_out}");
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
