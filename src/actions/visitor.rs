//! Acting for a user who is at another machine: nothing here is raised or opened, except in tmux.
//!
//! The two ends of an ssh or `exec` connection share no name that survives a jump host or NAT, but they began at
//! nearly the same moment. So the visitor's terminals are known by their ages.

use std::cell::Cell;

use anyhow::{Context, Result};

use crate::session::{Facts, Millis};
use crate::system::process;

/// By how much a login here can be younger than its terminal: a password takes time to type. It can seem older,
/// since the terminals' ages were taken before this connection was made.
const LAG: std::ops::RangeInclusive<Millis> = -10_000..=120_000;
const MAX_ANCESTORS: usize = 32;

#[derive(Default)]
pub struct Visitor {
    pub terminals: Vec<Millis>,
    /// The one that shows what was asked for.
    pub chosen: Cell<Option<usize>>,
    /// The agent that took a new session's id.
    pub agent: Cell<Option<&'static str>>,
}

impl Visitor {
    /// The terminal that a process runs in, with how far their ages are apart.
    pub(super) fn terminal_of(&self, pid: u32) -> Option<(Millis, usize)> {
        let tty = process::tty(pid)?;
        let parent = |pid: &u32| {
            Some(process::info(*pid)?.parent).filter(|it| process::tty(*it).as_ref() == Some(&tty))
        };
        let age = process::age(std::iter::successors(Some(pid), parent).take(MAX_ANCESTORS).last()?)?;
        let lags = self.terminals.iter().map(|terminal| terminal.saturating_sub(age)).zip(0..);
        lags.filter(|(lag, _)| LAG.contains(lag)).map(|(lag, index)| (lag.abs(), index)).min()
    }

    /// For a session that is not in tmux.
    pub(super) fn show_process(&self, facts: &Facts) -> Result<()> {
        let found = facts.process.and_then(|held| self.terminal_of(held.pid));
        self.chosen
            .set(Some(found.context("it is not in tmux, and none of your terminals here shows it")?.1));
        Ok(())
    }
}
