//! Work that koryph dispatched, handled through koryph's own commands.

use anyhow::{Context, Result, ensure};

use super::launch::{self, Launch};
use super::{Caller, Outcome, steps};
use crate::session::{Session, text};

/// `koryph VERB --project PROJECT PHASE MORE…`
fn koryph(caller: &Caller, session: &Session, verb: &str, more: &[&str]) -> Result<Launch> {
    let (home, id) = (caller.home(), &session.key.id);
    let bead =
        session.facts.bead.as_ref().with_context(|| format!("{id} is not work that koryph dispatched"))?;
    let phase =
        bead.phase_id.as_ref().with_context(|| format!("{id} is a whole run; choose one of its beads"))?;
    ensure!(!phase.starts_with('-'), "koryph would take {id}'s name for an option; use koryph itself");
    let args = [&[verb, "--project", &bead.project_id, phase], more].concat();
    let mut launch = Launch::new(home, "koryph", &args, &home.user)?;
    let configured =
        caller.snapshot.config.koryph.home.as_ref().map(|dir| home.expand(dir).display().to_string());
    if let Some(dir) = configured.or_else(|| std::env::var("KORYPH_HOME").ok()) {
        launch.variables.insert("KORYPH_HOME".into(), Some(dir));
    }
    Ok(launch)
}

fn run(launch: &Launch) -> Result<Outcome> {
    let reply = steps::output(&mut launch.command()?, "koryph")?;
    Ok(text::sanitize(&reply, text::DETAIL).map_or(Outcome::Done, Outcome::Say))
}

/// `note` is asked for only once there is a bead to send it to.
pub fn nudge(
    caller: &Caller,
    session: &Session,
    note: impl FnOnce() -> Result<Option<String>>,
) -> Result<Outcome> {
    koryph(caller, session, "nudge", &[])?;
    let Some(note) = note()? else { return Ok(Outcome::Done) };
    ensure!(!note.trim().is_empty(), "the nudge is empty; type what the agent should know");
    // The space keeps koryph from reading the note as an option.
    let note = if note.starts_with('-') { format!(" {note}") } else { note };
    run(&koryph(caller, session, "nudge", &[&note])?)
}

pub fn stop(caller: &Caller, session: &Session) -> Result<Outcome> {
    ensure!(session.is_live(), "{} has ended already", session.key.id);
    run(&koryph(caller, session, "stop", &[])?)
}

pub fn tail(caller: &Caller, session: &Session) -> Result<Outcome> {
    let launch = koryph(caller, session, "tail", &["--follow"])?;
    if caller.here {
        return Ok(Outcome::Become(launch.command()?.into()));
    }
    launch::open(caller, &format!("tail-{}", session.key.id), launch, None, 0)
}
