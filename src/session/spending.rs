//! How much of a stated cost was spent here. Agents state running totals, and a fork or a resumed conversation
//! starts from one that it brought along.

use serde::{Deserialize, Serialize};

use super::is_default;

const MAX_TOTALS: usize = 64;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Spending {
    /// It only grows.
    pub usd: f64,
    /// The conversation was opened again, and has stated no total since.
    #[serde(skip_serializing_if = "is_default")]
    pub is_reopened: bool,
    /// The conversation's last total above zero.
    latest: f64,
    /// The highest total from each process and each subagent, least recent first.
    totals: Vec<(String, f64)>,
}

impl Spending {
    /// For a session that was stored with only its total.
    pub fn of_total(total: f64) -> Self {
        Self { usd: total, latest: total, ..Self::default() }
    }

    /// Takes a total from one of the conversation's processes. `has_worked` if it has had a turn since it opened.
    pub fn state(&mut self, pid: Option<u32>, total: f64, has_worked: bool) {
        let source = pid.map(|pid| pid.to_string()).unwrap_or_default();
        let is_reopened = std::mem::take(&mut self.is_reopened);
        let continues = self.latest > 0.0 && total >= self.latest;
        let before = match self.take(&source).filter(|_| !is_reopened) {
            _ if total == 0.0 => 0.0,
            // A process can state zero before it has loaded the conversation.
            Some(0.0) | None if continues && has_worked => self.latest,
            Some(0.0) if continues => total,
            Some(known) => known,
            None if is_reopened || self.latest > 0.0 => total,
            None => 0.0,
        };
        self.grow(source, before, total);
        self.latest = if total > 0.0 { total } else { self.latest };
    }

    /// A total from before burgee was watching.
    pub fn recall(&mut self, total: f64) {
        self.latest = total;
    }

    /// A new subagent states zero first, so any other first total is from an earlier task.
    pub fn state_for_subagent(&mut self, id: String, total: f64) {
        let before = self.take(&id).unwrap_or(total);
        self.grow(id, before, total);
    }

    fn take(&mut self, source: &str) -> Option<f64> {
        let index = self.totals.iter().position(|(known, _)| known == source)?;
        Some(self.totals.remove(index).1)
    }

    fn grow(&mut self, source: String, before: f64, total: f64) {
        self.usd += (total - before).max(0.0);
        self.totals.push((source, total.max(before)));
        self.totals.drain(..self.totals.len().saturating_sub(MAX_TOTALS));
    }
}
