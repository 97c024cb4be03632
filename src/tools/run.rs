//! Running a program with an argument list and a deadline. No thread is used, so one that hangs leaves none behind.

use std::io::{self, Read, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::ioctl_fionbio;

use crate::system::children::Group;

pub(super) const MAX_OUTPUT: usize = 4 << 20;
const DIES_WITHIN: Duration = Duration::from_millis(200);

/// Killed children that were stuck in the kernel, to be reaped later.
static UNREAPED: Mutex<Vec<Child>> = Mutex::new(Vec::new());

/// The error of a program that was killed at its deadline.
#[derive(Debug)]
pub struct TimedOut(pub(super) String, pub(super) Duration);

impl std::fmt::Display for TimedOut {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{} did not finish within {:?}", self.0, self.1)
    }
}

impl std::error::Error for TimedOut {}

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
    if let Ok(mut unreaped) = UNREAPED.lock() {
        unreaped.retain_mut(|child| matches!(child.try_wait(), Ok(None)));
    }
    let name = command.get_program().display().to_string();
    let deadline = Instant::now() + limit;
    let stdin = if input.is_empty() { Stdio::null() } else { Stdio::piped() };
    command.stdin(stdin).stdout(Stdio::piped()).process_group(0);
    let mut child = command.spawn().with_context(|| format!("cannot start {name}"))?;
    let group = Group::of(child.id());

    let printed = exchange(&mut child, input, deadline);
    let finished =
        printed.and_then(|stdout| Ok(Output { status: wait_until(&mut child, deadline)?, stdout }));
    if finished.is_ok() {
        group.release()
    } else {
        drop(group)
    }
    finished.or_else(|error| {
        if wait_until(&mut child, Instant::now() + DIES_WITHIN).is_err()
            && let Ok(mut unreaped) = UNREAPED.lock()
        {
            unreaped.push(child);
        }
        match error.kind() {
            io::ErrorKind::TimedOut => Err(TimedOut(name, limit).into()),
            _ => Err(error).with_context(|| format!("cannot wait for {name}")),
        }
    })
}

/// Writes the input while reading the output, until both have ended. Output past the limit is not read.
fn exchange(child: &mut Child, mut input: &[u8], deadline: Instant) -> io::Result<Vec<u8>> {
    let (mut stdin, mut stdout) = (child.stdin.take(), child.stdout.take());
    stdin.iter().try_for_each(|pipe| ioctl_fionbio(pipe, true))?;
    stdout.iter().try_for_each(|pipe| ioctl_fionbio(pipe, true))?;
    let mut printed = Vec::new();
    while stdin.is_some() || stdout.is_some() {
        let mut pipes = Vec::from_iter(stdout.as_ref().map(|pipe| PollFd::new(pipe, PollFlags::IN)));
        pipes.extend(stdin.as_ref().map(|pipe| PollFd::new(pipe, PollFlags::OUT)));
        let left = deadline.checked_duration_since(Instant::now()).ok_or(io::ErrorKind::TimedOut)?;
        _ = poll(&mut pipes, Timespec::try_from(left).ok().as_ref());

        if let Some(pipe) = &mut stdin {
            match pipe.write(input) {
                Ok(written) => input = &input[written..],
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
                // It need not read its input.
                Err(_) => input = &[],
            }
            stdin.take_if(|_| input.is_empty());
        }
        if let Some(pipe) = &mut stdout {
            match pipe.take((MAX_OUTPUT - printed.len()) as u64).read_to_end(&mut printed) {
                Ok(_) => stdout = None,
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
                Err(error) => return Err(error),
            }
        }
    }
    Ok(printed)
}

/// A program has nearly always exited by the time its output ends, so the first look usually succeeds.
fn wait_until(child: &mut Child, deadline: Instant) -> io::Result<ExitStatus> {
    let mut pause = Duration::from_micros(100);
    loop {
        if let Some(status) = child.try_wait()? {
            return Ok(status);
        }
        let left = deadline.checked_duration_since(Instant::now()).ok_or(io::ErrorKind::TimedOut)?;
        std::thread::sleep(pause.min(left));
        pause = (pause * 2).min(Duration::from_millis(50));
    }
}

/// What a program prints, if it succeeds in time.
pub fn output(command: &mut Command, limit: Duration) -> Result<String> {
    let Output { status, stdout } = run(command, &[], limit)?;
    ensure!(status.success(), "{} failed ({status})", command.get_program().display());
    Ok(String::from_utf8_lossy(&stdout).into_owned())
}
