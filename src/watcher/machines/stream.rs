//! One connection: its program, and the frames that it prints, within limits of size, rate and silence.

use std::time::Duration;

use anyhow::{Context, Result};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, ChildStderr, ChildStdout};
use tokio::time::{Instant, sleep_until, timeout};

use crate::config::machines::Machine;
use crate::remote::failure::{self, Failure};
use crate::remote::route;
use crate::remote::wire::{Frame, MAX_LINE, Receipt, SILENCE};
use crate::session::Millis;
use crate::system::children::Group;
use crate::system::{Home, clock};
use crate::tools::child;

/// More than any banner, between one frame and the next.
const MAX_NOISE: usize = 256 << 10;
/// Past either, a link is not read for the rest of the second.
const FRAMES_A_SECOND: usize = 50;
const BYTES_A_SECOND: usize = 2 * MAX_LINE;
/// The far side ends by itself once its input does.
const ENDS_WITHIN: Duration = Duration::from_millis(300);
const SECOND: Duration = Duration::from_secs(1);

pub struct Stream {
    child: Child,
    group: Option<Group>,
    stdout: BufReader<ChildStdout>,
    /// `None` once it has ended.
    stderr: Option<ChildStderr>,
    line: Vec<u8>,
    /// The end of standard error.
    complaint: Vec<u8>,
    noise: usize,
    /// By both clocks: one stands still while this machine sleeps, and the other can be set.
    heard_at: (Instant, Millis),
    /// When the current second began, and the frames and bytes in it.
    spent: (Instant, usize, usize),
}

impl Stream {
    pub fn open(home: &Home, machine: &Machine) -> Result<Self> {
        let (mut child, group) = child::spawn(route::burgee(machine, &["link"], false).command(home)?)?;
        Ok(Self {
            stdout: BufReader::new(child.stdout.take().context("its output is not piped")?),
            stderr: child.stderr.take(),
            child,
            group: Some(group),
            line: Vec::new(),
            complaint: Vec::new(),
            noise: 0,
            heard_at: (Instant::now(), clock::now()),
            spent: (Instant::now(), 0, 0),
        })
    }

    /// A machine that does not read its receipts goes without.
    pub async fn send(&mut self, receipt: &Receipt) {
        if let (Some(input), Ok(line)) = (&mut self.child.stdin, serde_json::to_string(receipt)) {
            _ = timeout(ENDS_WITHIN, input.write((line + "\n").as_bytes())).await;
        }
    }

    /// Other lines than frames are passed over. Safe to cancel.
    pub async fn next(&mut self) -> Result<Frame, Failure> {
        loop {
            if self.spent.1 > FRAMES_A_SECOND || self.spent.2 > BYTES_A_SECOND {
                sleep_until(self.spent.0 + SECOND).await;
            }
            if self.spent.0.elapsed() >= SECOND {
                self.spent = (Instant::now(), 0, 0);
            }
            let slept = Duration::from_millis((clock::now() - self.heard_at.1).max(0).unsigned_abs());
            let left = SILENCE
                .checked_sub(self.heard_at.0.elapsed().max(slept))
                .ok_or_else(|| Failure::silent(&self.complaint))?;
            let mut rest = (&mut self.stdout).take((MAX_LINE + 1 - self.line.len()) as u64);
            let read = tokio::select! {
                read = timeout(left, rest.read_until(b'\n', &mut self.line)) => read.ok(),
                Some(length) = read_complaint(&mut self.stderr, &mut self.complaint) => {
                    self.noise += length;
                    None
                }
            };
            if self.line.ends_with(b"\n") {
                let line = std::mem::take(&mut self.line);
                self.spent.2 += line.len();
                if let Some(frame) = Frame::parse(&line) {
                    (self.noise, self.heard_at) = (0, (Instant::now(), clock::now()));
                    self.spent.1 += 1;
                    return frame;
                }
                self.noise += line.len();
            } else if read.is_some() && self.line.len() <= MAX_LINE {
                return Err(self.why_it_ended().await);
            }
            if self.noise > MAX_NOISE || self.line.len() > MAX_LINE {
                return Err(Failure::other(
                    "it sends something other than burgee's rows; check its login scripts",
                ));
            }
        }
    }

    async fn why_it_ended(&mut self) -> Failure {
        let code = self.end().await;
        let read_all =
            async { while read_complaint(&mut self.stderr, &mut self.complaint).await.is_some() {} };
        _ = timeout(ENDS_WITHIN, read_all).await;
        Failure::of(&self.complaint, code)
    }

    /// Ends the program and all that it started. Returns its exit code if it went by itself.
    pub async fn end(&mut self) -> Option<i32> {
        self.child.stdin = None;
        let status = timeout(ENDS_WITHIN, self.child.wait()).await;
        self.group = None;
        status.ok()?.ok()?.code()
    }
}

/// How much was read; `None` at the end.
async fn read_complaint(stderr: &mut Option<ChildStderr>, complaint: &mut Vec<u8>) -> Option<usize> {
    let length = stderr.as_mut()?.read_buf(complaint).await.unwrap_or(0);
    stderr.take_if(|_| length == 0);
    complaint.drain(..complaint.len().saturating_sub(failure::MAX_BYTES));
    (length > 0).then_some(length)
}
