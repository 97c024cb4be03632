//! Finding a session by what the user typed.

use anyhow::{Result, bail};

use super::Snapshot;
use crate::session::{Session, text};

impl Snapshot {
    /// The session with this id, `agent/id`, or unique start of an id. Ended sessions count.
    pub fn find(&self, wanted: &str) -> Result<&Session> {
        let wanted = wanted.trim();
        let (agent, id) = wanted.split_once('/').map_or((None, wanted), |(agent, id)| (Some(agent), id));
        let candidates = self.board.sessions().iter().filter(|session| {
            let key = &session.key;
            !id.is_empty() && agent.is_none_or(|agent| key.agent == agent) && key.id.as_str().starts_with(id)
        });
        let (exact, partial): (Vec<_>, Vec<_>) =
            candidates.partition(|session| session.key.id.as_str() == id);
        let wanted = text::flatten(wanted);
        match &if exact.is_empty() { partial } else { exact }[..] {
            [session] => Ok(session),
            [] => bail!("no session has the id '{wanted}'; it may have closed. `burgee` lists the sessions"),
            [first, second, ..] => {
                bail!("'{wanted}' fits both {} and {}; give more of the id", first.key, second.key)
            }
        }
    }
}
