//! Running the steps of a route.

use std::io::{Read, Seek};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};

use super::routes::Step;
use crate::session::text;
use crate::store::Home;
use crate::tools::program;

/// Long enough for the user to answer macOS's first request for Automation consent.
const DEADLINE: Duration = Duration::from_secs(60);
/// A window that cannot open makes its program exit within this.
const FAILS_WITHIN: Duration = Duration::from_millis(500);

/// Tries each until one works. The error is that of the first whose program exists.
pub fn first_that_works(home: &Home, alternatives: &[Step]) -> Result<()> {
    let mut first_error = None;
    for step in alternatives {
        match program::find(home, &step.program).map(|path| run(path, step)) {
            Some(Ok(())) => return Ok(()),
            Some(Err(error)) => _ = first_error.get_or_insert(error),
            None => {}
        }
    }
    Err(first_error.unwrap_or_else(|| match alternatives.first() {
        Some(step) => anyhow!("cannot find {}; put it on PATH", step.program),
        None => anyhow!("burgee cannot drive its terminal"),
    }))
}

fn run(path: PathBuf, step: &Step) -> Result<()> {
    let mut command = Command::new(path);
    // A new terminal is not inside our tmux pane, and must not seem to be.
    command.args(&step.args).envs(step.variable.clone()).env_remove("TMUX").env_remove("TMUX_PANE");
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

/// What a program prints. If it fails, the error carries its own complaint.
pub fn output(command: &mut Command, name: &str) -> Result<String> {
    let mut errors = tempfile::tempfile().context("cannot make a temporary file")?;
    let output = program::run_with_stderr(command.stderr(errors.try_clone()?), &[], DEADLINE)?;
    let mut complaint = Vec::new();
    errors.rewind()?;
    errors.take(text::MAX_INPUT_BYTES as u64).read_to_end(&mut complaint)?;
    let complaint = text::sanitize(&String::from_utf8_lossy(&complaint), text::DETAIL);
    ensure!(output.status.success(), "{name} failed: {}", complaint.unwrap_or(output.status.to_string()));
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
