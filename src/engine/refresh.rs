//! The one refresh, for the watcher and for commands: reads what has changed, and hands it to the engine.
//!
//! [`Refresher::begin`] reads burgee's own files, and returns the reading of the agents' files. The caller runs
//! that on another thread, and calls [`Refresher::finish`] with the findings, or without if they do not come.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::core::{Engine, Input};
use super::sources::{
    self, AgentFiles, Bookmarks, Changes, Checkouts, Findings, Inbox, Reading, SaveOutcome, StateFile,
    Suspensions, Trouble,
};
use crate::agents::Role;
use crate::config::Config;
use crate::session::{Board, Event, Key, Millis, Problem, Via};
use crate::system::background::{Background, Waker};
use crate::system::{Home, clock};
use crate::view::{Saved, Snapshot};

/// How often to read the spool again when another process has saved meanwhile.
const MAX_ATTEMPTS: usize = 4;
const RETRY_AFTER: Millis = 1000;
const SWEEP_FILES_EVERY: Millis = 3_600_000;
const STUCK: &str =
    "the agents' files cannot be read, so sessions may be out of date; is a disk or mount stuck?";

pub struct Refresher {
    pub engine: Engine,
    home: Home,
    file: StateFile,
    inbox: Inbox,
    /// `None` while a reading is under way.
    agent_files: Option<AgentFiles>,
    /// Those of a board that was just loaded, until the next reading takes them.
    loaded_bookmarks: Option<Bookmarks>,
    checkouts: Checkouts,
    troubles: BTreeMap<PathBuf, Trouble>,
    suspensions: Suspensions,
    /// What `begin` leaves for `finish`.
    pending: (Changes, Vec<Event>, Vec<(Key, PathBuf)>),
    spool_read_at: Millis,
    /// Lines that were logged after the spool was read. They wait for the next refresh, to overtake no hook.
    early_lines: Vec<Event>,
    problems: Problems,
    swept_at: Millis,
}

#[derive(Default)]
struct Problems {
    config: Vec<Problem>,
    disk: Vec<Problem>,
    reading: Vec<Problem>,
    saving: Option<Problem>,
    sources: Vec<Problem>,
}

impl Refresher {
    /// With a `waker`, a slow directory is hardly waited for, because its result can be taken in later.
    pub fn new(home: &Home, role: Role, waker: Option<Waker>) -> Self {
        let patience = Duration::from_millis(if waker.is_some() { 100 } else { 1000 });
        Self {
            engine: Engine::new(Snapshot { home: home.clone(), ..Snapshot::bare(Board::default()) }),
            home: home.clone(),
            file: StateFile::default(),
            inbox: Inbox::default(),
            agent_files: Some(AgentFiles::new(role, Background::new(waker.clone()), patience)),
            loaded_bookmarks: None,
            checkouts: Checkouts::new(role, waker, patience),
            troubles: BTreeMap::new(),
            suspensions: Suspensions::default(),
            pending: Default::default(),
            spool_read_at: 0,
            early_lines: Vec::new(),
            problems: Problems::default(),
            swept_at: 0,
        }
    }

    pub fn snapshot(&self) -> &Snapshot {
        self.engine.snapshot()
    }

    pub fn step(&mut self, input: Input) {
        self.engine.step(input, clock::now());
    }

    /// Queues an event for the next refresh. False if it says nothing new.
    pub fn deliver(&mut self, event: Event) -> bool {
        self.inbox.deliver(event, &self.engine.snapshot().board)
    }

    /// `None` while an earlier reading is stuck. `changes` grows to everything if that turns out to be needed.
    pub fn begin(&mut self, changes: &mut Changes) -> Option<Reading> {
        changes.everything |= !std::mem::take(&mut self.problems.reading).is_empty();
        changes.everything |= self.snapshot().config.settles_at.is_some_and(|at| at <= clock::now());
        self.spool_read_at = clock::now();
        let (mut events, lost) = self.read_spool(&mut changes.everything);
        events.extend_from_slice(self.inbox.commit());
        if changes.everything {
            let (config, problems) = Config::load(&self.home);
            self.step(Input::Config(config.into()));
            (self.problems.config, self.problems.disk) = (problems, sources::disk_problems(&self.home));
        }
        self.pending = (changes.clone(), events.clone(), lost);
        let mut files = self.agent_files.take()?;
        if let Some(loaded) = self.loaded_bookmarks.take() {
            files.bookmarks = loaded;
        }
        Some(Reading { files, snapshot: self.engine.snapshot().clone(), changes: changes.clone(), events })
    }

    /// Loads the stored board first, if another process has saved it.
    fn read_spool(&mut self, everything: &mut bool) -> (Vec<Event>, Vec<(Key, PathBuf)>) {
        let failed = |error| Problem::new("state", error);
        let mut attempts = 1..MAX_ATTEMPTS;
        loop {
            if self.file.is_outdated(&self.home) {
                *everything = true;
                self.load().unwrap_or_else(|error| self.problems.reading.push(failed(error)));
            }
            let batch = self.inbox.read_spool(&self.home).unwrap_or_else(|error| {
                self.problems.reading.push(failed(error));
                Default::default()
            });
            // Whoever saved meanwhile has deleted records that this board lacks.
            let is_overtaken = self.problems.reading.is_empty() && self.file.is_outdated(&self.home);
            if !is_overtaken || attempts.next().is_none() {
                *everything |= batch.is_poked;
                self.problems.reading.extend(batch.failure.map(failed));
                return (batch.events, batch.lost);
            }
        }
    }

    fn load(&mut self) -> anyhow::Result<()> {
        let stored = self.file.load(&self.home)?;
        self.inbox.restart(stored.applied);
        self.early_lines.clear();
        self.loaded_bookmarks = Some(Bookmarks { cursors: stored.cursors, notes: stored.notes });
        self.troubles = stored.troubles;
        self.step(Input::Board(stored.board.into()));
        Ok(())
    }

    /// Without findings, the hooks' events and the processes alone count.
    pub fn finish(&mut self, findings: Option<Findings>) {
        let (changes, mut events, lost) = std::mem::take(&mut self.pending);
        if let Some(Findings { files, accounts, events: found }) = findings {
            accounts.into_iter().for_each(|accounts| self.step(Input::Accounts(accounts.into())));
            events = found;
            self.agent_files = Some(files);
        }
        let logged_since = self.spool_read_at + 1..=clock::now();
        let is_early = |event: &mut Event| event.via == Via::Log && logged_since.contains(&event.at);
        let early = events.extract_if(.., is_early).collect();
        events.splice(..0, std::mem::replace(&mut self.early_lines, early));
        let active = events.iter().map(|event| event.key.clone()).collect();
        self.step(Input::Events(events));

        let now = clock::now();
        if changes.everything {
            self.step(Input::Events(sources::deaths(&self.snapshot().board, now)));
        }
        let Snapshot { home, config, board, saved, .. } = &**self.engine.snapshot();
        let mut events = self.suspensions.check(board, changes.everything, now);
        events.extend(sources::shells(board, &active, now));
        // A project is usually on the same disk as the agents' files.
        if self.agent_files.is_some() {
            events.extend(self.checkouts.check(board, &mut self.troubles, &changes, now));
        }
        let is_outdated = changes.everything || saved.depends_on_board(board);
        let saved = is_outdated.then(|| Input::Saved(Saved::load(home, config, board).into()));
        saved.into_iter().chain([Input::Events(events)]).for_each(|input| self.step(input));

        let board = &self.snapshot().board;
        let mut problems: Vec<_> = self.agent_files.iter().flat_map(AgentFiles::problems).cloned().collect();
        problems.extend(self.checkouts.problems(board, &self.troubles));
        problems.extend(sources::lost_events(board, &lost, now));
        self.problems.sources = problems;
        self.report_problems();
    }

    /// Takes back a reading that was given up on. Refresh everything next.
    pub fn take_late(&mut self, Findings { files, mut events, .. }: Findings) {
        // A board that was loaded meanwhile has bookmarks of its own, and the same lines are read again.
        if self.loaded_bookmarks.is_none() {
            events.retain(|event| event.via != Via::Hook);
            self.step(Input::Events(events));
        }
        self.agent_files = Some(files);
    }

    /// Stores the board and deletes its records.
    pub fn save(&mut self) -> SaveOutcome {
        if !self.early_lines.is_empty() {
            return SaveOutcome::Outdated;
        }
        let Some(AgentFiles { bookmarks, .. }) = &mut self.agent_files else { return SaveOutcome::Failed };
        let board = &self.engine.snapshot().board;
        let saved = self.file.save(&self.home, board, bookmarks, &self.inbox.applied, &self.troubles);
        let problem = saved.as_ref().err().map(|error| Problem::new("state", error));
        if problem != self.problems.saving {
            self.problems.saving = problem;
            self.report_problems();
        }
        if (clock::now() - self.swept_at).abs() > SWEEP_FILES_EVERY {
            self.swept_at = clock::now();
            sources::sweep(&self.home);
        }
        let outcome = saved.unwrap_or(SaveOutcome::Failed);
        if matches!(outcome, SaveOutcome::Written | SaveOutcome::Unchanged) {
            self.inbox.clear();
        }
        outcome
    }

    fn report_problems(&mut self) {
        let Problems { config, disk, reading, saving, sources } = &self.problems;
        let stuck = self.agent_files.is_none().then(|| Problem::new("state", STUCK));
        let own = config.iter().chain(disk).chain(reading).chain(saving).cloned().chain(stuck).collect();
        self.step(Input::Problems { own, sources: sources.clone() });
    }

    /// How many directories do not answer. `doctor` and `install` read them from the saved state.
    pub fn troubles(&self) -> usize {
        self.troubles.len()
    }

    pub fn unsaved_records(&self) -> usize {
        self.inbox.unsaved_records()
    }

    /// The files that the next change will show in: the agents', and the projects'.
    pub fn watched_paths(&self) -> [Vec<&Path>; 2] {
        let lists = || self.agent_files.iter().flat_map(AgentFiles::watch_lists);
        let transcripts =
            self.snapshot().board.live().filter_map(|session| session.facts.transcript.as_ref());
        let agents = lists().flat_map(|list| &list.paths).chain(transcripts);
        let projects = lists().flat_map(|list| &list.project_paths).chain(self.checkouts.heads());
        [agents.map(PathBuf::as_path).collect(), projects.map(PathBuf::as_path).collect()]
    }

    /// When to refresh again even if nothing happens.
    pub fn next_refresh(&self, now: Millis) -> Option<Millis> {
        let polls = self.agent_files.iter().flat_map(AgentFiles::watch_lists).filter_map(|it| it.again_at);
        let retry =
            (!self.problems.reading.is_empty() || self.checkouts.is_waiting()).then_some(now + RETRY_AFTER);
        let Snapshot { board, config, .. } = self.snapshot();
        polls
            .chain(config.settles_at)
            .chain(board.next_follow_up())
            .chain(self.suspensions.next_check(board))
            .chain(retry)
            .chain(self.early_lines.first().map(|_| now))
            .min()
    }
}
