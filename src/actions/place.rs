//! Bringing forward a pane, tab or window that exists.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::caller::own_socket;
use super::compositor::Compositor;
use super::routes::{self, Focus, Os, Step};
use super::visitor::Visitor;
use super::{Caller, Outcome, pane, steps};
use crate::session::{Facts, Millis, Pane, text};
use crate::system::{Home, process};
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
            // Another multiplexer runs in that pane.
            if tty.is_some_and(|tty| tty != found.tty) {
                in_multiplexer(caller.home(), facts);
            }
            return match &caller.visitor {
                Some(visitor) => show_visitor(caller, visitor, &server, pane, &found.session),
                None => enter(caller, &server, pane, &found, facts, attach, depth),
            };
        }
    }
    if let Some(visitor) = &caller.visitor {
        return visitor.show_process(facts).map(|()| Outcome::Done);
    }
    in_terminal(caller.home(), facts, tty.as_deref(), dir)
}

/// Every step is tried. The last is the one that selects the very pane.
fn in_multiplexer(home: &Home, facts: &Facts) -> Option<Result<()>> {
    let steps = routes::in_multiplexer(facts.terminal.as_ref()?);
    steps.chunks(1).fold(None, |_, step| Some(steps::first_that_works(home, step)))
}

fn in_terminal(home: &Home, facts: &Facts, tty: Option<&Path>, dir: Option<&Path>) -> Result<Outcome> {
    let terminal = facts.terminal.clone().unwrap_or_default();
    let Focus { select, raise, raise_any, list } = routes::focus(Os::THIS, &terminal, tty, dir);
    // The tab's shell was there when it started the process.
    let shell_dir = facts.process.and_then(|held| process::launch(held.pid).variable("PWD"));
    let shell_dir = shell_dir.as_deref().map(Path::new).or(dir).unwrap_or(&home.user);
    let in_app = (!select.is_empty()).then(|| steps::first_that_works_in(home, &select, shell_dir));
    let is_selected = matches!(in_app, Some(Ok(())));
    // Most terminals bring forward the window of a tab that they select.
    let raises_itself = is_selected && list.is_none();
    let selected = in_app.or_else(|| in_multiplexer(home, facts));
    let raised = match Compositor::around(facts) {
        Some(compositor) => compositor.raise(home, facts, is_selected),
        None => steps::first_that_works(home, &raise).map(|()| true).or_else(|error| {
            let has_guessed = !raises_itself && steps::first_that_works(home, &raise_any).is_ok();
            if has_guessed { Ok(false) } else { Err(error) }
        }),
    };
    let window = || routes::other_window(&terminal, &steps::read(home, &list?).ok()?);
    let doubt = match (selected, raised) {
        (Some(Err(error)), Err(_)) | (None, Err(error)) => return Err(error),
        (Some(Err(error)), Ok(_)) => Some(format!("Raised its application but not its tab: {error:#}")),
        _ if raises_itself => None,
        (_, Err(error)) if error.to_string() != steps::NO_ROUTE => {
            Some(format!("Selected its pane, but could not raise its window: {error:#}"))
        }
        (_, Ok(false)) => {
            Some("Raised one of its terminal's windows, which may not be the right one.".into())
        }
        _ => window().and_then(|window| text::sanitize(&window, text::LINE)).map(|window| {
            format!(
                "Selected its pane, but its terminal cannot raise one window of several. It is in {window}."
            )
        }),
    };
    Ok(doubt.map_or(Outcome::Done, Outcome::Say))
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
    let is_there = caller.client.as_ref() == Some(&client.name);
    let around = (!is_there)
        .then(|| go(caller, &terminal::of_process(caller.home(), client.pid), None, attach, depth - 1));
    // On a server, or under a terminal that burgee does not know, selecting the pane is the whole jump.
    Ok(match around.filter(|_| own_socket().as_ref() != Some(&pane.socket)) {
        Some(Ok(outcome)) => outcome,
        Some(Err(error)) if error.to_string() != steps::NO_ROUTE => {
            Outcome::Say(format!("Selected its pane, but could not raise its window: {error:#}"))
        }
        _ => Outcome::Done,
    })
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
