//! Finds the tmux pane of a session that lives in the shared server. The evidence is a pane that runs
//! Codex under that session's title, when no other pane or session would fit as well.

mod pairing;
mod title;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::PathBuf;
use std::time::Duration;

use pairing::Hosted;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep_until};

use crate::agents::listener::Listener;
use crate::session::{Board, Event, Key, Pane, Process, Session, Signal, Via};
use crate::system::{clock, process};
use crate::tools::terminal;
use crate::tools::tmux::titles::{self, TitledPane};
use crate::tools::tmux::{self, servers};

/// The delays between checks after a change, since the title is updated later.
const LOOKS: [Duration; 3] = [Duration::from_millis(50), Duration::from_millis(700), Duration::from_secs(3)];
/// Nothing announces that a session whose pane was closed at a dialog has been opened in another.
const WHILE_ABANDONED: Duration = Duration::from_secs(10);

#[derive(Default, PartialEq)]
struct Survey {
    sessions: Vec<Hosted>,
    /// The panes of Codex sessions that have a process to themselves.
    taken: BTreeSet<Pane>,
    sockets: BTreeSet<PathBuf>,
}

impl Survey {
    fn of(board: &Board) -> Self {
        let attended = super::sessions(board).filter(|session| !session.is_unattended());
        let (own, hosted): (Vec<_>, Vec<_>) = attended.partition(|it| it.facts.shared_process == Some(false));
        if hosted.is_empty() {
            return Self::default();
        }
        let pane = |session: &Session| session.facts.pane.clone();
        Self {
            sessions: hosted.into_iter().map(Hosted::of).collect(),
            taken: own.into_iter().filter_map(pane).collect(),
            sockets: board.live().filter_map(pane).map(|pane| pane.socket).collect(),
        }
    }
}

struct Follower {
    listener: Listener,
    survey: Survey,
    /// Kept after the pane is unlinked, because a client clears its title some seconds before it exits.
    last_shown_by: BTreeMap<Key, Process>,
    /// The clients whose exit a task waits for.
    awaited: HashSet<Process>,
    exits: JoinSet<Process>,
}

pub async fn follow(listener: Listener) {
    let (survey, last_shown_by, awaited, exits) = Default::default();
    let mut follower = Follower { listener, survey, last_shown_by, awaited, exits };
    let (mut looks, mut due) = (LOOKS.iter(), None::<Instant>);
    loop {
        tokio::select! {
            survey = follower.listener.next(Survey::of) => {
                let Some(survey) = survey else { return };
                if survey != follower.survey {
                    follower.last_shown_by.retain(|key, _| survey.sessions.iter().any(|it| it.key == *key));
                    (follower.survey, looks) = (survey, LOOKS.iter());
                    due = due.into_iter().chain(looks.next().map(|wait| Instant::now() + *wait)).min();
                }
            }
            Some(Ok(client)) = follower.exits.join_next() => follower.part_with(client).await,
            () = sleep_until(due.unwrap_or_else(Instant::now)), if due.is_some() => {
                follower.look().await;
                let searching = follower.any_is_abandoned().then_some(&WHILE_ABANDONED);
                due = looks.next().or(searching).map(|wait| Instant::now() + *wait);
            }
        }
    }
}

impl Follower {
    async fn look(&mut self) {
        let clients = pairing::clients(self.likely_panes().await);
        let found = pairing::pair(&self.survey.sessions, &clients, &self.last_shown_by);
        for session in &self.survey.sessions {
            let pane = found.get(&session.key).map(|client| &client.pane.address);
            if pane != session.pane.as_ref() {
                self.report(&session.key, pane.map_or(Signal::Detached, shown_in));
            }
        }
        for (key, client) in found {
            let client = client.process;
            self.last_shown_by.insert(key.clone(), client);
            if self.awaited.insert(client) {
                self.exits.spawn_local(async move {
                    process::exited(client).await;
                    client
                });
            }
        }
    }

    /// The panes whose title fits some session, in every tmux server that we know of.
    async fn likely_panes(&self) -> Vec<TitledPane> {
        let Survey { sessions, taken, sockets } = &self.survey;
        if sessions.is_empty() {
            return Vec::new();
        }
        let servers: BTreeSet<_> = sessions.iter().filter_map(|session| Some(session.server?.pid)).collect();
        let started_in = |pid| Some(tmux::parse_variable(&process::launch(pid).variable("TMUX")?)?.0);
        let mut sockets = sockets.clone();
        sockets.extend(servers.into_iter().filter_map(started_in));
        sockets.extend(servers::registered(&self.listener.home));
        let mut panes = Vec::new();
        for socket in &sockets {
            panes.extend(titles::list(&self.listener.home, socket).await);
        }
        panes.retain(|pane| !taken.contains(&pane.address) && sessions.iter().any(|it| it.fits(pane)));
        panes
    }

    fn any_is_abandoned(&self) -> bool {
        let mut unlinked = self.survey.sessions.iter().filter(|session| session.pane.is_none());
        unlinked.any(|session| session.state.needs_you() && self.last_shown_by.contains_key(&session.key))
    }

    /// The server keeps a session for a minute after its terminal has gone, or until its turn is over.
    async fn part_with(&mut self, client: Process) {
        self.awaited.remove(&client);
        // Another pane may show the same session.
        self.look().await;
        for session in &self.survey.sessions {
            if self.last_shown_by.get(&session.key) == Some(&client) && !session.state.is_mid_turn() {
                self.report(&session.key, Signal::Closed);
            }
        }
    }

    fn report(&self, key: &Key, signal: Signal) {
        self.listener.report(Event::new(key.clone(), clock::now(), Via::Other, vec![signal]));
    }
}

fn shown_in(pane: &Pane) -> Signal {
    Signal::facts(terminal::facts(&|name| match name {
        "TMUX" => Some(format!("{},{},0", pane.socket.display(), pane.server_pid)),
        "TMUX_PANE" => Some(pane.id.clone()),
        _ => None,
    }))
}
