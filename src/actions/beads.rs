//! Work that koryph dispatched, handled through koryph's own commands.

use anyhow::{Context, Result, ensure};

use super::launch::{self, Launch};
use super::{Caller, Outcome, steps};
use crate::agents;
use crate::agents::dispatcher::Order;
use crate::session::{Session, text};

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
    ensure!(session.is_live(), "{} has ended already", session.key.id);
    run(&command(caller, session, Order::Stop)?)
}

pub fn tail(caller: &Caller, session: &Session) -> Result<Outcome> {
    let launch = command(caller, session, Order::Tail)?;
    if caller.here {
        return Ok(Outcome::Become(launch.command()?.into()));
    }
    launch::open(caller, &format!("tail-{}", session.key.id), launch, None, 0)
}
