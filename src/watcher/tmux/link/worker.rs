//! A link's thread, and what it does while its server hangs or fails.

use std::io::PipeReader;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::mpsc::{Receiver, Sender, TryRecvError};
use std::time::{Duration, Instant};

use anyhow::Result;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{Pid, Signal, kill_process_group};

use super::{Layout, Options, options};
use crate::session::Process;
use crate::store::{Home, log, spool};
use crate::system::process;
use crate::tools::program::{self, TimedOut};
use crate::tools::tmux::{self, NoServer, Server};

const MAX_DEADLINE: Duration = Duration::from_secs(60);

pub struct Worker {
    home: Home,
    socket: PathBuf,
    outbox: Sender<Layout>,
    closed: Option<PipeReader>,
    layout: Layout,
    process: Option<Process>,
    /// What the server is known to hold.
    shown: Options,
    /// Doubles at each failure in a row.
    deadline: Duration,
    last_refusal: Option<String>,
}

impl Worker {
    pub fn new(home: &Home, socket: &Path, outbox: Sender<Layout>, closed: Option<PipeReader>) -> Self {
        Self {
            home: home.clone(),
            socket: socket.into(),
            outbox,
            closed,
            layout: Layout::default(),
            process: None,
            shown: Options::new(),
            deadline: tmux::DEADLINE,
            last_refusal: None,
        }
    }

    pub fn serve(mut self, inbox: &Receiver<Options>) {
        let mut next = inbox.recv().ok();
        while let Some(oldest) = next {
            let mut wanted = inbox.try_iter().last().unwrap_or(oldest);
            let Err(error) = self.apply(&wanted) else {
                self.deadline = tmux::DEADLINE;
                next = inbox.recv().ok();
                continue;
            };
            // A server that has exited leaves its socket behind. On macOS a hung one refuses connections too.
            if error.is::<NoServer>() && !self.process.is_some_and(process::is_alive) {
                return;
            }
            let is_hung = error.is::<TimedOut>();
            if self.deadline == tmux::DEADLINE {
                log::note(&self.home, format!("cannot update {}: {error:#}", self.socket.display()));
            }
            self.shown.clear();
            loop {
                let is_worth_trying = self.back_off(is_hung);
                let Some(newest) = newest(inbox, wanted) else { return };
                wanted = newest;
                if is_worth_trying {
                    break;
                }
            }
            next = Some(wanted);
        }
    }

    fn apply(&mut self, wanted: &Options) -> Result<()> {
        let server = Server::at(&self.home, &self.socket)?.waiting(self.deadline);
        let applied = options::apply(&server, &self.socket, &self.shown, wanted)?;
        self.shown.clone_from(wanted);
        if let Some(refusal) = applied.refusal.map(|refusal| format!("{refusal:#}"))
            && self.last_refusal.replace(refusal.clone()).as_ref() != Some(&refusal)
        {
            log::note(&self.home, refusal);
        }
        if applied.layout != self.layout {
            self.layout = applied.layout;
            if self.outbox.send(self.layout.clone()).is_ok() {
                spool::poke(&self.home);
            }
        }
        if self.process.is_none() {
            self.process = Some(process::identify(self.layout.server_pid));
            if let Ok(commands) = std::fs::read(tmux::stand_in_config(&self.home)) {
                _ = program::run(server.command().args(["source-file", "-"]), &commands, MAX_DEADLINE / 6);
            }
        }
        Ok(())
    }

    /// Waits before the next try. A hung server is sent a question and no values, which it would set late.
    /// Returns false if it has not answered.
    fn back_off(&mut self, is_hung: bool) -> bool {
        let pause = self.deadline / 2;
        self.deadline = (self.deadline * 2).min(MAX_DEADLINE);
        let ask = || {
            let mut command = Server::at(&self.home, &self.socket).ok()?.command();
            command.args(["display-message", "-p", "."]).process_group(0);
            command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().ok()
        };
        let mut question = is_hung.then(ask).flatten();
        let until = Instant::now() + if question.is_some() { self.deadline } else { pause };
        let answer = question.as_ref().and_then(|child| child.stdout.as_ref());
        let mut ends = Vec::from_iter(answer.map(|pipe| PollFd::new(pipe, PollFlags::IN)));
        ends.extend(self.closed.as_ref().map(|pipe| PollFd::new(pipe, PollFlags::IN)));
        let left = || Timespec::try_from(until.saturating_duration_since(Instant::now())).ok();
        let woke =
            rustix::io::retry_on_intr(|| poll(&mut ends, left().as_ref())).is_ok_and(|ready| ready > 0);
        let Some(child) = &mut question else { return true };
        _ = kill_process_group(Pid::from_child(child), Signal::KILL);
        _ = child.wait();
        woke
    }
}

/// `None` once the link is closed.
fn newest(inbox: &Receiver<Options>, mut wanted: Options) -> Option<Options> {
    loop {
        match inbox.try_recv() {
            Ok(newer) => wanted = newer,
            Err(TryRecvError::Empty) => return Some(wanted),
            Err(TryRecvError::Disconnected) => return None,
        }
    }
}
