//! How commands get the current state, and change it.

mod probe;
mod refresh;
mod saved;
mod transcripts;

use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use refresh::BoardOnly;
pub use refresh::{Refresher, Stored};
use saved::Saved;
use serde_json::Value;

use crate::agents::{self, Sender};
use crate::config::Config;
use crate::session::{Board, Problem, Session, text};
use crate::store::{Document, Home, log, spool, watcher_lock};
use crate::system::clock;

/// How long a render waits for the watcher to take in events that are already spooled.
const WATCHER_PATIENCE: Duration = Duration::from_millis(60);

pub struct Snapshot {
    pub home: Home,
    pub config: Config,
    pub board: Board,
    pub saved: Saved,
    pub problems: Vec<Problem>,
}

impl Snapshot {
    /// Loads what goes with this board.
    fn new(home: &Home, config: Config, board: Board, problems: Vec<Problem>) -> Self {
        Self { saved: Saved::load(home, &config, &board), home: home.clone(), config, board, problems }
    }

    /// With the default settings and nothing saved. No file is read.
    pub fn bare(board: Board) -> Self {
        Self {
            home: Home::under("/".into()),
            config: Config::default(),
            board,
            saved: Saved::default(),
            problems: Vec::new(),
        }
    }

    /// After this process has changed a saved file.
    pub fn reloaded(&self) -> Self {
        Self::new(&self.home, self.config.clone(), self.board.clone(), self.problems.clone())
    }

    /// Reads every source now. Never fails: whatever goes wrong becomes a problem.
    pub fn refresh(home: &Home) -> Self {
        Refresher::default().refresh(home).0
    }

    /// For renders. With a live watcher it reads what that has stored, and no source.
    pub fn load_cached(home: &Home) -> Self {
        if !watcher_lock::is_held(home) {
            return Self::refresh(home);
        }
        if let Some(newest) = spool::pending(home).pop() {
            let deadline = Instant::now() + WATCHER_PATIENCE;
            while newest.exists() && Instant::now() < deadline {
                std::thread::sleep(Duration::from_micros(200));
            }
        }
        let Ok(BoardOnly { mut board }) = BoardOnly::load(home) else { return Self::refresh(home) };
        board.advance(clock::now());
        let (config, problems) = Config::load(home);
        Self::new(home, config, board, problems)
    }

    /// Records what Claude Code gave its status line, if that is news, and returns the snapshot with it applied.
    pub fn with_status_line(home: &Home, input: &Value) -> Self {
        let variables = &|name: &str| std::env::var(name).ok();
        let caller = agents::with_status_line().caller(variables);
        let sender = Sender { at: clock::now(), caller, variables, user_home: &home.user };
        let mut snapshot = Self::load_cached(home);
        let Some(event) = agents::with_status_line().status_line(input, &sender) else { return snapshot };
        let session = snapshot.board.get(&event.key);
        let recorded = session.and_then(|session| session.facts.status_digest);
        if event.facts().any(|facts| facts.status_digest != recorded) {
            if let Err(error) = spool::push(home, std::slice::from_ref(&event)) {
                log::note(home, error.context("status line"));
            }
            let key = event.key.clone();
            snapshot.board.note_account(&event);
            snapshot.board.apply(event);
            probe::checkouts(&mut snapshot.board, sender.at, |session| session.key == key);
        }
        snapshot
    }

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
