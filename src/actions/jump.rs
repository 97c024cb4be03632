//! Going to where a session is.

use anyhow::{Context, Result, bail, ensure};

use super::compositor::Compositor;
use super::routes::{self, Os};
use super::{Caller, Outcome, beads, launch, place, start, terminals};
use crate::agents::archive;
use crate::session::{Facts, Session, State};
use crate::tools::tmux::focus;
use crate::view::Snapshot;

/// Goes to an open session, which counts as looking at it.
pub fn to(caller: &Caller, session: &Session) -> Result<Outcome> {
    let id = &session.key.id;
    // A click on the alert or the widget's row must lead somewhere.
    if session.has_died() {
        return start::reopen(caller, session, true);
    }
    ensure!(session.is_live(), "{id} has ended; `burgee resume {id}` reopens it");
    let outcome = reach(caller, session).with_context(|| format!("cannot go to {id}"))?;
    if focus::is_unseen(session) {
        focus::see(caller.home(), &session.key)?;
    }
    Ok(outcome)
}

/// Reopens a conversation, or goes to it if it is open.
pub fn resume(caller: &Caller, session: &Session) -> Result<Outcome> {
    // A shared server keeps a conversation open with no terminal, and lets one join it.
    let application = routes::conversation(Os::THIS, session).filter(|_| !caller.here);
    let Facts { shared_process, pane, .. } = &session.facts;
    let joinable = *shared_process == Some(true) && application.is_none() && pane.is_none();
    if session.is_live() && !joinable { to(caller, session) } else { start::reopen(caller, session, true) }
}

/// As [`resume`], by name, or by the id of a conversation that only its agent remembers.
pub fn resume_named(caller: &Caller, name: &str) -> Result<Outcome> {
    let Snapshot { home, config, board, .. } = &caller.snapshot;
    let unknown = match caller.snapshot.find(name) {
        Ok(session) => return resume(caller, session),
        Err(error) => error,
    };
    match &archive::find(home, config, board, name)[..] {
        [] => Err(unknown),
        [(key, facts)] => {
            let mut session = Session::new(key.clone(), 0);
            (session.state, session.facts) = (State::Ended, facts.clone());
            resume(caller, &session)
        }
        [(first, _), (second, _), ..] => bail!("that fits both {first} and {second}; give more of the id"),
    }
}

fn reach(caller: &Caller, session: &Session) -> Result<Outcome> {
    let facts = &session.facts;
    if let Some(bead) = &facts.bead {
        // A run has no output of its own to follow.
        let news = || format!("{}: {}.", bead.project_id, facts.activity.as_ref().unwrap_or(&bead.stage));
        return if bead.phase_id.is_some() { beads::tail(caller, session) } else { Ok(Outcome::Say(news())) };
    }
    if let Some(job) = &facts.job {
        // Its own process has a hidden terminal, which says nothing of the one that shows it.
        let shown = facts
            .terminal
            .as_ref()
            .map(|_| terminals::show(caller, &Facts { process: None, ..facts.clone() }, None));
        return shown.and_then(Result::ok).map_or_else(|| start::attach(caller, session, job), Ok);
    }
    if let Some(stages) = routes::conversation(Os::THIS, session) {
        return place::follow(caller, &stages);
    }
    if facts.pane.is_some() || facts.terminal.is_some() {
        return terminals::show(caller, facts, session.home_dir());
    }
    match launch::running(caller.home(), &start::resume_launch_id(&session.key)) {
        Some(resumed) => terminals::show(caller, &resumed, session.home_dir()),
        None if facts.shared_process == Some(true) && crate::agents::program_of(session).is_some() => {
            bail!(
                "it runs in a shared server, which names no terminal; `burgee resume` opens it in a new one"
            )
        }
        None if caller.visitor.is_some() || Compositor::around(facts).is_some() => {
            terminals::show(caller, facts, session.home_dir())
        }
        None => bail!("it has not said which terminal it runs in"),
    }
}
