//! Background work belongs to the process, so it passes to the conversation that follows a /clear.

use super::Board;
use crate::session::handover::Handover;
use crate::session::{Key, Millis, Signal, Via};

/// The next conversation opens within this, by each source's account.
const OPENS_WITHIN: Millis = 3000;

impl Board {
    pub(super) fn leave_work(&mut self, work: Option<Handover>) {
        let Some(work) = work else { return };
        self.handovers.retain(|other| other.pid != work.pid && (work.at - other.at).abs() < OPENS_WITHIN);
        self.handovers.push(work);
    }

    /// The handover stays, because each source announces the opening and each announcement resets the session.
    pub(super) fn take_over_work(&mut self, key: &Key, at: Millis) {
        let Ok(index) = self.position(key) else { return };
        let session = &mut self.sessions[index];
        let pid = session.facts.process.map(|process| process.pid);
        let is_ours = |work: &&Handover| {
            Some(work.pid) == pid && work.from != *key && (at - work.at).abs() < OPENS_WITHIN
        };
        let Some(work) = self.handovers.iter().find(is_ours).cloned() else { return };
        session.facts.leads_team = work.leads_team;
        let subagents = work.subagents.into_iter().map(Signal::SubagentStarted);
        self.step(index, subagents.chain(work.ongoing.map(Signal::Ongoing)).collect(), Via::Other, at);
    }
}
