//! The board forgets old conversations and can be rebuilt, so the ones filed by hand are copied here.

use std::collections::BTreeSet;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{Arrangement, Expected, Filing};
use crate::session::{Board, Millis, Session};
use crate::system::{Document, Home};

/// Codex gives a session its id only at the first prompt.
const EXPECTED_WITHIN: Millis = 3_600_000;
/// A session missing from the board for less than this may only be waiting for a rebuild.
const GONE_FOR_GOOD: Millis = 7 * 86_400_000;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Kept(pub Vec<Session>);

impl Document for Kept {
    const FILE: &str = "kept.json";
    const VERSION: u32 = 1;
    const PRECIOUS: bool = true;
    const CHOICES: bool = true;
}

/// Files the sessions that were expected, drops marks that have run out, and copies what has ended.
/// Takes no lock and writes nothing unless there is something to do.
pub fn keep_up(home: &Home, board: &Board, now: Millis) -> Result<()> {
    // With the arrangement moved away to be corrected, every copy would look unwanted.
    if !Arrangement::path(home).exists() {
        return Ok(());
    }
    let before = Arrangement::load(home)?;
    let mut arrangement = before.clone();
    arrangement.catch_up(board, now);
    if arrangement != before {
        arrangement = Arrangement::change(home, |arrangement| {
            arrangement.catch_up(board, now);
            Ok(arrangement.clone())
        })?;
    }
    let before = Kept::load(home)?;
    if before.following(&arrangement, board) != before {
        Kept::update(home, |kept| {
            *kept = kept.following(&Arrangement::load(home)?, board);
            Ok(())
        })?;
    }
    Ok(())
}

impl Kept {
    fn following(&self, arrangement: &Arrangement, board: &Board) -> Self {
        let is_filed = |session: &&Session| {
            let marks = arrangement.sessions.get(&session.key.to_string());
            marks.is_some_and(|marks| matches!(marks.filing, Filing::In(_)))
        };
        // One that is open again keeps its copy until it ends: the board could be lost before then.
        // A machine that shares the home may have copied a later end.
        let stands = |copy: &&Session| {
            board.get(&copy.key).is_none_or(|own| own.is_live() || own.active_at < copy.active_at)
        };
        let older: Vec<_> = self.0.iter().filter(stands).collect();
        let ended = board.sessions().iter().filter(|session| !session.is_live()).filter(is_filed);
        let newer = ended.filter(|session| !older.iter().any(|copy| copy.key == session.key));
        let mut sessions: Vec<_> = older.iter().copied().filter(is_filed).chain(newer).cloned().collect();
        sessions.iter_mut().for_each(|session| (session.plan, session.reply) = Default::default());
        sessions.sort_by(|a, b| a.key.cmp(&b.key));
        Self(sessions)
    }
}

impl Arrangement {
    fn catch_up(&mut self, board: &Board, now: Millis) {
        for expected in std::mem::take(&mut self.expected) {
            let is_unfiled = |session: &&Session| {
                self.sessions.get(&session.key.to_string()).is_none_or(|marks| marks.filing == Filing::ByRule)
            };
            let arrived = board.sessions().iter().filter(is_unfiled).find(|session| expected.is(session));
            match arrived {
                _ if now - expected.at > EXPECTED_WITHIN => {}
                Some(session) => self.file(&session.key, Filing::In(expected.folder)),
                None => self.expected.push(expected),
            }
        }
        for session in board.sessions() {
            if let Some(marks) = self.sessions.get_mut(&session.key.to_string()) {
                marks.hidden_at.take_if(|at| session.active_at > *at);
                marks.shown_at.take_if(|at| session.active_at > *at);
            }
        }
        let known: BTreeSet<_> = board.sessions().iter().map(|session| session.key.to_string()).collect();
        for (key, marks) in &mut self.sessions {
            if !known.contains(key) && !matches!(marks.filing, Filing::In(_)) {
                marks.hidden_at.take_if(|at| now - *at > GONE_FOR_GOOD);
                marks.shown_at.take_if(|at| now - *at > GONE_FOR_GOOD);
            }
        }
    }
}

impl Expected {
    fn is(&self, session: &Session) -> bool {
        session.key.agent == self.agent
            && session.home_dir() == Some(&self.dir)
            && !session.is_unattended()
            && !self.others.contains(&session.key.to_string())
    }
}
