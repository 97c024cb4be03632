//! Going to where a session is.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::compositor::Compositor;
use super::launch::{self, Launch};
use super::routes::{self, Focus, Os, Step};
use super::{Caller, Outcome, anywhere, beads, own_socket, pane, start, steps};
use crate::session::{Facts, Key, Millis, Pane, Session, State};
use crate::store::Document;
use crate::system::{clock, process};
use crate::tools::terminal;
use crate::tools::tmux::{self, focus};
use crate::view::{Row, View};

/// Jumps closer together than this go on down the queue; a later one starts again at the longest wait.
const ROUND_LASTS: Millis = 60_000;
/// An editor's window needs a moment to come forward before a link will reach it.
const WINDOW_SETTLES: Duration = Duration::from_millis(800);
/// How many tmux servers, one inside another, a jump passes through.
const MAX_NESTED: usize = 3;

/// The waits that this round of jumps has been to.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Round {
    visited: Vec<(Visited, Millis)>,
    at: Millis,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
enum Visited {
    Session(Key),
    /// By its `ref`.
    Elsewhere(String),
}

impl Document for Round {
    const FILE: &str = "jumps.json";
    const VERSION: u32 = 1;
}

/// Goes to whoever has waited longest and has not had a turn yet. With nobody waiting, to an unseen result.
pub fn next(caller: &Caller) -> Result<Outcome> {
    let view = View::of(&caller.snapshot, clock::now());
    let wanted =
        |state: State| if view.counts.needs_you > 0 { state.needs_you() } else { state == State::Done };
    let rows = view.sessions.iter().filter(|row| wanted(row.state));
    let wait = |row: &Row| match row.session_on(&caller.snapshot.board) {
        Some(session) => (Visited::Session(session.key.clone()), session.since),
        None => (Visited::Elsewhere(row.r#ref.clone()), row.since * 1000),
    };
    let mut untried: Vec<_> = rows.map(|row| (row, wait(row))).collect();
    untried.sort_by_key(|(row, (_, since))| (row.snoozed, *since));
    let mut first_error = None;
    while !untried.is_empty() {
        let index = Round::update(caller.home(), |round| Ok(round.advance(&untried, clock::now())))?;
        match anywhere::jump(caller, untried.remove(index).0) {
            Ok(outcome) => return Ok(outcome),
            Err(error) => _ = first_error.get_or_insert(error),
        }
    }
    first_error.map_or(Ok(Outcome::Say("Nothing is waiting for you.".into())), Err)
}

impl Round {
    fn advance(&mut self, queue: &[(&Row, (Visited, Millis))], now: Millis) -> usize {
        let unvisited = queue.iter().position(|(_, wait)| !self.visited.contains(wait));
        let index = unvisited.filter(|_| (0..ROUND_LASTS).contains(&(now - self.at))).unwrap_or_else(|| {
            self.visited.clear();
            0
        });
        self.visited.push(queue[index].1.clone());
        self.at = now;
        index
    }
}

/// Goes to an open session, which counts as looking at it.
pub fn to(caller: &Caller, session: &Session) -> Result<Outcome> {
    let id = &session.key.id;
    // A click on the alert or the widget's row must lead somewhere.
    if session.has_died() {
        return start::resume(caller, session);
    }
    ensure!(session.is_live(), "{id} has ended; `burgee resume {id}` reopens it");
    let outcome = reach(caller, session).with_context(|| format!("cannot go to {id}"))?;
    if focus::is_unseen(session) {
        focus::see(caller.home(), &session.key)?;
    }
    Ok(outcome)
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
        let shown =
            facts.terminal.as_ref().map(|_| place(caller, &Facts { process: None, ..facts.clone() }, None));
        return shown.and_then(Result::ok).map_or_else(|| start::attach(caller, session, job), Ok);
    }
    if let Some(stages) = routes::conversation(Os::THIS, session) {
        return follow(caller, &stages);
    }
    if facts.pane.is_some() || facts.terminal.is_some() {
        return place(caller, facts, session.home_dir());
    }
    match launch::running(caller.home(), &start::resume_launch_id(&session.key)) {
        Some(resumed) => place(caller, &resumed, session.home_dir()),
        None if facts.shared_process == Some(true) && crate::agents::program_of(session).is_some() => {
            bail!(
                "it runs in a shared server, which names no terminal; `burgee resume` opens it in a new one"
            )
        }
        None if caller.visitor.is_some() || Compositor::around(facts).is_some() => {
            place(caller, facts, session.home_dir())
        }
        None => bail!("it has not said which terminal it runs in"),
    }
}

pub(super) fn follow(caller: &Caller, stages: &[Vec<Step>]) -> Result<Outcome> {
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
pub(super) fn place(caller: &Caller, facts: &Facts, dir: Option<&Path>) -> Result<Outcome> {
    go(caller, facts, dir, MAX_NESTED)
}

fn go(caller: &Caller, facts: &Facts, dir: Option<&Path>, depth: usize) -> Result<Outcome> {
    let tty = facts.process.and_then(|held| process::tty(held.pid));
    if let Some(pane) = facts.pane.as_ref().filter(|_| depth > 0) {
        let server = tmux::Server::at(caller.home(), &pane.socket)?;
        let found = pane::find(&server, pane);
        if !only_inherited_pane(facts, tty.as_deref(), found.as_ref(), depth < MAX_NESTED) {
            let found = found.with_context(|| format!("its tmux pane {} is gone", pane.id))?;
            return match &caller.visitor {
                Some(visitor) => visitor.show_pane(caller, &server, pane, &found.session),
                None => enter(caller, &server, pane, &found, facts, depth),
            };
        }
    }
    if let Some(visitor) = &caller.visitor {
        return visitor.show_process(facts);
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
    depth: usize,
) -> Result<Outcome> {
    let Some(client) = pane::choose_client(caller, server, &pane.socket, &found.session)? else {
        server.run(["select-window", "-t", &pane.id, ";", "select-pane", "-t", &pane.id])?;
        return Ok(attach_client(caller, pane, facts));
    };
    server.run(["switch-client", "-c", &client.name, "-t", &pane.id])?;
    // The pane's own variables are those of whichever terminal started the server. The client's are current.
    let environment = process::launch(client.pid);
    let around = terminal::facts(&|name| environment.variable(name));
    let around = Facts { process: Some(process::identify(client.pid)), ..around };
    if caller.client.as_ref() != Some(&client.name) {
        // The pane is selected, which is the jump. Not every terminal can be raised.
        _ = go(caller, &around, None, depth - 1);
    }
    Ok(Outcome::Done)
}

fn attach_client(caller: &Caller, pane: &Pane, facts: &Facts) -> Outcome {
    let socket = pane.socket.to_string_lossy();
    let args = ["-S", &socket, "attach-session", "-t", &pane.id];
    let attach = || {
        ensure!(own_socket().is_none(), "tmux would be nested");
        let launch = Launch::new(caller.home(), "tmux", &args, &caller.home().user)?;
        let outer = Facts { pane: None, ..facts.clone() };
        launch::open(caller, &format!("tmux-{}", pane.server_pid), launch, Some(&outer), 0)
    };
    attach().unwrap_or_else(|_| {
        let line = shlex::try_join(args).unwrap_or_default();
        Outcome::Say(format!("Its pane is selected, but no terminal shows it; run `tmux {line}`."))
    })
}
