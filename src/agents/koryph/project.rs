//! Follows one project's latest run, and reports only what changed, so that a failure once seen stays seen.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::ledger::{Project, Run};
use super::look::{Ledger, Look, look, same_process};
use super::rows::{self, Observed, Row};
use super::worker;
use crate::agents::Poll;
use crate::session::{Event, Millis, Process, SessionId, Signal, Via, is_default};
use crate::system::{digest, process};

/// No file changes when a process dies, so live ones are checked this often.
const PULSE: Millis = 5000;
/// A run can last for days and merge hundreds of beads.
const FINISHED_KEPT: Millis = 3_600_000;
/// For the other rows, once a run has stopped.
const UNFINISHED_KEPT: Millis = 7 * 24 * FINISHED_KEPT;

#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Memory {
    /// Identifies the ledger, and the project's name, as last read.
    stamp: u64,
    /// When the rows could next change with no change to the ledger, if no process is alive.
    resting_until: Option<Millis>,
    engine: Option<Process>,
    /// The project's directory did not answer.
    #[serde(skip_serializing_if = "is_default")]
    is_silent: bool,
    /// By phase id.
    agents: BTreeMap<String, Agent>,
    rows: BTreeMap<SessionId, Reported>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Agent {
    process: Process,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct Reported {
    /// The run, attempt, stage and state.
    turn: String,
    facts: u64,
    until: Millis,
    listed: bool,
}

impl Memory {
    pub fn ids(&self) -> impl Iterator<Item = &SessionId> {
        self.rows.iter().filter(|(_, row)| row.listed).map(|(id, _)| id)
    }
}

pub fn read(poll: &mut Poll, entry: &Path, before: Memory) -> Result<Memory> {
    let Some(project) = Project::read(entry)? else { return Ok(Memory::default()) };
    if poll.role.skips(before.is_silent) {
        return Ok(before);
    }
    let runs = project.runs();
    let resting = before.resting_until.filter(|until| poll.now < *until);
    let (own, known_engine, unchanged) = (project.clone(), before.engine, resting.map(|_| before.stamp));
    let is_late = poll.background.age(&runs).is_some();
    let is_shared = poll.home.others().next().is_some();
    poll.background.start(&runs, move || look(&own, known_engine, unchanged, is_shared));
    let looked = poll.background.collect::<(BTreeSet<PathBuf>, Result<Look>)>(&runs, poll.patience);
    poll.watch_list.project_paths.insert(runs);
    if is_late || looked.is_none() {
        poll.watch_list.look_again_at(poll.now + PULSE);
    }
    let Some((watched, looked)) = looked else { return Ok(Memory { is_silent: true, ..before }) };
    let before = Memory { is_silent: false, ..before };
    poll.watch_list.project_paths.extend(watched);
    let Ledger { run, stamp, changed_at, engine, engine_alive, mut progress, threads } = match looked {
        Ok(Look::Read(ledger)) => *ledger,
        Ok(Look::NoRun) => return Ok(Memory::default()),
        Ok(Look::Unchanged) => {
            wake_at(poll, resting.unwrap_or(Millis::MAX));
            return Ok(before);
        }
        // A failed read says nothing against the rows, as a damaged ledger does.
        Err(error) if error.downcast_ref::<std::io::Error>().is_some() => {
            poll.problems.push(error);
            poll.watch_list.look_again_at(poll.now + PULSE);
            return Ok(before);
        }
        Err(error) => return Err(error),
    };

    let mut memory = Memory { stamp, engine, ..Memory::default() };
    let mut rows = Vec::from_iter(rows::of_run(&project, &run, engine_alive));
    let mut moving = engine_alive;
    for (phase_id, slot) in run.slots() {
        let known = before.agents.get(phase_id).map(|known| known.process);
        let process = slot.pid.filter(|pid| slot.has_agent() && *pid > 0).map(|pid| same_process(known, pid));
        memory.agents.extend(process.map(|process| (phase_id.clone(), Agent { process })));
        let agent = process.filter(|process| process::is_alive(*process));
        moving |= agent.is_some();
        let observed = Observed {
            engine_alive,
            agent,
            agent_gone: process.is_some() && agent.is_none(),
            progress: progress.remove(phase_id),
            title: run.title_of(slot.bead_id.as_deref().unwrap_or(phase_id)),
            worker: worker::find(poll, slot, threads.get(phase_id).map(String::as_str)),
        };
        rows.extend(rows::of_slot(&project, phase_id, slot, observed));
    }

    let kept = Kept {
        finished: changed_at + FINISHED_KEPT,
        others: if moving { Millis::MAX } else { changed_at + UNFINISHED_KEPT },
    };
    memory.rows = rows.into_iter().map(|row| report(poll, &run, row, &kept, &before)).collect();
    if moving {
        poll.watch_list.look_again_at(poll.now + PULSE);
    } else {
        let until =
            memory.rows.values().filter(|row| row.listed).map(|row| row.until).min().unwrap_or(Millis::MAX);
        memory.resting_until = Some(until);
        wake_at(poll, until);
    }
    Ok(memory)
}

/// When a run's rows expire.
struct Kept {
    finished: Millis,
    others: Millis,
}

fn report(poll: &mut Poll, run: &Run, row: Row, kept: &Kept, before: &Memory) -> (SessionId, Reported) {
    let id = row.key.id.clone();
    let bead = row.facts.bead.clone().unwrap_or_default();
    let turn = format!("{} {} {} {}", run.run_id, bead.attempt.unwrap_or(0), bead.stage, row.state.name());
    let known = before.rows.get(&id).filter(|known| known.turn == turn);
    let until = match bead.stage.as_str() {
        "merged" | "done" => known.map_or(Millis::MAX, |known| known.until).min(kept.finished),
        _ => kept.others,
    };
    let facts = digest(&serde_json::to_string(&row.facts).unwrap_or_default());
    let listed = poll.now < until;
    if listed {
        poll.events.extend(news(row, facts, known.filter(|known| known.listed), poll.now));
    }
    (id, Reported { turn, facts, until, listed })
}

fn wake_at(poll: &mut Poll, at: Millis) {
    if at < Millis::MAX {
        poll.watch_list.look_again_at(at);
    }
}

fn news(row: Row, facts_digest: u64, known: Option<&Reported>, now: Millis) -> Option<Event> {
    let Row { key, state, failure, facts } = row;
    let (via, signals) = match known {
        None => (Via::Registry, vec![Signal::facts(facts), Signal::Set { state, failure }]),
        Some(known) if known.facts != facts_digest => (Via::Other, vec![Signal::facts(facts)]),
        Some(_) => return None,
    };
    Some(Event::new(key, now, via, signals))
}
