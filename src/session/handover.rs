//! What a session leaves running when it ends.

use serde::{Deserialize, Serialize};

use super::{Key, Millis, Ongoing, Session, Subagent};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Handover {
    pub(super) from: Key,
    pub(super) pid: u32,
    pub(super) at: Millis,
    pub(super) subagents: Vec<Subagent>,
    pub(super) ongoing: Option<Ongoing>,
    pub(super) leads_team: Option<String>,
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
