//! The one refresh: gathers events from the spool and every source, and reduces them onto the stored board.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{Snapshot, probe, transcripts};
use crate::agents::tail::Cursor;
use crate::agents::{self, Poll, WatchList, accounts};
use crate::config::Config;
use crate::session::{Board, Event, MAX_LIVE, Millis, Problem, Via};
use crate::store::{Document, Home, spool};
use crate::system::clock;
use crate::system::file::{self, Stamp};

/// The board, and how far each source has been read.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Stored {
    pub board: Board,
    /// By `agent/id`.
    cursors: BTreeMap<String, Cursor>,
    /// What each source wants to remember between polls.
    notes: BTreeMap<String, serde_json::Value>,
    /// Spool records that are in the board already: a crash can come between saving and deleting them.
    applied: BTreeSet<String>,
}

impl Document for Stored {
    const FILE: &str = "state.json";
    const VERSION: u32 = 1;
}

/// The same file, for readers that need only the board. Never saved.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct BoardOnly {
    pub board: Board,
}

impl Document for BoardOnly {
    const FILE: &str = Stored::FILE;
    const VERSION: u32 = Stored::VERSION;
}

/// Keeps the state in memory between refreshes, and reloads it only when another process has saved.
#[derive(Default)]
pub struct Refresher {
    stored: Stored,
    /// Identifies the file that `stored` matches.
    stamp: Option<Stamp>,
    unsaved: bool,
}

impl Refresher {
    /// Also says which files the next change will show in.
    pub fn refresh(&mut self, home: &Home) -> (Snapshot, WatchList) {
        let (config, mut problems) = Config::load(home);
        let mut note = |error: anyhow::Error| problems.push(Problem::new("state", error));
        // With a read-only or full disk the truth is still worked out, only not kept.
        let lock = Stored::lock(home).map_err(&mut note).ok();
        let on_disk = Stamp::at(&Stored::path(home));
        if on_disk.is_some() && on_disk != self.stamp {
            let load = if lock.is_some() { Stored::load_or_set_aside } else { Stored::load };
            self.stored = load(home).map_err(&mut note).unwrap_or_default();
        }
        let records = spool::pending(home);
        let before = self.stored.clone();
        let watch_list = self.stored.take_in(home, &config, &records);
        let lost = on_disk.is_none() && self.stored != Stored::default();
        self.unsaved |= lost || self.stored != before;
        if lock.is_some() && self.unsaved {
            self.unsaved = self.stored.save(home).map_err(&mut note).is_err();
        }
        self.stamp = Stamp::at(&Stored::path(home));
        if lock.is_some() && !self.unsaved {
            records.iter().for_each(|record| _ = fs::remove_file(record));
        }
        (Snapshot::new(home, config, self.stored.board.clone(), problems), watch_list)
    }
}

impl Stored {
    pub fn notes_of(&self, source: &str) -> &serde_json::Value {
        self.notes.get(source).unwrap_or(&serde_json::Value::Null)
    }

    fn take_in(&mut self, home: &Home, config: &Config, records: &[PathBuf]) -> WatchList {
        let unapplied = records.iter().filter(|record| !self.applied.contains(file::name(record)));
        let mut events: Vec<_> = unapplied.flat_map(|record| spool::read(record)).collect();
        if !records.is_empty() {
            self.applied = records.iter().map(|record| file::name(record).to_owned()).collect();
        }
        events.iter().for_each(|event| self.board.note_account(event));
        accounts::discover(home, config, &mut self.board);
        agents::ALL.iter().for_each(|agent| agent.note_logins(home, &mut self.board, clock::now()));

        let mut watch_list = WatchList::default();
        self.board.problems = accounts::problems(home, config);
        for source in agents::ALL {
            self.poll(*source, home, config, &mut events, &mut watch_list);
        }
        transcripts::read(&self.board, &mut self.cursors, &mut events);

        let now = clock::now();
        let news = events.iter().filter(|event| event.via != Via::Log && !event.signals.is_empty());
        self.board.rewind(now, news.map(|event| event.at).fold(now, Millis::min));
        events.iter_mut().for_each(|event| event.at = event.at.min(now));
        events.sort_by_key(|event| event.at);
        events.into_iter().for_each(|event| self.board.apply(event));
        self.board.advance(now);
        probe::processes(&mut self.board, now);
        probe::checkouts(&mut self.board, now, |session| {
            session.is_live() || session.facts.project.is_none()
        });

        if self.board.is_full() {
            let message = format!("only {MAX_LIVE} sessions can be open at once; newer ones are not shown");
            self.board.problems.push(Problem::new("state", message));
        }
        let live: BTreeSet<_> = self.board.live().map(|session| session.key.to_string()).collect();
        self.cursors.retain(|key, _| live.contains(key));
        watch_list.paths.extend(self.board.live().filter_map(|session| session.facts.transcript.clone()));
        watch_list.again_at = watch_list.again_at.into_iter().chain(self.board.next_follow_up()).min();
        watch_list
    }

    fn poll(
        &mut self,
        source: &dyn agents::Agent,
        home: &Home,
        config: &Config,
        events: &mut Vec<Event>,
        watch_list: &mut WatchList,
    ) {
        let name = source.name();
        let mut notes = self.notes.remove(name).unwrap_or_default();
        let mut problems = Vec::new();
        let (board, now) = (&self.board, clock::now());
        source.poll(&mut Poll {
            home,
            config,
            board,
            now,
            notes: &mut notes,
            events,
            watch_list,
            problems: &mut problems,
        });
        self.board.problems.extend(problems.iter().take(5).map(|error| Problem::new(name, error)));
        if !notes.is_null() {
            self.notes.insert(name.into(), notes);
        }
    }
}
