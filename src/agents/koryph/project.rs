//! Follows one project's latest run, and reports only what changed, so that a failure once seen stays seen.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::ledger::{Project, Run};
use super::look::{Ledger, Look, look, same_process};
use super::rows::{self, Observed, Row};
use crate::agents::Poll;
use crate::session::{Event, Millis, Process, SessionId, Signal, Via, is_default};
use crate::system::{digest, process};

/// No file changes when a process dies, so live ones are checked this often.
const PULSE: Millis = 5000;
/// The engine checks on its agents every 10 s, and until it has, one that ended well looks like a zombie.
const ENGINE_NOTICES_WITHIN: Millis = 25_000;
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
    /// When it counts as a zombie; `None` while it lives.
    overdue_at: Option<Millis>,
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
    if poll.role.leaves_to_watcher(before.is_silent, false) {
        return Ok(before);
    }
    let runs = project.runs();
    let resting = before.resting_until.filter(|until| poll.now < *until);
    let (own, known_engine, unchanged) = (project.clone(), before.engine, resting.map(|_| before.stamp));
    let is_late = poll.background.age(&runs).is_some();
    poll.background.start(&runs, move || look(&own, known_engine, unchanged));
    let looked = poll.background.collect::<(BTreeSet<PathBuf>, Result<Look>)>(&runs, poll.patience);
    poll.watch_list.project_paths.insert(runs);
    if is_late || looked.is_none() {
        poll.watch_list.look_again_at(poll.now + PULSE);
    }
    let Some((watched, looked)) = looked else { return Ok(Memory { is_silent: true, ..before }) };
    let before = Memory { is_silent: false, ..before };
    poll.watch_list.project_paths.extend(watched);
    let Ledger { run, stamp, changed_at, engine, engine_alive, mut progress } = match looked {
        Ok(Look::Read(ledger)) => ledger,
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
    for (phase_id, slot) in run.slots.iter().flatten().filter_map(|(id, slot)| Some((id, slot.as_ref()?))) {
        let running = slot.status == "running";
        let agent = slot.pid.filter(|pid| running && *pid > 0).map(|pid| {
            let known = before.agents.get(phase_id).filter(|known| known.process.pid == pid);
            check(known.copied(), pid, engine_alive, poll.now)
        });
        memory.agents.extend(agent.map(|agent| (phase_id.clone(), agent)));
        let zombie = agent.and_then(|agent| agent.overdue_at).is_some_and(|overdue| overdue <= poll.now);
        let progress = progress.remove(phase_id).filter(|_| !zombie);
        rows.extend(rows::of_slot(&project, phase_id, slot, Observed { engine_alive, zombie, progress }));
    }

    let moving = engine_alive || memory.agents.values().any(|agent| agent.overdue_at.is_none());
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

/// Until when rows stay.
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

fn check(known: Option<Agent>, pid: u32, engine_alive: bool, now: Millis) -> Agent {
    let process = same_process(known.map(|known| known.process), pid);
    let overdue_at = match known {
        _ if process::is_alive(process) => None,
        Some(known) if engine_alive => known.overdue_at.or(Some(now + ENGINE_NOTICES_WITHIN)),
        _ => Some(known.and_then(|known| known.overdue_at).map_or(now, |overdue| overdue.min(now))),
    };
    Agent { process, overdue_at }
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
