//! Background work belongs to the process, so it passes to the conversation that follows a /clear.

use serde::{Deserialize, Serialize};

use super::Board;
use crate::session::{Key, Millis, Ongoing, Session, Signal, Subagent, Via};

/// The next conversation opens within this, by each source's account.
const OPENS_WITHIN: Millis = 3000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Handover {
    from: Key,
    pid: u32,
    at: Millis,
    subagents: Vec<Subagent>,
    ongoing: Option<Ongoing>,
    leads_team: Option<String>,
}

impl Handover {
    /// What the session would leave running if it ended now.
    pub(super) fn of(session: &Session, at: Millis) -> Option<Self> {
        let facts = &session.facts;
        let pid = session.sole_process()?.pid;
        let (subagents, ongoing) = (session.lasting_subagents(), session.evidence.ongoing);
        let has_work =
            !subagents.is_empty() || session.ongoing().has_subagents() || facts.leads_team.is_some();
        has_work.then(|| Self {
            from: session.key.clone(),
            pid,
            at,
            subagents,
            ongoing,
            leads_team: facts.leads_team.clone(),
        })
    }
}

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
