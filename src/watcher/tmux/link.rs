//! One server's options, set from a thread of their own so that a hung server delays nothing else.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::JoinHandle;
use std::time::Duration;

use anyhow::{Context, Result};
use tmux::escape;

use crate::store::{Home, log, spool};
use crate::system::file::Stamp;
use crate::tools::tmux::{self, Server};

/// tmux refuses a command line of about 16 KB.
const MAX_COMMAND: usize = 12_000;
const RETRY_AFTER: [Duration; 3] = [Duration::from_secs(1), Duration::from_secs(5), Duration::from_secs(25)];
const LISTING: &str =
    "#{pid} #{pane_id} #{window_id} #{!=:#{@burgee_pane},} #{!=:#{@burgee_window},} #{!=:#{@burgee},}";

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scope {
    Global,
    Window(String),
    Pane(String),
}

/// What should be set; all else should not.
pub type Options = BTreeMap<Scope, String>;

#[derive(Clone, Default, PartialEq)]
pub struct Layout {
    pub server_pid: u32,
    /// The window of each pane.
    pub windows: BTreeMap<String, String>,
}

pub struct Link {
    pub server: Stamp,
    pub layout: Layout,
    sent: Option<Options>,
    looked_for: BTreeSet<(u32, String)>,
    orders: Sender<Options>,
    layouts: Receiver<Layout>,
    worker: JoinHandle<()>,
}

impl Link {
    pub fn open(home: &Home, socket: &Path, server: Stamp) -> Self {
        let ((orders, inbox), (outbox, layouts)) = (mpsc::channel(), mpsc::channel());
        let mut worker = Worker {
            home: home.clone(),
            socket: socket.into(),
            outbox,
            layout: Layout::default(),
            shown: Options::new(),
        };
        let worker = std::thread::spawn(move || worker.serve(&inbox));
        Self {
            server,
            layout: Layout::default(),
            sent: None,
            looked_for: BTreeSet::new(),
            orders,
            layouts,
            worker,
        }
    }

    /// Whether there is reason to send besides a change of the view: the link is new, or the layout is.
    pub fn take_news(&mut self) -> bool {
        let newest = self.layouts.try_iter().last();
        newest.map(|layout| self.layout = layout).is_some() || self.sent.is_none()
    }

    /// False the first time that it is asked about a pane that the layout lacks.
    pub fn has_looked_for(&mut self, server_pid: u32, pane: &str) -> bool {
        self.layout.windows.contains_key(pane) || !self.looked_for.insert((server_pid, pane.into()))
    }

    /// With `look`, the layout is read again even if no option has changed.
    pub fn send(&mut self, options: Options, look: bool) {
        if look || self.sent.as_ref() != Some(&options) {
            _ = self.orders.send(options.clone());
            self.sent = Some(options);
        }
    }

    /// The thread ends once it has cleared the options.
    pub fn close(self) -> JoinHandle<()> {
        _ = self.orders.send(Options::new());
        self.worker
    }
}

struct Worker {
    home: Home,
    socket: std::path::PathBuf,
    outbox: Sender<Layout>,
    layout: Layout,
    shown: Options,
}

impl Worker {
    fn serve(&mut self, inbox: &Receiver<Options>) {
        let mut retries = RETRY_AFTER.iter();
        let mut next = inbox.recv().ok();
        while let Some(oldest) = next {
            let wanted = inbox.try_iter().last().unwrap_or(oldest);
            let Err(error) = self.apply(&wanted) else {
                retries = RETRY_AFTER.iter();
                next = inbox.recv().ok();
                continue;
            };
            // A server that has exited leaves its socket behind.
            if std::os::unix::net::UnixStream::connect(&self.socket).is_err() {
                return;
            }
            if retries.len() == RETRY_AFTER.len() {
                log::note(&self.home, error.context(format!("cannot update {}", self.socket.display())));
            }
            next = match retries.next().map(|delay| inbox.recv_timeout(*delay)) {
                Some(Err(RecvTimeoutError::Timeout)) => Some(wanted),
                Some(newer) => newer.ok(),
                None => inbox.recv().ok(),
            };
        }
    }

    /// Sets only what differs, since each change repaints every client.
    fn apply(&mut self, wanted: &Options) -> Result<()> {
        let server = Server::at(&self.home, &self.socket)?;
        let listing = run(&server, self.commands(wanted))?;
        self.shown.clone_from(wanted);
        let (layout, set) = parse(&listing).context("tmux listed no panes")?;
        // A watcher that was killed leaves its values behind.
        let leftovers: Vec<_> = set
            .iter()
            .filter(|scope| !wanted.contains_key(scope))
            .map(|scope| command(scope, None))
            .collect();
        if !leftovers.is_empty() {
            run(&server, leftovers)?;
        }
        if layout != self.layout {
            self.layout = layout.clone();
            if self.outbox.send(layout).is_ok() {
                spool::poke(&self.home);
            }
        }
        Ok(())
    }

    fn commands(&self, wanted: &Options) -> Vec<Vec<String>> {
        let changed = wanted.iter().filter(|(scope, value)| self.shown.get(scope) != Some(value));
        let gone = self.shown.keys().filter(|scope| !wanted.contains_key(scope));
        let list = ["list-panes", "-a", "-F", LISTING].map(Into::into).into();
        let sets = changed.map(|(scope, value)| command(scope, Some(value)));
        sets.chain(gone.map(|scope| command(scope, None))).chain([list]).collect()
    }
}

/// `-q` lets the rest of a chain run when a pane has gone.
fn command(scope: &Scope, value: Option<&str>) -> Vec<String> {
    let (flags, target, name) = match scope {
        Scope::Global => ("-qg", None, "@burgee"),
        Scope::Window(id) => ("-qw", Some(id), "@burgee_window"),
        Scope::Pane(id) => ("-qp", Some(id), "@burgee_pane"),
    };
    let mut words = vec!["set-option".into(), format!("{flags}{}", if value.is_none() { "u" } else { "" })];
    words.extend(target.into_iter().flat_map(|id| ["-t".into(), id.clone()]));
    words.extend([name.into()].into_iter().chain(value.map(escape::argument)));
    words
}

/// Chains the commands into as few calls as fit, and returns what the last one printed.
fn run(server: &Server, commands: Vec<Vec<String>>) -> Result<String> {
    let size = |words: &[String]| words.iter().map(|word| word.len() + 1).sum::<usize>();
    let mut chain: Vec<String> = Vec::new();
    for words in commands {
        if !chain.is_empty() && size(&chain) + size(&words) > MAX_COMMAND {
            server.run(std::mem::take(&mut chain))?;
        }
        chain.extend((!chain.is_empty()).then(|| ";".into()).into_iter().chain(words));
    }
    server.run(chain)
}

/// The layout, and where one of our options is set.
fn parse(listing: &str) -> Option<(Layout, BTreeSet<Scope>)> {
    let (mut layout, mut set) = (Layout::default(), BTreeSet::new());
    for line in listing.lines() {
        let [pid, pane, window, flags @ ..] = &line.split(' ').collect::<Vec<_>>()[..] else { continue };
        layout.server_pid = pid.parse().ok()?;
        layout.windows.insert(pane.to_string(), window.to_string());
        let scopes = [Scope::Pane(pane.to_string()), Scope::Window(window.to_string()), Scope::Global];
        set.extend(scopes.into_iter().zip(flags).filter(|(_, flag)| **flag == "1").map(|(scope, _)| scope));
    }
    Some((layout, set))
}
