//! What the machine itself says about the sessions.

use std::collections::BTreeMap;
use std::path::Path;

use crate::session::{Board, Event, Facts, Millis, Session, Signal, Via};
use crate::system::process;
use crate::tools::git;

/// Ends the sessions whose process is gone.
pub(super) fn processes(board: &mut Board, now: Millis) {
    let left = |session: &Session| {
        let dead = session.facts.process.filter(|held| !process::is_alive(*held))?;
        Some(Event::new(session.key.clone(), now, Via::Other, vec![Signal::Left { pid: dead.pid }]))
    };
    let findings: Vec<_> = board.live().filter_map(left).collect();
    findings.into_iter().for_each(|event| board.apply(event));
}

/// Reads the project and branch of the wanted sessions.
pub(super) fn checkouts(board: &mut Board, now: Millis, wanted: impl Fn(&Session) -> bool) {
    let mut read = BTreeMap::<&Path, git::Checkout>::new();
    let mut findings = Vec::new();
    for session in board.sessions().iter().filter(|session| session.facts.bead.is_none() && wanted(session)) {
        let facts = &session.facts;
        let Some(cwd) = facts.cwd.as_deref() else { continue };
        let found = read.entry(cwd).or_insert_with(|| git::checkout(cwd));
        // A folder that is not here, or no longer, says nothing against what is known.
        let kept = || facts.branch.clone().map(|known| if cwd.is_dir() { String::new() } else { known });
        let branch = found.branch.clone().or_else(kept);
        if found.project.is_some() && (&found.project, &branch) != (&facts.project, &facts.branch) {
            let facts = Facts { project: found.project.clone(), branch, ..Facts::default() };
            findings.push(Event::new(session.key.clone(), now, Via::Other, vec![Signal::facts(facts)]));
        }
    }
    findings.into_iter().for_each(|event| board.apply(event));
}
