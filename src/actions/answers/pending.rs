//! What both ends of an answer check.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use crate::engine::client;
use crate::session::{Ask, Board, Key, Session, Verdict};
use crate::system::{Home, digest, file};

pub const OFF: &str = "answering is off; `burgee config set answers.enabled true` turns it on";
const MAX_FILE_BYTES: u64 = 1 << 20;
const REPORTED_WITHIN: Duration = Duration::from_secs(12);

/// The dialog that has this request. A subagent's is on its parent's row.
pub fn dialog<'a>(board: &'a Board, id: &str) -> Option<(&'a Session, &'a Ask)> {
    let mut asks = board.live().flat_map(|session| session.asks.iter().map(move |ask| (session, ask)));
    asks.find(|(_, ask)| ask.request.as_ref().is_some_and(|request| request.id == id))
}

/// Fails unless the dialog takes this answer now.
pub fn check(session: &Session, ask: &Ask, verdict: &Verdict) -> Result<()> {
    session.request_for(ask).context("it has no request")?.check(verdict).map_err(anyhow::Error::msg)?;
    if let Some((path, shown)) = ask.terms.file.as_ref().filter(|_| verdict.approves()) {
        let now = file::read_text(path, MAX_FILE_BYTES).ok().flatten();
        ensure!(
            now.is_some_and(|text| digest(&text.as_str()) == *shown),
            "the plan has changed on disk since it was shown; approve it in its terminal, or send it back"
        );
    }
    Ok(())
}

/// Waits for the agent's own events to settle something. `None` if they do not in time.
pub fn outcome<T>(home: &Home, key: &Key, judge: impl Fn(&Session) -> Option<T>) -> Option<T> {
    let began = Instant::now();
    loop {
        let outcome = judge(client::refresh(home).board.get(key)?);
        if outcome.is_some() || began.elapsed() > REPORTED_WITHIN {
            return outcome;
        }
        std::thread::sleep(Duration::from_millis(50).max(began.elapsed() / 10));
    }
}
