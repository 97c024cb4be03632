//! Bringing forward a pane, tab or window that exists.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::compositor::Compositor;
use super::routes::{self, Focus, Os, Step};
use super::visitor::Visitor;
use super::{Caller, Outcome, pane, steps};
use crate::session::{Facts, Millis, Pane};
use crate::system::process;
use crate::tools::{program, terminal, tmux};

/// An editor's window needs a moment to come forward before a link will reach it.
const WINDOW_SETTLES: Duration = Duration::from_millis(800);
/// How many tmux servers, one inside another, a jump passes through.
const MAX_NESTED: usize = 3;

/// Opens a terminal on a pane whose server has no client.
type Attach = fn(&Caller, &Pane, &Facts) -> Outcome;

pub fn follow(caller: &Caller, stages: &[Vec<Step>]) -> Result<Outcome> {
    ensure!(
        caller.visitor.is_none(),
        "it belongs to an application, which cannot be opened from another machine"
    );
    for (index, alternatives) in stages.iter().enumerate() {
        if index > 0 {
            std::thread::sleep(WINDOW_SETTLES);
        }
        steps::first_that_works(caller.home(), alternatives)?;
    }
    Ok(Outcome::Done)
}

/// Goes to the pane, tab or window that `facts` describe.
pub fn select(caller: &Caller, facts: &Facts, dir: Option<&Path>, attach: Attach) -> Result<Outcome> {
    go(caller, facts, dir, attach, MAX_NESTED)
}

fn go(caller: &Caller, facts: &Facts, dir: Option<&Path>, attach: Attach, depth: usize) -> Result<Outcome> {
    let tty = facts.process.and_then(|held| process::tty(held.pid));
    if let Some(pane) = facts.pane.as_ref().filter(|_| depth > 0) {
        let server = tmux::Server::at(caller.home(), &pane.socket)?;
        let found = pane::find(&server, pane);
        if !only_inherited_pane(facts, tty.as_deref(), found.as_ref(), depth < MAX_NESTED) {
            let found = found.with_context(|| format!("its tmux pane {} is gone", pane.id))?;
            return match &caller.visitor {
                Some(visitor) => show_visitor(caller, visitor, &server, pane, &found.session),
                None => enter(caller, &server, pane, &found, facts, attach, depth),
            };
        }
    }
    if let Some(visitor) = &caller.visitor {
        return visitor.show_process(facts).map(|()| Outcome::Done);
    }
    let terminal = facts.terminal.clone().unwrap_or_default();
    let Focus { select, raise } = routes::focus(Os::THIS, &terminal, tty.as_deref(), dir);
    // The tab's shell was there when it started the process.
    let shell_dir = facts.process.and_then(|held| process::launch(held.pid).variable("PWD"));
    let shell_dir = shell_dir.as_deref().map(Path::new).or(dir).unwrap_or(&caller.home().user);
    let selected = steps::first_that_works_in(caller.home(), &select, shell_dir);
    let raised = match Compositor::around(facts) {
        Some(compositor) => compositor.raise(caller.home(), facts, selected.is_ok()),
        None => steps::first_that_works(caller.home(), &raise),
    };
    match (selected, raised) {
        (Ok(()), _) => Ok(Outcome::Done),
        (Err(_), Ok(())) if select.is_empty() => Ok(Outcome::Done),
        (Err(error), Ok(())) => {
            Ok(Outcome::Say(format!("Raised its application but not its tab: {error:#}")))
        }
        (Err(_), Err(error)) if select.is_empty() => Err(error),
        (Err(error), Err(_)) => Err(error),
    }
}

/// An editor or terminal that was started from a tmux pane passes that pane's variables to all it runs.
/// An agent on another tty may still be in the pane, under an editor there, so that alone does not rule it out.
fn only_inherited_pane(
    facts: &Facts,
    tty: Option<&Path>,
    found: Option<&pane::Found>,
    is_client: bool,
) -> bool {
    let program = facts.terminal.as_ref().and_then(|terminal| terminal.vars.get("TERM_PROGRAM"));
    (is_client || program.is_some_and(|program| program != "tmux"))
        && tty.is_some_and(|tty| found.is_none_or(|found| found.tty != tty))
}

fn enter(
    caller: &Caller,
    server: &tmux::Server,
    pane: &Pane,
    found: &pane::Found,
    facts: &Facts,
    attach: Attach,
    depth: usize,
) -> Result<Outcome> {
    let Some(client) = pane::choose_client(caller, server, &pane.socket, &found.session)? else {
        server.run(["select-window", "-t", &pane.id, ";", "select-pane", "-t", &pane.id])?;
        return Ok(attach(caller, pane, facts));
    };
    server.run(["switch-client", "-c", &client.name, "-t", &pane.id])?;
    // The pane's own variables are those of whichever terminal started the server. The client's are current.
    let environment = process::launch(client.pid);
    let around = terminal::facts(&|name| environment.variable(name));
    let around = Facts { process: Some(process::identify(client.pid)), ..around };
    if caller.client.as_ref() != Some(&client.name) {
        // The pane is selected, which is the jump. Not every terminal can be raised.
        _ = go(caller, &around, None, attach, depth - 1);
    }
    Ok(Outcome::Done)
}

/// Moves no client but the visitor's: another may be somebody else's, or left over from a dropped link.
fn show_visitor(
    caller: &Caller,
    visitor: &Visitor,
    server: &tmux::Server,
    pane: &Pane,
    session: &str,
) -> Result<Outcome> {
    server.run(["select-window", "-t", &pane.id, ";", "select-pane", "-t", &pane.id])?;
    let clients = pane::clients(server)?;
    let own = clients.iter().filter_map(|client| Some((client, visitor.terminal_of(client.pid)?)));
    let own: Vec<_> = own.collect();
    // A terminal has one client: the nearest in age.
    let is_best =
        |(_, (lag, index)): &&(_, (Millis, usize))| !own.iter().any(|(_, it)| it.1 == *index && it.0 < *lag);
    let best =
        own.iter().filter(is_best).max_by_key(|(client, _)| (client.session == session, client.active_at));
    let Some((client, (_, index))) = best.filter(|_| !caller.here) else {
        let mut attach = program::command(caller.home(), "tmux")?;
        attach.args(["-u", "-S"]).arg(&pane.socket).args(["attach-session", "-t", &pane.id]);
        return Ok(Outcome::Become(attach.into()));
    };
    server.run(["switch-client", "-c", &client.name, "-t", &pane.id])?;
    visitor.chosen.set(Some(*index));
    Ok(Outcome::Done)
}
