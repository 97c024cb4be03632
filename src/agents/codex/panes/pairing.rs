//! Which session is on show in which pane.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::title;
use crate::agents::codex::{NAME, is_at_a_terminal};
use crate::session::{Key, Pane, Process, Session, State};
use crate::system::process;
use crate::tools::tmux::titles::TitledPane;

/// A session that lives in a server.
#[derive(PartialEq)]
pub struct Hosted {
    pub key: Key,
    pub state: State,
    pub server: Option<Process>,
    pub pane: Option<Pane>,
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
            name: facts.title.clone(),
            cwd: facts.cwd.clone(),
        }
    }

    pub fn fits(&self, pane: &TitledPane) -> bool {
        let by_name = self.name.as_ref().zip(self.cwd.as_ref());
        title::has_id(&pane.title, self.key.id.as_str())
            || by_name.is_some_and(|(name, cwd)| title::has_name(&pane.title, name, cwd))
    }

    fn holds(&self, client: &Client) -> bool {
        self.pane.as_ref() == Some(&client.pane.address) && self.fits(&client.pane)
    }
}

/// A pane, and the Codex that runs in it.
pub struct Client {
    pub pane: TitledPane,
    pub process: Process,
}

/// A killed Codex leaves its title behind, so a title counts only while one runs in the pane.
pub fn clients(panes: Vec<TitledPane>) -> Vec<Client> {
    if panes.is_empty() {
        return Vec::new();
    }
    let is_codex = |pid: &u32| process::info(*pid).is_some_and(|it| it.name.starts_with(NAME) && !it.zombie);
    let running = process::all().into_iter().filter(is_codex).filter(|pid| is_at_a_terminal(*pid));
    let by_terminal: BTreeMap<_, _> = running.filter_map(|pid| Some((process::tty(pid)?, pid))).collect();
    let client =
        |pane: TitledPane| Some(Client { process: process::identify(*by_terminal.get(&pane.tty)?), pane });
    panes.into_iter().filter_map(client).collect()
}

/// A link stays while it fits. Of the rest, a session and a pane pair up when each fits only the other.
pub fn pair<'a>(sessions: &'a [Hosted], clients: &'a [Client]) -> BTreeMap<&'a Key, &'a Client> {
    let kept =
        |session: &'a Hosted| Some((&session.key, clients.iter().find(|client| session.holds(client))?));
    let mut found: BTreeMap<_, _> = sessions.iter().filter_map(kept).collect();
    let loose: Vec<_> = sessions.iter().filter(|session| !found.contains_key(&session.key)).collect();
    let free: Vec<_> = clients.iter().filter(|client| !sessions.iter().any(|it| it.holds(client))).collect();
    for session in &loose {
        if let [client] = free.iter().filter(|client| session.fits(&client.pane)).collect::<Vec<_>>()[..]
            && loose.iter().filter(|rival| rival.fits(&client.pane)).count() == 1
        {
            found.insert(&session.key, client);
        }
    }
    found
}
