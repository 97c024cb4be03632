//! Which of a session's signals bear on its [`Spending`].

use super::model::Turn;
use super::spending::Spending;
use super::{Session, Signal, Via};

impl Session {
    pub(super) fn spending(&mut self) -> &mut Spending {
        self.spending.get_or_insert_with(|| Spending::of_total(self.facts.cost_usd.unwrap_or(0.0)))
    }

    /// Before the signals are recorded. Returns whether they state a cost.
    pub(super) fn prepare_for_cost(&mut self, signals: &[Signal], via: Via) -> bool {
        let states_cost = signals.iter().any(|signal| match signal {
            Signal::Facts(facts) => facts.cost_usd.is_some(),
            signal => matches!(signal, Signal::Spent(_)),
        });
        // A registry calls every session that it finds resumed, so a hook knows better.
        let is_believed = via == Via::Hook || self.hooked_at().is_none();
        for signal in signals {
            if let (Signal::Opened { resumed }, true) = (signal, is_believed) {
                self.spending().is_reopened = *resumed || states_cost;
            }
        }
        if states_cost {
            self.spending();
        }
        states_cost
    }

    pub(super) fn count_cost(&mut self, via: Via) {
        let (total, pid) = (self.facts.cost_usd.unwrap_or(0.0), self.facts.process.map(|it| it.pid));
        let has_worked = self.evidence.turn != Turn::Unknown || !self.is_live();
        let is_history = via == Via::Log && self.is_live() && self.hooked_at().is_none();
        // A fork's total grows while its history is copied, before its first prompt.
        let is_unused = !self.used;
        match self.spending() {
            spending if is_history => spending.recall(total),
            spending => {
                spending.is_reopened |= is_unused;
                spending.state(pid, total, has_worked && !is_unused);
            }
        }
    }
}
