//! When to ask the dispatcher for its quota, and keeping the answer.

use std::path::PathBuf;

use anyhow::Result;

use crate::agents;
use crate::engine::sources::Stored;
use crate::session::Millis;
use crate::store::usage::Fetched;
use crate::system::Document;
use crate::view::Snapshot;

fn dir(snapshot: &Snapshot) -> PathBuf {
    let stored = Stored::load(&snapshot.home).unwrap_or_default();
    let (agent, dispatcher) = agents::dispatcher();
    dispatcher.dir(&snapshot.home, &snapshot.config, stored.notes_of(agent.name()))
}

pub(super) fn is_in_use(snapshot: &Snapshot) -> bool {
    is_running(snapshot) || (agents::dispatcher().1.shows_quota(&snapshot.config) && dir(snapshot).is_dir())
}

pub fn is_running(snapshot: &Snapshot) -> bool {
    let (agent, dispatcher) = agents::dispatcher();
    dispatcher.shows_quota(&snapshot.config) && snapshot.board.is_running(agent.name(), None)
}

pub(super) fn due(snapshot: &Snapshot, fetched: &Fetched, now: Millis) -> Option<Millis> {
    is_running(snapshot).then(|| fetched.quotas.attempts.rest.end(now))
}

pub(super) fn fetch(snapshot: &Snapshot) -> Result<()> {
    Fetched::update(&snapshot.home, |fetched| {
        fetched.quotas.attempts.rest(snapshot);
        Ok(())
    })?;
    let outcome = agents::dispatcher().1.quotas(&snapshot.home, &dir(snapshot));
    Fetched::update(&snapshot.home, |Fetched { quotas, .. }| {
        match outcome {
            Ok(accounts) => {
                quotas.accounts = accounts;
                quotas.attempts.succeed();
            }
            Err(error) => quotas.attempts.fail(&error.to_string()),
        }
        quotas.attempts.rest(snapshot);
        Ok(())
    })
}
