//! The agents' own files: accounts, registries and transcripts. Any of them may be on a dead mount.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use super::changes::Changes;
use super::state_file::Bookmarks;
use super::{processes, transcripts};
use crate::agents::starting::Starts;
use crate::agents::{self, Agent, Poll, Role, WatchList, accounts};
use crate::session::{Board, Event, Problem, Signal};
use crate::system::background::Background;
use crate::system::clock;
use crate::view::Snapshot;

const MAX_PROBLEMS_PER_AGENT: usize = 5;

/// What is remembered from one reading to the next.
pub struct AgentFiles {
    pub bookmarks: Bookmarks,
    role: Role,
    polled: BTreeMap<&'static str, (WatchList, Vec<Problem>)>,
    account_problems: Vec<Problem>,
    starts: Starts,
    background: Background,
    patience: Duration,
}

/// A job that owns all that it needs, so that it can run on another thread and be given up on.
pub struct Reading {
    pub(in crate::engine) files: AgentFiles,
    pub(in crate::engine) snapshot: Arc<Snapshot>,
    pub(in crate::engine) changes: Changes,
    /// The hooks' events, which may name new accounts and transcripts.
    pub(in crate::engine) events: Vec<Event>,
}

pub struct Findings {
    pub(in crate::engine) files: AgentFiles,
    /// Present if the accounts or their logins have changed.
    pub(in crate::engine) accounts: Option<Board>,
    /// Those that were found, and those of the hooks that the files have not shown to be strays.
    pub(in crate::engine) events: Vec<Event>,
}

impl Reading {
    pub fn run(self) -> Findings {
        let Self { mut files, snapshot, changes, mut events } = self;
        let is_due = |agent: &&dyn Agent| files.is_due(*agent, &snapshot.board, &changes, &events);
        let due: Vec<_> = agents::ALL.iter().copied().filter(is_due).collect();
        let accounts = files.read_accounts(&snapshot, &events, !due.is_empty());
        let mut board = Cow::Borrowed(&snapshot.board);
        if let Some(found) = &accounts {
            let board = board.to_mut();
            (board.accounts, board.limits) = (found.accounts.clone(), found.limits.clone());
        }
        due.into_iter().for_each(|agent| files.poll(agent, &snapshot, &board, &mut events));
        transcripts::read(&board, &mut files.bookmarks.cursors, &mut events, &changes);
        processes::recognize_losses(&board, &mut events);
        // Only the watcher reads screens, and so only it has a use for these rows.
        if files.role == Role::Watcher {
            let starting = files.starts.find(&board, &events, clock::now());
            events.extend(starting);
        }
        Findings { files, accounts, events }
    }
}

impl AgentFiles {
    pub fn new(role: Role, background: Background, patience: Duration) -> Self {
        let (bookmarks, polled, account_problems, starts) = Default::default();
        Self { bookmarks, role, polled, account_problems, starts, background, patience }
    }

    pub fn problems(&self) -> impl Iterator<Item = &Problem> {
        self.account_problems.iter().chain(self.polled.values().flat_map(|(_, problems)| problems))
    }

    pub fn watch_lists(&self) -> impl Iterator<Item = &WatchList> {
        self.polled.values().map(|(watched, _)| watched).chain([&self.starts.watch_list])
    }

    fn is_due(&self, agent: &dyn Agent, board: &Board, changes: &Changes, events: &[Event]) -> bool {
        let opens = |event: &Event| {
            event.signals.iter().any(|signal| matches!(signal, Signal::Opened { .. }))
                || board.get(&event.key).is_none_or(|session| !session.is_live())
        };
        let is_touched = |(watched, _): &(WatchList, _)| {
            changes.touches_any(&watched.paths)
                || changes.touches_any(&watched.project_paths)
                || watched.again_at.is_some_and(|at| at <= clock::now())
        };
        self.polled.get(agent.name()).is_none_or(is_touched)
            || events.iter().any(|event| event.key.agent == agent.name() && opens(event))
    }

    /// A new login must be known before the limits that the events bring are recorded.
    fn read_accounts(&mut self, snapshot: &Snapshot, events: &[Event], is_due: bool) -> Option<Board> {
        let Snapshot { home, config, board, .. } = snapshot;
        let mut found = Board::default();
        (found.accounts, found.limits) = (board.accounts.clone(), board.limits.clone());
        events.iter().for_each(|event| found.note_account(event));
        if is_due {
            accounts::discover(home, config, &mut found);
            self.account_problems = accounts::problems(home, config);
        }
        let mut signals = events.iter().flat_map(|event| &event.signals);
        if is_due || signals.any(|signal| matches!(signal, Signal::Limits(_))) {
            agents::ALL.iter().for_each(|agent| agent.note_logins(home, &mut found, clock::now()));
        }
        (found.accounts != board.accounts || found.limits != board.limits).then_some(found)
    }

    fn poll(&mut self, agent: &dyn Agent, snapshot: &Snapshot, board: &Board, events: &mut Vec<Event>) {
        let name = agent.name();
        let mut notes = self.bookmarks.notes.remove(name).unwrap_or_default();
        let (mut watch_list, mut errors) = (WatchList::default(), Vec::new());
        agent.poll(&mut Poll {
            home: &snapshot.home,
            config: &snapshot.config,
            board,
            now: clock::now(),
            notes: &mut notes,
            events,
            watch_list: &mut watch_list,
            problems: &mut errors,
            default_agent: agents::DEFAULT.name(),
            program_of: |name| agents::named(name)?.program(),
            role: self.role,
            background: &mut self.background,
            patience: self.patience,
        });
        let problems = errors.iter().take(MAX_PROBLEMS_PER_AGENT).map(|error| Problem::new(name, error));
        self.polled.insert(name, (watch_list, problems.collect()));
        if !notes.is_null() {
            self.bookmarks.notes.insert(name.into(), notes);
        }
    }
}
