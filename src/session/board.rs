//! All sessions together: which events create, revive or replace a row, and which rows are kept.

mod handover;
mod starting;
mod teams;
mod transitions;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::transitions::Happened;
use super::handover::Handover;
use super::limits::Limits;
use super::model::Ending;
use super::reduce::{is_activity, reduce};
use super::{Event, Facts, Key, Millis, Session, Signal, State, Via, text};

/// Counted apart for agents' sessions and for reported rows. Those that died or were lost count apart again.
const MAX_ENDED: usize = 50;
const MAX_FORGOTTEN: usize = 100;
/// Live rows from `burgee report`. They do not count towards [`MAX_LIVE`].
const MAX_REPORTS: usize = 500;
/// Of those, the ones that are done or idle and have no process.
const MAX_OUTCOMES: usize = 200;
const MAX_ACCOUNTS: usize = 32;
pub const MAX_LIVE: usize = 1000;
/// After this, a session that was lost and has been seen, or was idle, is left closed.
pub const LOST_FOR: Millis = 86_400_000;
/// A closing agent can still rewrite its registry entry for a moment.
const REGISTRY_LAG: Millis = 1000;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Board {
    /// Sorted by key.
    sessions: Vec<Session>,
    /// Sessions that left no row, so that their late events do not create one.
    forgotten: Vec<(Key, Millis)>,
    /// Those of them whose last turn had finished. An unattended one can finish and go within one refresh.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    finished: BTreeSet<Key>,
    follow_ups: Vec<(Millis, Key)>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    handovers: Vec<Handover>,
    /// Each agent's config folders with the spelling of the variable that chose each, where one was seen.
    pub accounts: BTreeMap<String, BTreeMap<PathBuf, Option<String>>>,
    pub limits: Limits,
    pub problems: Vec<Problem>,
    #[serde(skip)]
    happened: Happened,
}

/// A broken source, config or template, shown on every output while the rest still draws.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Problem {
    /// What is broken: `config`, `template`, `state`, or an agent's name.
    pub source: String,
    /// What is wrong, and the way out.
    pub message: String,
}

impl Problem {
    pub fn new(source: &str, message: impl std::fmt::Display) -> Self {
        Self {
            source: source.into(),
            message: text::sanitize(&format!("{message:#}"), 300).unwrap_or_default(),
        }
    }
}

impl Board {
    pub fn sessions(&self) -> &[Session] {
        &self.sessions
    }

    /// When the user last typed a prompt, in any session.
    pub fn typed_at(&self) -> Option<Millis> {
        let is_typed =
            |session: &&Session| !session.is_unattended() && session.evidence.trigger == super::Trigger::User;
        self.sessions.iter().filter(is_typed).filter_map(|session| session.evidence.typed_at).max()
    }

    pub fn live(&self) -> impl Iterator<Item = &Session> {
        self.sessions.iter().filter(|session| session.is_live())
    }

    /// Whether an agent has a listed session open: under this account, or under any.
    pub fn is_running(&self, agent: &str, config_dir: Option<&Path>) -> bool {
        let mut sessions = self.live().filter(|session| session.key.agent == agent && session.is_listed());
        sessions.any(|session| config_dir.is_none_or(|dir| session.facts.config_dir.as_deref() == Some(dir)))
    }

    pub fn get(&self, key: &Key) -> Option<&Session> {
        self.position(key).ok().map(|index| &self.sessions[index])
    }

    /// Why a signal to its process would not end just this session.
    pub fn close_objection(&self, Session { key, facts, .. }: &Session) -> Option<&'static str> {
        let Some(held) = facts.process else { return Some("has not named its process") };
        let holds_it =
            |other: &Session| other.key != *key && other.facts.process.is_some_and(|it| it.pid == held.pid);
        if facts.beside_others == Some(true) && self.live().any(holds_it) {
            return Some("shares its terminal with another session, which would end too");
        }
        (facts.shared_process == Some(true)).then_some("runs in a server that other sessions share")
    }

    pub fn has_finished(&self, key: &Key) -> bool {
        self.get(key).map_or(self.finished.contains(key), Session::has_finished)
    }

    /// Puts back a copy of an ended session that the board has forgotten.
    pub fn recall(&mut self, session: Session) {
        if let Err(index) = self.position(&session.key) {
            self.sessions.insert(index, session);
        }
    }

    /// Since the last call.
    pub fn take_happened(&mut self) -> Happened {
        std::mem::take(&mut self.happened)
    }

    pub fn forget_replies(&mut self) {
        self.sessions.iter_mut().for_each(|session| session.reply = None);
    }

    pub fn is_full(&self) -> bool {
        self.sessions.len() >= MAX_LIVE && self.live().filter(|it| !it.is_reported()).count() >= MAX_LIVE
    }

    pub fn next_follow_up(&self) -> Option<Millis> {
        self.follow_ups.iter().map(|(at, _)| *at).min()
    }

    /// Runs the follow-ups that are due by `now`, each at its own time.
    pub fn advance(&mut self, now: Millis) {
        while let Some(index) = self.follow_ups.iter().position(|(at, _)| *at <= now) {
            let (at, key) = self.follow_ups.swap_remove(index);
            if let Ok(index) = self.position(&key) {
                self.step(index, Vec::new(), Via::Other, at);
            }
        }
    }

    pub fn apply(&mut self, event: Event) {
        self.advance(event.at);
        for signal in &event.signals {
            if let Signal::Limits(reading) = signal {
                let known = self.get(&event.key).and_then(|session| session.facts.config_dir.clone());
                if let Some(dir) = event.facts().find_map(|facts| facts.config_dir.clone()).or(known) {
                    self.limits.record(&event.key, &dir, event.at, reading);
                }
            }
        }
        self.retire_starting_rows(&event);
        if self.get(&event.key).is_some_and(|session| is_from_another_copy(&event, session)) {
            return;
        }
        let Some(index) = self.admit(&event) else { return };
        let Event { key, at, via, signals } = event;
        let process_before = self.sessions[index].facts.process;
        let reopened = !self.sessions[index].is_live();
        let opens = signals.iter().any(|signal| matches!(signal, Signal::Opened { .. }));
        let is_quiet = signals.contains(&Signal::Quiet);
        self.step(index, signals, via, at);
        if is_quiet {
            self.drop_absent_teammates(index, at);
        }
        if reopened || self.sessions[index].facts.process != process_before {
            self.replace_predecessors(index, at);
        }
        if opens {
            self.take_over_work(&key, at);
        }
        if self.get(&key).is_some_and(|session| !session.is_live() || session.is_reported()) {
            self.prune();
        }
    }

    /// Remembers the config folder that an event names.
    pub fn note_account(&mut self, event: &Event) {
        for facts in event.facts() {
            if let Some(dir) = &facts.config_dir {
                self.add_account(&event.key.agent, dir.clone(), facts.config_dir_spelled.clone());
            }
        }
    }

    pub fn add_account(&mut self, agent: &str, dir: PathBuf, spelled: Option<String>) {
        let known = self.accounts.entry(agent.into()).or_default();
        if known.len() < MAX_ACCOUNTS || known.contains_key(&dir) {
            let spelling = known.entry(dir).or_default();
            *spelling = spelled.or(spelling.take());
        }
    }

    /// After the clock is set back, stored times in the future would make all new events look stale.
    /// They move back to `to`, which is no later than the events about to be applied.
    pub fn rewind(&mut self, now: Millis, to: Millis) {
        for session in self.sessions.iter_mut().filter(|session| session.evidence.clock > now) {
            self.follow_ups.push((now, session.key.clone()));
            let evidence = &mut session.evidence;
            let always =
                [&mut session.since, &mut session.active_at, &mut evidence.turn_at, &mut evidence.clock];
            let status = evidence.status.as_mut().map(|status| &mut status.at);
            let sometimes = [status, evidence.hooked_at.as_mut(), evidence.hold_until.as_mut()];
            let asks = session.asks.iter_mut().map(|ask| &mut ask.at);
            for time in always.into_iter().chain(sometimes.into_iter().flatten()).chain(asks) {
                *time = to.min(*time);
            }
        }
        self.forgotten.iter_mut().filter(|(_, at)| *at > now).for_each(|(_, at)| *at = to);
        self.limits.rewind(now, to);
    }

    fn position(&self, key: &Key) -> Result<usize, usize> {
        self.sessions.binary_search_by(|session| session.key.cmp(key))
    }

    /// Finds, revives or creates the event's row; `None` if the event may not do so.
    fn admit(&mut self, event: &Event) -> Option<usize> {
        match self.position(&event.key) {
            Ok(index) => {
                let session = &mut self.sessions[index];
                if session.evidence.ending.is_some_and(|ending| revives(event, ending, session.since)) {
                    (session.evidence.ending, session.failure) = (None, None);
                    session.evidence.turn_at = session.since;
                    // It may be back in another process and another terminal.
                    session.detach();
                    let facts = &mut session.facts;
                    (facts.process, facts.job, facts.worktree_is_gone) = (None, None, None);
                    (facts.asked_to_end_at, facts.signalled) = (None, None);
                    facts.hung_up = None;
                    (facts.unattended, facts.standby, facts.suspended) = (None, None, None);
                    (facts.teammate, facts.leads_team, facts.out_of_sight) = (None, None, None);
                }
                Some(index)
            }
            Err(index) => {
                let forgotten = self.forgotten.iter().rfind(|(key, _)| *key == event.key);
                let allowed =
                    forgotten.map_or(creates(event), |(_, at)| revives(event, Ending::Replaced, *at));
                (allowed && (event.facts().any(|facts| facts.reported == Some(true)) || !self.is_full()))
                    .then(|| {
                        self.sessions.insert(index, Session::new(event.key.clone(), event.at));
                        index
                    })
            }
        }
    }

    fn step(&mut self, index: usize, signals: Vec<Signal>, via: Via, at: Millis) {
        let session = &mut self.sessions[index];
        let (work, teammate) = (Handover::of(session, at), session.working_teammate());
        let before = transitions::Before::of(session, &signals);
        let follow_up = reduce(session, signals, via, at);
        self.happened.record(before, session);
        self.follow_ups.retain(|(_, key)| *key != session.key);
        self.follow_ups.extend(follow_up.map(|at| (at, session.key.clone())));
        if !session.is_live() {
            self.leave_work(work);
        }
        self.tell_lead(index, teammate, at);
    }

    /// Most processes hold one conversation at a time, and /clear does not always announce the change.
    fn replace_predecessors(&mut self, index: usize, at: Millis) {
        let Some(process) = self.sessions[index].sole_process() else { return };
        let agent = self.sessions[index].key.agent.clone();
        for other in (0..self.sessions.len()).filter(|other| *other != index) {
            let session = &mut self.sessions[other];
            if session.key.agent == agent
                && session.sole_process().is_some_and(|held| held.pid == process.pid)
            {
                let work = Handover::of(session, at);
                session.end(Ending::Replaced);
                self.leave_work(work);
                self.step(other, Vec::new(), Via::Other, at);
            }
        }
        self.prune();
    }

    /// A script that reports each run under a new id would otherwise add rows without end.
    fn withdraw_excess_reports(&mut self) {
        let is_live_report = |session: &&mut Session| session.is_live() && session.is_reported();
        let mut reports: Vec<_> = self.sessions.iter_mut().filter(is_live_report).collect();
        // Those that need the user are kept longest, then those with a running process, and plain results least.
        reports.sort_by_key(|it| {
            (!it.state.needs_you(), it.facts.process.is_none(), is_outcome(it), Reverse(it.active_at))
        });
        let first_outcome = reports.partition_point(|session| !is_outcome(session));
        for session in reports.into_iter().skip(MAX_REPORTS.min(first_outcome + MAX_OUTCOMES)) {
            session.end(Ending::Withdrawn);
            reduce(session, Vec::new(), Via::Other, session.active_at);
        }
    }

    fn prune(&mut self) {
        self.withdraw_excess_reports();
        let worth_keeping = |session: &Session| {
            session.used && !session.is_unattended() && session.evidence.ending != Some(Ending::Withdrawn)
        };
        let mut ended: Vec<_> =
            self.sessions.iter().filter(|it| !it.is_live() && worth_keeping(it)).collect();
        ended.sort_unstable_by_key(|session| Reverse((session.since, &session.key)));
        let latest = ended.first().map_or(0, |session| session.since);
        let mut counts = BTreeMap::new();
        let has_room = |session: &&Session| {
            // A crash or a shutdown can take every session at once, and `resume --all` brings them back.
            let is_taken = !session.is_reported() && (session.is_lost() || session.was_terminated());
            let is_wanted = session.has_died() || (is_taken && latest - session.since < LOST_FOR);
            let count = counts.entry((session.is_reported(), session.has_died(), is_wanted)).or_insert(0);
            *count += 1;
            *count <= if is_wanted { MAX_LIVE } else { MAX_ENDED }
        };
        let kept: BTreeSet<_> = ended.into_iter().filter(has_room).map(|it| it.key.clone()).collect();
        let dropped = self.sessions.extract_if(.., |it| !it.is_live() && !kept.contains(&it.key));
        // A report has no late events to guard against.
        for session in dropped.filter(|it| !it.is_reported()) {
            self.finished.remove(&session.key);
            self.finished.extend(session.has_finished().then(|| session.key.clone()));
            self.forgotten.push((session.key, session.since));
        }
        self.forgotten.drain(..self.forgotten.len().saturating_sub(MAX_FORGOTTEN));
        self.finished.retain(|key| self.forgotten.iter().any(|(known, _)| known == key));
    }
}

fn is_outcome(report: &Session) -> bool {
    matches!(report.state, State::Done | State::Idle) && report.facts.process.is_none()
}

/// A conversation can be open in two terminals. The one that is not in use must not end, reset or move it.
fn is_from_another_copy(event: &Event, session: &Session) -> bool {
    let sole_pid = |facts: &Facts| Some(facts.process.filter(|_| facts.shared_process != Some(true))?.pid);
    let pids = event.facts().find_map(sole_pid).zip(sole_pid(&session.facts));
    let takes_over = |signal: &Signal| match signal {
        Signal::Opened { .. } => !session.state.is_mid_turn(),
        signal => is_activity(signal),
    };
    // Without a registry, nothing else would say that the first process has gone and this one has taken over.
    let is_passive =
        session.level().is_some() && event.via != Via::Registry && !event.signals.iter().any(takes_over);
    pids.is_some_and(|(sending, holding)| sending != holding)
        && (is_passive || event.signals.contains(&Signal::Closed))
}

fn creates(event: &Event) -> bool {
    let ends = |signal: &Signal| matches!(signal, Signal::Closed | Signal::Withdrawn | Signal::Left { .. });
    match event.via {
        Via::Hook | Via::Registry => !event.signals.iter().any(ends),
        Via::Other => event.facts().any(|facts| facts.process.is_some()),
        Via::Log => false,
    }
}

fn revives(event: &Event, ending: Ending, ended_at: Millis) -> bool {
    let begins = event.signals.iter().any(|signal| match signal {
        Signal::Set { state, .. } => *state != State::Ended,
        signal => matches!(signal, Signal::Opened { .. } | Signal::Prompted { .. } | Signal::Began),
    });
    let after = event.at - ended_at;
    creates(event)
        && match event.via {
            // A process can report its result and exit within one refresh.
            Via::Hook if ending == Ending::Lost && event.signals.contains(&Signal::Released) => true,
            Via::Hook => {
                after >= 0 && (begins || (ending == Ending::Lost && !event.signals.contains(&Signal::Closed)))
            }
            Via::Registry => after > REGISTRY_LAG || (after >= 0 && begins),
            Via::Log | Via::Other => false,
        }
}
