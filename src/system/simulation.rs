//! A made-up clock and process table for this thread, so that a recording can drive the real sources.

use std::cell::RefCell;
use std::collections::BTreeSet;

use crate::session::Millis;

#[derive(Default)]
pub struct Simulation {
    pub now: Millis,
    /// Every pid runs this program, until it is among `ended`.
    pub command: &'static str,
    pub ended: BTreeSet<u32>,
}

thread_local! {
    static CURRENT: RefCell<Option<Simulation>> = const { RefCell::new(None) };
}

/// Runs `work` under the simulation.
pub fn run<T>(simulation: &mut Simulation, work: impl FnOnce() -> T) -> T {
    CURRENT.set(Some(std::mem::take(simulation)));
    let outcome = work();
    *simulation = CURRENT.take().unwrap_or_default();
    outcome
}

/// `None` outside a simulation.
pub(super) fn ask<T>(question: impl FnOnce(&Simulation) -> T) -> Option<T> {
    CURRENT.with_borrow(|current| current.as_ref().map(question))
}

/// One of this process's variables. A simulation has none, since they lead to the user's real files.
pub fn variable(name: &str) -> Option<String> {
    ask(|_| None).unwrap_or_else(|| std::env::var(name).ok())
}
