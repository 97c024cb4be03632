//! Running a program from a tokio task. Cancelling the task kills the program and its children.

use std::io;
use std::process::{Command, ExitStatus, Stdio};
use std::time::Duration;

use anyhow::{Context, Result};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};

use super::run::{MAX_OUTPUT, TimedOut};
use crate::system::children::Group;

const MAX_STDERR: u64 = 4096;

pub struct Finished {
    pub status: ExitStatus,
    pub stdout: Vec<u8>,
    /// Only its start.
    pub stderr: Vec<u8>,
}

/// Starts `command` in a process group of its own, with all three streams piped.
pub fn spawn(command: Command) -> Result<(tokio::process::Child, Group)> {
    let name = command.get_program().display().to_string();
    let mut command = tokio::process::Command::from(command);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).process_group(0);
    let child = command.spawn().with_context(|| format!("cannot start {name}"))?;
    let group = Group::of(child.id().context("a new child has no pid")?);
    Ok((child, group))
}

/// Runs `command` with `input`. Past `limit` it is killed, and the error is [`TimedOut`].
pub async fn run(command: Command, input: &[u8], limit: Duration) -> Result<Finished> {
    let name = command.get_program().display().to_string();
    let (mut child, group) = spawn(command)?;
    let (stdin, stdout, stderr) = (child.stdin.take(), child.stdout.take(), child.stderr.take());
    let (mut printed, mut complaint) = (Vec::new(), Vec::new());
    let exchange = async {
        // It need not read its input.
        let write = async { stdin?.write_all(input).await.ok() };
        let read = async { stdout?.take(MAX_OUTPUT as u64).read_to_end(&mut printed).await.ok() };
        tokio::join!(write, read);
        let status = child.wait().await;
        // Gives the last of its standard error a turn to be read.
        tokio::task::yield_now().await;
        status
    };
    let status = tokio::select! {
        biased;
        () = keep_start(stderr, &mut complaint) => unreachable!(),
        status = tokio::time::timeout(limit, exchange) => status,
    };
    let status = status.map_err(|_| TimedOut(name.clone(), limit))?;
    let status = status.with_context(|| format!("cannot wait for {name}"))?;
    group.release();
    Ok(Finished { status, stdout: printed, stderr: complaint })
}

/// Discards the rest, and never returns: a process in the background may keep the pipe open.
async fn keep_start(pipe: Option<impl AsyncRead + Unpin>, start: &mut Vec<u8>) {
    if let Some(mut pipe) = pipe {
        let _: io::Result<_> = (&mut pipe).take(MAX_STDERR).read_to_end(start).await;
        _ = tokio::io::copy(&mut pipe, &mut tokio::io::sink()).await;
    }
    std::future::pending().await
}
