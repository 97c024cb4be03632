//! Ending an agent gracefully.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use rustix::process::{Signal, kill_process};

use super::{Caller, Outcome, start, steps};
use crate::session::{self, Event, Facts, Session, SessionId, Via};
use crate::store::spool;
use crate::system::{clock, process};

/// An agent runs its end-of-session hooks before it exits.
const EXITS_WITHIN: Duration = Duration::from_secs(10);

pub fn close(caller: &Caller, session: &Session) -> Result<Outcome> {
    let Session { key, facts, .. } = session;
    let id = &key.id;
    ensure!(session.is_live(), "{id} has ended already");
    ensure!(facts.bead.is_none(), "{id} is {0}'s; `burgee {0} stop {id}` asks {0} to end it", key.agent);
    // Its supervisor would take a signal for a crash.
    if let Some(job) = facts.job.as_deref().and_then(SessionId::parse) {
        let stop = start::own_agent(
            caller.home(),
            session,
            &[start::job_commands(session)?.stop, job.as_str()],
            &caller.home().user,
        )?;
        return steps::output(&mut stop.command()?, &key.agent).map(|_| Outcome::Done);
    }
    if let Some(why) = caller.snapshot.board.close_objection(session) {
        bail!("{id} {why}; end it where it runs");
    }
    let held = facts.process.context("it has no process")?;
    let holds_it =
        |other: &Session| other.key != *key && other.facts.process.is_some_and(|it| it.pid == held.pid);
    ensure!(
        !caller.snapshot.board.live().any(holds_it),
        "{id} runs in a server that other sessions share; end it where it runs"
    );
    let is_same = held.started.is_some() && process::identify(held.pid) == held;
    let pid = process::pid(held.pid).filter(|pid| is_same && !pid.is_init());
    let pid = pid
        .with_context(|| format!("cannot confirm that process {} is {id}; end it where it runs", held.pid))?;
    let asked = session::Signal::facts(Facts { asked_to_end_at: Some(clock::now()), ..Facts::default() });
    // Noted first, so that the end is never taken for a death.
    _ = spool::push(caller.home(), &[Event::new(key.clone(), clock::now(), Via::Other, vec![asked])]);
    kill_process(pid, Signal::TERM).with_context(|| format!("cannot signal {id}'s process {}", held.pid))?;
    let began = Instant::now();
    while process::is_alive(held) {
        if began.elapsed() > EXITS_WITHIN {
            return Ok(Outcome::Say(format!(
                "Asked {id} to end, but process {} is still running.",
                held.pid
            )));
        }
        std::thread::sleep(Duration::from_millis(20));
    }
    Ok(Outcome::Done)
}
