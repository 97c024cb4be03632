//! Finds the tmux pane of a session that lives in the shared server. The evidence is a pane that runs
//! Codex under that session's title, when no other pane or session would fit as well.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::OnceLock;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use super::{NAME, title};
use crate::session::{Board, Event, Key, Pane, Process, Session, Signal, State, Via};
use crate::sources::titles::{self, TitledPane};
use crate::store::{Home, spool};
use crate::system::{clock, process, terminal, tmux};
use crate::watcher;

/// The waits before each look after a change: the title trails the news of it.
const LOOKS: [Duration; 3] = [Duration::from_millis(50), Duration::from_millis(700), Duration::from_secs(3)];
/// Nothing announces that a session which needs the user has been opened in a pane again.
const WHILE_UNSHOWN: Duration = Duration::from_secs(10);

#[derive(Default, PartialEq)]
struct Survey {
    sessions: Vec<Hosted>,
    /// The panes of Codex sessions that have a process to themselves.
    taken: BTreeSet<Pane>,
    sockets: BTreeSet<PathBuf>,
}

#[derive(PartialEq)]
struct Hosted {
    key: Key,
    state: State,
    name: Option<String>,
    cwd: Option<PathBuf>,
    server: Option<Process>,
    pane: Option<Pane>,
}

enum News {
    Survey(Survey),
    Exited(Process),
}

/// A pane, and the Codex that runs in it.
struct Client {
    pane: TitledPane,
    process: Process,
}

pub fn follow(home: &Home, board: &Board) {
    static FOLLOWER: OnceLock<Sender<News>> = OnceLock::new();
    let (own, hosted): (Vec<_>, Vec<_>) =
        super::sessions(board).partition(|session| session.facts.shared_process == Some(false));
    if hosted.is_empty() && FOLLOWER.get().is_none() {
        return;
    }
    let pane = |session: &Session| session.facts.pane.clone();
    let survey = Survey {
        sessions: hosted.into_iter().map(Hosted::of).collect(),
        taken: own.into_iter().filter_map(pane).collect(),
        sockets: board.live().filter_map(pane).map(|pane| pane.socket).collect(),
    };
    let start = || {
        let (sender, news) = mpsc::channel();
        let (home, to_self) = (home.clone(), sender.clone());
        let (survey, links, awaited) = Default::default();
        std::thread::spawn(move || Follower { home, to_self, survey, links, awaited }.run(&news));
        sender
    };
    _ = FOLLOWER.get_or_init(start).send(News::Survey(survey));
}

impl Hosted {
    fn of(session: &Session) -> Self {
        let facts = &session.facts;
        Self {
            key: session.key.clone(),
            state: session.state,
            name: facts.title.clone(),
            cwd: facts.cwd.clone(),
            server: facts.process,
            pane: facts.pane.clone(),
        }
    }

    fn fits(&self, client: &Client) -> bool {
        let shown = &client.pane.title;
        let by_name = self.name.as_ref().zip(self.cwd.as_ref());
        title::has_id(shown, self.key.id.as_str())
            || by_name.is_some_and(|(name, cwd)| title::has_name(shown, name, cwd))
    }
}

struct Follower {
    home: Home,
    to_self: Sender<News>,
    survey: Survey,
    links: BTreeMap<Key, Process>,
    /// The clients whose exit a thread waits for.
    awaited: Vec<Process>,
}

impl Follower {
    fn run(mut self, news: &Receiver<News>) {
        let mut looks = LOOKS.iter();
        let mut due: Option<Instant> = None;
        loop {
            let wait = due.map_or(Duration::MAX, |due| due.saturating_duration_since(Instant::now()));
            match news.recv_timeout(wait) {
                Ok(News::Survey(survey)) if survey == self.survey => {}
                Ok(News::Survey(survey)) => {
                    self.survey = survey;
                    looks = LOOKS.iter();
                    due = due.into_iter().chain(looks.next().map(|wait| Instant::now() + *wait)).min();
                }
                Ok(News::Exited(client)) => self.part_with(client),
                Err(_) => {
                    let searching = self.look().then_some(&WHILE_UNSHOWN);
                    due = looks.next().or(searching).map(|wait| Instant::now() + *wait);
                }
            }
        }
    }

    /// True if tmux is in use and a session that needs the user is in none of its panes.
    fn look(&mut self) -> bool {
        let Some(panes) = self.panes() else { return false };
        let clients = clients(panes);
        let found = pair(&self.survey.sessions, &clients);
        self.links = found.iter().map(|(key, client)| ((*key).clone(), client.process)).collect();
        for session in &self.survey.sessions {
            let pane = found.get(&session.key).map(|client| &client.pane.address);
            if pane != session.pane.as_ref() {
                self.report(&session.key, pane.map_or(Signal::Detached, shown_in));
            }
        }
        for client in self.links.values().copied() {
            if !self.awaited.contains(&client) {
                self.awaited.push(client);
                let to_self = self.to_self.clone();
                std::thread::spawn(move || {
                    process::wait_for_exit(client).map(|()| to_self.send(News::Exited(client)).is_ok())
                });
            }
        }
        self.survey
            .sessions
            .iter()
            .any(|session| session.state.needs_you() && !found.contains_key(&session.key))
    }

    /// `None` if there is nothing to look for, or nowhere to look.
    fn panes(&self) -> Option<Vec<TitledPane>> {
        let mut sockets = self.survey.sockets.clone();
        let servers = self.survey.sessions.iter().filter_map(|session| Some(session.server?.pid));
        let started_in = |pid| Some(tmux::parse_variable(&process::launch(pid).variable("TMUX")?)?.0);
        sockets.extend(servers.collect::<BTreeSet<_>>().into_iter().filter_map(started_in));
        sockets.extend(watcher::tmux::registered(&self.home));
        (!sockets.is_empty() && !self.survey.sessions.is_empty()).then(|| {
            let panes = sockets.iter().flat_map(|socket| titles::list(&self.home, socket));
            panes.filter(|pane| !self.survey.taken.contains(&pane.address)).collect()
        })
    }

    /// The server keeps a session for a minute after its terminal has gone, or until its turn is over.
    fn part_with(&mut self, client: Process) {
        self.awaited.retain(|awaited| *awaited != client);
        for session in self.survey.sessions.iter().filter(|s| self.links.get(&s.key) == Some(&client)) {
            self.report(
                &session.key,
                if session.state.is_mid_turn() { Signal::Detached } else { Signal::Closed },
            );
        }
        self.links.retain(|_, linked| *linked != client);
    }

    fn report(&self, key: &Key, signal: Signal) {
        _ = spool::push(&self.home, &[Event::new(key.clone(), clock::now(), Via::Aside, vec![signal])]);
    }
}

/// A killed Codex leaves its title behind, so the title counts only while one runs in the pane.
fn clients(panes: Vec<TitledPane>) -> Vec<Client> {
    let is_codex =
        |pid: &u32| process::info(*pid).is_some_and(|info| info.name.starts_with(NAME) && !info.zombie);
    let running = process::all().into_iter().filter(is_codex).filter(|pid| super::is_at_a_terminal(*pid));
    let by_terminal: BTreeMap<_, _> = running.filter_map(|pid| Some((process::tty(pid)?, pid))).collect();
    let client =
        |pane: TitledPane| Some(Client { process: process::identify(*by_terminal.get(&pane.tty)?), pane });
    panes.into_iter().filter_map(client).collect()
}

/// A link stays while it fits. Of the rest, a session and a pane pair up when each fits only the other.
fn pair<'a>(sessions: &'a [Hosted], clients: &'a [Client]) -> BTreeMap<&'a Key, &'a Client> {
    let holds = |session: &Hosted, client: &Client| {
        session.pane.as_ref() == Some(&client.pane.address) && session.fits(client)
    };
    let kept =
        |session: &'a Hosted| Some((&session.key, clients.iter().find(|client| holds(session, client))?));
    let mut found: BTreeMap<_, _> = sessions.iter().filter_map(kept).collect();
    let loose: Vec<_> = sessions.iter().filter(|session| !found.contains_key(&session.key)).collect();
    let free: Vec<_> = clients.iter().filter(|client| !sessions.iter().any(|s| holds(s, client))).collect();
    for session in &loose {
        if let [client] = free.iter().filter(|client| session.fits(client)).collect::<Vec<_>>()[..]
            && loose.iter().filter(|rival| rival.fits(client)).count() == 1
        {
            found.insert(&session.key, client);
        }
    }
    found
}

fn shown_in(pane: &Pane) -> Signal {
    Signal::facts(terminal::facts(&|name| match name {
        "TMUX" => Some(format!("{},{},0", pane.socket.display(), pane.server_pid)),
        "TMUX_PANE" => Some(pane.id.clone()),
        _ => None,
    }))
}
