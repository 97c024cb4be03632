//! One connection: its program, and the frames that it prints, within limits of size, rate and silence.

use std::io::{ErrorKind, Read, Write};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::ioctl_fionbio;
use rustix::process::{Pid, Signal, kill_process_group};

use crate::config::machines::Machine;
use crate::remote::failure::{self, Failure};
use crate::remote::route;
use crate::remote::wire::{Frame, MAX_LINE, Receipt, SILENCE};
use crate::session::Millis;
use crate::store::Home;
use crate::system::clock;

/// More than any banner, between one frame and the next.
const MAX_NOISE: usize = 256 << 10;
/// Past either, a link is not read for the rest of the second.
const FRAMES_A_SECOND: usize = 50;
const BYTES_A_SECOND: usize = 2 * MAX_LINE;
/// The far side ends by itself once its input does.
const ENDS_WITHIN: Duration = Duration::from_millis(300);

pub enum Heard {
    Frame(Box<Frame>),
    Order(u8),
    Closed,
}

pub struct Stream {
    child: Child,
    unread: Vec<u8>,
    /// How much of that is known to hold no line break.
    searched: usize,
    complaint: Vec<u8>,
    noise: usize,
    /// By both clocks: one stands still while this machine sleeps, and the other can be set.
    heard_at: (Instant, Millis),
    /// When the current second began, and the frames and bytes in it.
    spent: (Instant, usize, usize),
}

impl Stream {
    pub fn open(home: &Home, machine: &Machine) -> Result<Self> {
        let line = route::burgee(machine, &["link"], false);
        let mut command = line.command(home)?;
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).process_group(0);
        let child = command.spawn().with_context(|| format!("cannot start {}", line.program))?;
        let stream = Self {
            child,
            unread: Vec::new(),
            searched: 0,
            complaint: Vec::new(),
            noise: 0,
            heard_at: (Instant::now(), clock::now()),
            spent: (Instant::now(), 0, 0),
        };
        stream.child.stdin.iter().try_for_each(|pipe| ioctl_fionbio(pipe, true))?;
        stream.child.stderr.iter().try_for_each(|pipe| ioctl_fionbio(pipe, true))?;
        Ok(stream)
    }

    /// A machine that does not read its receipts goes without.
    pub fn send(&mut self, receipt: &Receipt) {
        if let (Some(input), Ok(line)) = (&mut self.child.stdin, serde_json::to_string(receipt)) {
            _ = input.write((line + "\n").as_bytes());
        }
    }

    pub fn next(&mut self, mut orders: &UnixStream) -> Result<Heard, Failure> {
        loop {
            if let Some(frame) = self.frame()? {
                return Ok(Heard::Frame(frame.into()));
            }
            let slept = Duration::from_millis((clock::now() - self.heard_at.1).max(0).unsigned_abs());
            let left =
                SILENCE.checked_sub(self.heard_at.0.elapsed().max(slept)).ok_or_else(Failure::silent)?;
            let mut pipes = vec![PollFd::new(orders, PollFlags::IN)];
            pipes.extend(self.child.stdout.iter().map(|pipe| PollFd::new(pipe, PollFlags::IN)));
            pipes.extend(self.child.stderr.iter().map(|pipe| PollFd::new(pipe, PollFlags::IN)));
            _ = poll(&mut pipes, Timespec::try_from(left).ok().as_ref());
            let [has_order, has_output, has_complaint] =
                [0, 1, 2].map(|index| pipes.get(index).is_some_and(|pipe| !pipe.revents().is_empty()));
            if has_order {
                let mut order = [0];
                return Ok(if orders.read_exact(&mut order).is_ok() {
                    Heard::Order(order[0])
                } else {
                    Heard::Closed
                });
            }
            if has_complaint {
                self.read_complaint();
            }
            if has_output {
                self.read_output()?;
            }
        }
    }

    /// The next whole frame among what has been read. Other lines are passed over.
    fn frame(&mut self) -> Result<Option<Frame>, Failure> {
        let (mut start, mut found) = (0, None);
        while found.is_none()
            && let Some(length) = memchr::memchr(b'\n', &self.unread[self.searched..])
        {
            self.searched += length + 1;
            let line = &self.unread[std::mem::replace(&mut start, self.searched)..self.searched];
            found = Frame::parse(line).transpose()?;
            self.noise = if found.is_some() { 0 } else { self.noise + line.len() };
        }
        self.unread.drain(..start);
        self.searched = if found.is_some() { 0 } else { self.unread.len() };
        if self.noise > MAX_NOISE || self.searched > MAX_LINE {
            return Err(Failure::other(
                "it sends something other than burgee's rows; check its login scripts",
            ));
        }
        if found.is_some() {
            self.heard_at = (Instant::now(), clock::now());
            self.unread.shrink_to(4096);
            self.spend(1, 0);
        }
        Ok(found)
    }

    fn read_output(&mut self) -> Result<(), Failure> {
        let mut chunk = [0; 32 << 10];
        match self.child.stdout.as_mut().map_or(Ok(0), |pipe| pipe.read(&mut chunk)) {
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Ok(0) | Err(_) => {
                let code = self.end();
                while self.read_complaint() && self.noise <= MAX_NOISE {}
                return Err(Failure::of(&self.complaint, code));
            }
            Ok(length) => {
                self.unread.extend_from_slice(&chunk[..length]);
                self.spend(0, length);
            }
        }
        Ok(())
    }

    /// Keeps the end of standard error. Returns whether there was any.
    fn read_complaint(&mut self) -> bool {
        let mut chunk = [0; failure::MAX_BYTES];
        let read = self.child.stderr.as_mut().map(|pipe| pipe.read(&mut chunk));
        self.child.stderr.take_if(|_| matches!(read, Some(Ok(0))));
        let length = read.and_then(Result::ok).unwrap_or(0);
        self.noise += length;
        self.complaint.extend_from_slice(&chunk[..length]);
        self.complaint.drain(..self.complaint.len().saturating_sub(failure::MAX_BYTES));
        length > 0
    }

    fn spend(&mut self, frames: usize, bytes: usize) {
        let second = Duration::from_secs(1);
        if self.spent.0.elapsed() >= second {
            self.spent = (Instant::now(), 0, 0);
        }
        self.spent = (self.spent.0, self.spent.1 + frames, self.spent.2 + bytes);
        if self.spent.1 > FRAMES_A_SECOND || self.spent.2 > BYTES_A_SECOND {
            std::thread::sleep(second.saturating_sub(self.spent.0.elapsed()));
        }
    }

    /// Ends the program and all that it started, once. Returns its exit code if it went by itself.
    fn end(&mut self) -> Option<i32> {
        drop(self.child.stdin.take()?);
        let deadline = Instant::now() + ENDS_WITHIN;
        while matches!(self.child.try_wait(), Ok(None)) && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(5));
        }
        _ = kill_process_group(Pid::from_child(&self.child), Signal::KILL);
        // It may be another user's, as under sudo, and then it ends with its pipes.
        self.child.stdout = None;
        self.child.wait().ok()?.code()
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        self.end();
    }
}
