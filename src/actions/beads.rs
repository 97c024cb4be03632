//! Work that koryph dispatched, handled through koryph's own commands.

use anyhow::{Context, Result, ensure};

use super::launch::{self, Launch};
use super::{Caller, Outcome, steps, terminals};
use crate::agents;
use crate::agents::dispatcher::Order;
use crate::session::{Facts, Session, text};
use crate::system::process;

fn command(caller: &Caller, session: &Session, order: Order) -> Result<Launch> {
    let (home, id) = (caller.home(), &session.key.id);
    let (agent, dispatcher) = agents::dispatcher();
    let name = agent.name();
    let bead =
        session.facts.bead.as_ref().with_context(|| format!("{id} is not work that {name} dispatched"))?;
    let phase =
        bead.phase_id.as_ref().with_context(|| format!("{id} is a whole run; choose one of its beads"))?;
    ensure!(!phase.starts_with('-'), "{name} would take {id}'s name for an option; use {name} itself");

    let args = dispatcher.arguments(order, &bead.project_id, phase);
    let mut launch =
        Launch::new(home, name, &args.iter().map(String::as_str).collect::<Vec<_>>(), &home.user)?;
    let variables = dispatcher.variables(home, &caller.snapshot.config);
    launch.variables.extend(variables.into_iter().map(|(name, value)| (name, Some(value))));
    Ok(launch)
}

fn run(launch: &Launch) -> Result<Outcome> {
    let reply = steps::output(&mut launch.command()?, agents::dispatcher().0.name())?;
    Ok(text::sanitize(&reply, text::DETAIL).map_or(Outcome::Done, Outcome::Say))
}

/// `note` is asked for only once there is a bead to send it to.
pub fn nudge(
    caller: &Caller,
    session: &Session,
    note: impl FnOnce() -> Result<Option<String>>,
) -> Result<Outcome> {
    command(caller, session, Order::Nudge(""))?;
    let Some(note) = note()? else { return Ok(Outcome::Done) };
    ensure!(!note.trim().is_empty(), "the nudge is empty; type what the agent should know");
    run(&command(caller, session, Order::Nudge(&note))?)
}

pub fn stop(caller: &Caller, session: &Session) -> Result<Outcome> {
    let launch = command(caller, session, Order::Stop)?;
    // The dispatcher signals the pid that it recorded, whoever has that now.
    let Facts { bead, worker_process, .. } = &session.facts;
    let is_running =
        bead.as_ref().is_some_and(|bead| bead.can_stop) && worker_process.is_some_and(process::is_alive);
    ensure!(
        session.is_live() && is_running,
        "{} has no running agent, so there is nothing to stop",
        session.key.id
    );
    run(&launch)
}

/// Opens the user's shell in a bead's worktree.
pub fn worktree(caller: &Caller, session: &Session) -> Result<Outcome> {
    let (facts, id) = (&session.facts, &session.key.id);
    let name = agents::dispatcher().0.name();
    let bead = facts.bead.as_ref().with_context(|| format!("{id} is not work that {name} dispatched"))?;
    let dir = facts.cwd.as_ref().filter(|_| bead.has_worktree);
    let dir = dir
        .with_context(|| format!("{id} has no worktree; choose a bead that has started and is not merged"))?;
    ensure!(dir.is_dir(), "{id}'s worktree {} has been removed", dir.display());
    let launch = Launch::new(caller.home(), &launch::users_shell(), &[], dir)?;
    if caller.here {
        return Ok(Outcome::Become(launch.command()?.into()));
    }
    terminals::open(caller, &format!("worktree-{id}"), launch, None, 0)
}

pub fn tail(caller: &Caller, session: &Session) -> Result<Outcome> {
    let launch = command(caller, session, Order::Tail)?;
    if caller.here {
        return Ok(Outcome::Become(launch.command()?.into()));
    }
    terminals::open(caller, &format!("tail-{}", session.key.id), launch, None, 0)
}
