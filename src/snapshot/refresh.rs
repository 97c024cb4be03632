//! The one refresh: gathers events from the spool and the agents' files, and reduces them onto the board.
//! It reads only what `Changes` names, and holds no lock while it reads.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use super::checkouts::Checkouts;
use super::stored::{Progress, StateFile};
use super::{Board, Changes, Config, Snapshot, disk, processes, transcripts};
use crate::agents::{self, Agent, Poll, Role, WatchList, accounts};
use crate::session::{Event, Key, MAX_LIVE, Millis, Problem, Signal, Via};
use crate::store::{Home, spool};
use crate::system::background::{Background, Waker};
use crate::system::{clock, file};

/// How often to start again when another process saves first.
const MAX_ATTEMPTS: usize = 4;
const MAX_DELIVERED: usize = 1000;
const RETRY_AFTER: Millis = 1000;
const SWEEP_FILES_EVERY: Millis = 3_600_000;

pub struct Refresher {
    pub snapshot: Snapshot,
    pub role: Role,
    progress: Progress,
    file: StateFile,
    /// Spool records that are in the board, to be deleted once that is saved.
    records: Vec<PathBuf>,
    /// Events that came by another way than the spool and are not saved yet, and how many are in the board.
    delivered: (Vec<Event>, usize),
    polled: BTreeMap<&'static str, (WatchList, Vec<Problem>)>,
    checkouts: Checkouts,
    suspensions: processes::Suspensions,
    background: Background,
    patience: Duration,
    problems: Problems,
    swept_at: Millis,
}

#[derive(Default)]
struct Problems {
    config: Vec<Problem>,
    accounts: Vec<Problem>,
    disk: Vec<Problem>,
    reading: Vec<Problem>,
    saving: Option<Problem>,
}

impl Refresher {
    /// With a `waker`, a slow directory is hardly waited for, because its result can be taken in later.
    pub fn new(home: &Home, waker: Option<Waker>) -> Self {
        let patience = Duration::from_millis(if waker.is_some() { 100 } else { 1000 });
        Self {
            snapshot: Snapshot { home: home.clone(), ..Snapshot::bare(Board::default()) },
            role: Role::Watcher,
            progress: Progress::default(),
            file: StateFile::default(),
            records: Vec::new(),
            delivered: Default::default(),
            polled: BTreeMap::new(),
            checkouts: Checkouts::new(waker.clone(), patience),
            suspensions: processes::Suspensions::default(),
            background: Background::new(waker),
            patience,
            problems: Problems::default(),
            swept_at: 0,
        }
    }

    /// Queues an event for the next `take_in`, unless it is a status line's that says nothing new.
    pub fn deliver(&mut self, event: Event) {
        let (events, applied) = &mut self.delivered;
        if events.len() >= MAX_DELIVERED {
            events.remove(0);
            *applied = applied.saturating_sub(1);
        }
        if !is_repeat(&self.snapshot.board, &event) {
            events.push(event);
        }
    }

    /// Whether there are events that nothing but this process's memory holds.
    pub fn holds_unsaved_events(&self) -> bool {
        !self.delivered.0.is_empty()
    }

    pub fn unsaved_records(&self) -> usize {
        self.records.len()
    }

    pub fn cannot_save(&self) -> bool {
        self.problems.saving.is_some()
    }

    /// Brings the board in memory up to date. Returns whether anything else may have changed too.
    pub fn take_in(&mut self, changes: &Changes) -> bool {
        let home = self.snapshot.home.clone();
        let mut everything = changes.everything
            || !self.problems.reading.is_empty()
            || self.snapshot.config.settles_at.is_some_and(|at| at <= clock::now());
        self.problems.reading.clear();
        let (mut events, lost) = self.read_spool(&home, &mut everything);
        let changes = if everything { &Changes::everything() } else { changes };
        if everything {
            (self.snapshot.config, self.problems.config) = Config::load(&home);
            self.problems.disk = disk::problems(&home);
        }
        let (delivered, applied) = &mut self.delivered;
        events.extend(
            delivered[*applied..].iter().filter(|event| !is_repeat(&self.snapshot.board, event)).cloned(),
        );
        *applied = delivered.len();

        events.iter().for_each(|event| self.snapshot.board.note_account(event));
        self.poll_agents(changes, &mut events);
        let board = &mut self.snapshot.board;
        transcripts::read(board, &mut self.progress.cursors, &mut events, changes);

        let now = clock::now();
        let news = events.iter().filter(|event| event.via != Via::Log && !event.signals.is_empty());
        board.rewind(now, news.map(|event| event.at).fold(now, Millis::min));
        events.iter_mut().for_each(|event| event.at = event.at.min(now));
        events.sort_by_key(|event| event.at);
        for mut event in events {
            processes::recognize_loss(board, &mut event);
            if self.snapshot.config.retention.drops_replies {
                event.drop_reply();
            }
            agents::apply(board, event);
        }
        if self.snapshot.config.retention.erases_replies {
            board.forget_replies();
        }
        board.advance(now);
        if everything {
            processes::end_the_dead(board, now);
        }
        self.suspensions.update(board, everything, now);
        self.checkouts.update(board, &mut self.progress.troubles, changes, self.role, now);

        board.problems = self
            .problems
            .accounts
            .iter()
            .chain(self.polled.values().flat_map(|(_, problems)| problems))
            .cloned()
            .collect();
        board.problems.extend(self.checkouts.problems(board, &self.progress.troubles));
        board.problems.extend(disk::lost_events(board, &lost, now));
        if board.is_full() {
            let message = format!("only {MAX_LIVE} sessions can be open at once; newer ones are not shown");
            board.problems.push(Problem::new("state", message));
        }
        self.list_problems();
        everything
    }

    /// The new records' events. Loads the stored board first if another process has saved it.
    fn read_spool(&mut self, home: &Home, everything: &mut bool) -> (Vec<Event>, Vec<(Key, PathBuf)>) {
        let failed = |error| Problem::new("state", error);
        for attempt in 1.. {
            let mut is_current = true;
            if self.file.is_outdated(home) {
                *everything = true;
                match self.file.load(home) {
                    Ok(loaded) => {
                        (self.snapshot.board, self.progress) = loaded;
                        self.delivered.1 = 0;
                    }
                    Err(error) => {
                        self.problems.reading.push(failed(error));
                        is_current = false;
                    }
                }
            }
            let listing = match spool::list(home) {
                Ok(listing) => listing,
                Err(error) => {
                    self.problems.reading.push(failed(error));
                    break;
                }
            };
            let (mut events, mut records) = (Vec::new(), Vec::new());
            for record in listing.records {
                if !self.progress.applied.contains(file::name(&record)) {
                    match spool::read(home, &record) {
                        // A record with no events asks for a look at everything.
                        Ok(read) if read.is_empty() => *everything = true,
                        Ok(read) => events.extend(read),
                        Err(error) => {
                            self.problems.reading = vec![failed(error)];
                            continue;
                        }
                    }
                }
                records.push(record);
            }
            // Whoever saved meanwhile has deleted records that this board lacks.
            if is_current && attempt < MAX_ATTEMPTS && self.file.is_outdated(home) {
                continue;
            }
            if !records.is_empty() {
                self.progress.applied = records.iter().map(|record| file::name(record).to_owned()).collect();
            }
            self.records = records;
            return (events, listing.lost);
        }
        Default::default()
    }

    fn poll_agents(&mut self, changes: &Changes, events: &mut Vec<Event>) {
        let Snapshot { home, config, board, .. } = &mut self.snapshot;
        let now = clock::now();
        let is_due = |agent: &&dyn Agent| {
            let opens = |event: &Event| {
                let is_opened = |signal: &Signal| matches!(signal, Signal::Opened { .. });
                event.signals.iter().any(is_opened)
                    || board.get(&event.key).is_none_or(|session| !session.is_live())
            };
            let is_touched = |(watched, _): &(WatchList, _)| {
                changes.touches_any(&watched.paths)
                    || changes.touches_any(&watched.project_paths)
                    || watched.again_at.is_some_and(|at| at <= now)
            };
            changes.everything
                || self.polled.get(agent.name()).is_none_or(is_touched)
                || events.iter().any(|event| event.key.agent == agent.name() && opens(event))
        };
        let due: Vec<_> = agents::ALL.iter().copied().filter(is_due).collect();
        if !due.is_empty() {
            accounts::discover(home, config, board);
            self.problems.accounts = accounts::problems(home, config);
        }
        let has_limits =
            events.iter().flat_map(|event| &event.signals).any(|signal| matches!(signal, Signal::Limits(_)));
        if has_limits || !due.is_empty() {
            agents::ALL.iter().for_each(|agent| agent.note_logins(home, board, now));
        }

        for agent in due {
            let name = agent.name();
            let mut notes = self.progress.notes.remove(name).unwrap_or_default();
            let (mut watch_list, mut errors) = (WatchList::default(), Vec::new());
            agent.poll(&mut Poll {
                home,
                config,
                board,
                now: clock::now(),
                notes: &mut notes,
                events,
                watch_list: &mut watch_list,
                problems: &mut errors,
                role: self.role,
                background: &mut self.background,
                patience: self.patience,
            });
            let problems = errors.iter().take(5).map(|error| Problem::new(name, error)).collect();
            self.polled.insert(name, (watch_list, problems));
            if !notes.is_null() {
                self.progress.notes.insert(name.into(), notes);
            }
        }
    }

    /// Stores the board and deletes its records. With a full or read-only disk the truth is still known, only not kept.
    pub fn save(&mut self) {
        let home = &self.snapshot.home.clone();
        for _ in 0..MAX_ATTEMPTS {
            let board = &self.snapshot.board;
            let live: BTreeSet<_> = board.live().map(|session| session.key.to_string()).collect();
            self.progress.cursors.retain(|key, _| live.contains(key));
            let outcome = self.file.save(home, board, &self.progress);
            self.problems.saving = outcome.as_ref().err().map(|error| Problem::new("state", error));
            match outcome {
                Ok(true) => {
                    self.records.drain(..).for_each(|record| _ = fs::remove_file(record));
                    self.delivered = Default::default();
                    break;
                }
                Ok(false) => _ = self.take_in(&Changes::everything()),
                Err(_) => break,
            }
        }
        if (clock::now() - self.swept_at).abs() > SWEEP_FILES_EVERY {
            self.swept_at = clock::now();
            disk::sweep(home);
        }
        self.list_problems();
    }

    fn list_problems(&mut self) {
        let Problems { config, disk, reading, saving, .. } = &self.problems;
        self.snapshot.problems = config.iter().chain(disk).chain(reading).chain(saving).cloned().collect();
    }

    /// The files that the next change will show in.
    pub fn watch_list(&self) -> WatchList {
        let mut all = WatchList { project_paths: self.checkouts.heads().collect(), ..WatchList::default() };
        for (watched, _) in self.polled.values() {
            all.paths.extend(watched.paths.iter().cloned());
            all.project_paths.extend(watched.project_paths.iter().cloned());
        }
        all.paths.extend(self.snapshot.board.live().filter_map(|session| session.facts.transcript.clone()));
        all
    }

    /// When to take in again even if nothing happens.
    pub fn next_look(&self, now: Millis) -> Option<Millis> {
        let polls = self
            .polled
            .values()
            .filter_map(|(watched, _)| watched.again_at)
            .chain(self.snapshot.config.settles_at);
        let retry =
            (!self.problems.reading.is_empty() || self.checkouts.is_waiting()).then_some(now + RETRY_AFTER);
        let board = &self.snapshot.board;
        polls.chain(board.next_follow_up()).chain(self.suspensions.next_check(board)).chain(retry).min()
    }
}

fn is_repeat(board: &Board, event: &Event) -> bool {
    let recorded = board.get(&event.key).and_then(|session| session.facts.status_digest);
    recorded.is_some() && event.facts().any(|facts| facts.status_digest == recorded)
}
