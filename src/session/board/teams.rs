//! A teammate in its own process has its own row. While it works it also counts as its lead's subagent.

use super::Board;
use crate::session::{Millis, Session, Signal, Subagent, Teammate, Via};

impl Board {
    /// `before` is what [`Session::working_teammate`] said before the session's latest step.
    pub(super) fn tell_lead(&mut self, index: usize, before: Option<Teammate>, at: Millis) {
        let (team, signal) = match (before, self.sessions[index].working_teammate()) {
            (None, Some(Teammate { name, team })) => {
                let id = Teammate::subagent_id(&name);
                (team, Signal::SubagentStarted(Subagent { id, name: Some(name), background: false }))
            }
            (Some(Teammate { name, team }), None) => {
                (team, Signal::SubagentStopped { id: Teammate::subagent_id(&name) })
            }
            (None, None) | (Some(_), Some(_)) => return,
        };
        let leads = |it: &Session| {
            it.is_live() && it.facts.teammate.is_none() && it.facts.leads_team.as_ref() == Some(&team)
        };
        if let Some(lead) = self.sessions.iter().position(leads) {
            self.step(lead, vec![signal], Via::Other, at);
        }
    }

    /// A teammate counts from its launch, so one that never started must be dropped when the lead goes quiet.
    pub(super) fn drop_absent_teammates(&mut self, index: usize, at: Millis) {
        let lead = &self.sessions[index];
        let Some(team) = &lead.facts.leads_team else { return };
        let members =
            self.sessions.iter().filter_map(Session::working_teammate).filter(|member| member.team == *team);
        let working: Vec<_> = members.map(|member| Teammate::subagent_id(&member.name)).collect();
        let ids = lead.subagents.iter().map(|subagent| subagent.id.clone());
        let absent = ids.filter(|id| id.starts_with(Teammate::ID_PREFIX) && !working.contains(id));
        self.step(index, absent.map(|id| Signal::SubagentStopped { id }).collect(), Via::Other, at);
    }
}
