//! Which session is on show in which pane.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::title;
use crate::agents::codex::{NAME, is_at_a_terminal};
use crate::session::{Key, Millis, Pane, Process, Session, State};
use crate::system::process;
use crate::tools::tmux::titles::TitledPane;

/// A session that lives in a server.
#[derive(PartialEq)]
pub struct Hosted {
    pub key: Key,
    pub state: State,
    pub server: Option<Process>,
    pub pane: Option<Pane>,
    since: Millis,
    parent: Option<Key>,
    side_panel: bool,
    name: Option<String>,
    cwd: Option<PathBuf>,
}

impl Hosted {
    pub fn of(session: &Session) -> Self {
        let facts = &session.facts;
        Self {
            key: session.key.clone(),
            state: session.state,
            server: facts.process,
            pane: facts.pane.clone(),
            since: session.since,
            parent: facts.forked_from.clone(),
            side_panel: facts.side_panel == Some(true),
            name: facts.title.clone(),
            cwd: facts.cwd.clone(),
        }
    }

    pub fn fits(&self, pane: &TitledPane) -> bool {
        let by_name = self.name.as_ref().zip(self.cwd.as_ref());
        title::has_id(&pane.title, self.key.id.as_str())
            || by_name.is_some_and(|(name, cwd)| title::has_name(&pane.title, name, cwd))
    }

    fn is_fork_of(&self, other: &Self) -> bool {
        self.parent.as_ref() == Some(&other.key)
    }

    /// Going back to a conversation of the same name changes no title, so only its next turn shows it.
    fn is_in_use_instead_of(&self, other: &Self) -> bool {
        self.state == State::Working && !other.state.is_mid_turn() && self.since > other.since
    }
}

/// A pane, and the Codex that runs in it.
pub struct Client {
    pub pane: TitledPane,
    pub process: Process,
}

/// What runs in the terminals.
#[derive(Default)]
pub struct Clients {
    in_panes: Vec<Client>,
    /// The terminals of those started as `codex fork`.
    forking: Vec<PathBuf>,
}

/// A killed Codex leaves its title behind, so a title counts only while one runs in the pane.
pub fn clients(panes: Vec<TitledPane>) -> Clients {
    if panes.is_empty() {
        return Clients::default();
    }
    let is_codex = |pid: &u32| process::info(*pid).is_some_and(|it| it.name.starts_with(NAME) && !it.zombie);
    let running = process::all().into_iter().filter(is_codex).filter(|pid| is_at_a_terminal(*pid));
    let by_terminal: BTreeMap<_, _> = running.filter_map(|pid| Some((process::tty(pid)?, pid))).collect();
    let client =
        |pane: TitledPane| Some(Client { process: process::identify(*by_terminal.get(&pane.tty)?), pane });
    let in_panes = panes.into_iter().filter_map(client).collect();
    let forking =
        by_terminal.into_iter().filter(|(_, pid)| process::launch(*pid).args.iter().any(|arg| arg == "fork"));
    Clients { in_panes, forking: forking.map(|(tty, _)| tty).collect() }
}

/// A link stays while it fits. Of the rest, a session and a pane pair up when each fits only the other.
/// A fork has its parent's title and takes over its pane; a side panel shares it.
pub fn pair<'a>(
    sessions: &'a [Hosted],
    clients: &'a Clients,
    last_shown_by: &BTreeMap<Key, Process>,
) -> BTreeMap<&'a Key, &'a Client> {
    let is_panel = |it: &&Hosted| it.side_panel && sessions.iter().any(|parent| it.is_fork_of(parent));
    let (panels, mains): (Vec<_>, Vec<_>) = sessions.iter().partition(is_panel);
    // The title is that of whichever side has the keyboard.
    let fits = |main: &Hosted, client: &Client| {
        main.fits(&client.pane) || panels.iter().any(|it| it.is_fork_of(main) && it.fits(&client.pane))
    };
    let holds = |main: &Hosted, client: &Client| {
        main.pane.as_ref() == Some(&client.pane.address) && fits(main, client)
    };
    let kept =
        |main: &&'a Hosted| Some((&main.key, clients.in_panes.iter().find(|client| holds(main, client))?));
    let mut found: BTreeMap<_, _> = mains.iter().filter_map(kept).collect();
    let loose: Vec<_> = mains.iter().filter(|main| !found.contains_key(&main.key)).collect();
    let free: Vec<_> =
        clients.in_panes.iter().filter(|client| !mains.iter().any(|it| holds(it, client))).collect();
    let forks_elsewhere =
        clients.forking.iter().any(|tty| found.values().all(|client| client.pane.tty != *tty));
    for session in &loose {
        let claimants =
            |client| loose.iter().filter(|rival| fits(rival, client) && !session.is_fork_of(rival)).count();
        match free.iter().filter(|client| fits(session, client)).collect::<Vec<_>>()[..] {
            [client] if claimants(client) == 1 => {
                found.insert(&session.key, client);
            }
            [] => {
                let succeeds = |holder: &Hosted, client: &Client| match last_shown_by.get(&session.key) {
                    None => session.is_fork_of(holder) && !forks_elsewhere,
                    Some(shown_by) => *shown_by == client.process && session.is_in_use_instead_of(holder),
                };
                let mut held = mains.iter().filter_map(|holder| Some((holder, *found.get(&holder.key)?)));
                if let Some((holder, client)) =
                    held.find(|(it, client)| fits(session, client) && succeeds(it, client))
                {
                    found.remove(&holder.key);
                    found.insert(&session.key, client);
                }
            }
            _ => {}
        }
    }
    let shared = panels.iter().filter_map(|panel| Some((&panel.key, *found.get(panel.parent.as_ref()?)?)));
    found.extend(shared.collect::<Vec<_>>());
    found
}
