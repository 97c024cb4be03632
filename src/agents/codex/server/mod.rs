//! Listens to Codex's shared server. The protocol is experimental, so any failure only ends the listening.

mod connection;
pub mod threads;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use anyhow::Result;
use connection::{Connection, Request};
use threads::{Step, Threads};

use crate::agents::Poll;
use crate::session::{Event, Facts, Signal};
use crate::store::{Home, log, spool};
use crate::system::clock;
use crate::system::file::Stamp;

/// The waits before each further attempt on one socket.
const RETRIES: [Duration; 3] = [Duration::from_millis(250), Duration::from_secs(2), Duration::from_secs(15)];
/// A connection that lasted this long was not refused, so its end starts the attempts afresh.
const STEADY: Duration = Duration::from_secs(60);
/// The longest that a server which hangs can hold up a command.
const ANSWERS_WITHIN: Duration = Duration::from_millis(500);

pub fn control_folder(config_dir: &Path) -> PathBuf {
    config_dir.join("app-server-control")
}

fn socket(config_dir: &Path) -> PathBuf {
    control_folder(config_dir).join("app-server-control.sock")
}

/// The socket of each account that a thread has been started for.
#[derive(Default)]
pub struct Servers(BTreeMap<PathBuf, Stamp>);

impl Servers {
    /// Starts a thread for this account's socket, once for each new socket.
    pub fn listen(&mut self, home: &Home, config_dir: &Path) {
        let socket = socket(config_dir);
        let Some(current) = Stamp::at(&socket) else { return };
        if self.0.insert(socket.clone(), current) != Some(current) {
            let (home, config_dir) = (home.clone(), config_dir.to_owned());
            std::thread::spawn(move || keep_listening(&home, &config_dir, &socket, current));
        }
    }
}

fn keep_listening(home: &Home, config_dir: &Path, socket: &Path, original: Stamp) {
    let mut retries = RETRIES.iter();
    while Stamp::at(socket) == Some(original) {
        let began = Instant::now();
        let Err(error) = relay(home, config_dir);
        if began.elapsed() > STEADY {
            retries = RETRIES.iter();
        }
        match retries.next() {
            Some(wait) => std::thread::sleep(*wait),
            None => return log::note(home, error.context(format!("not listening to {}", socket.display()))),
        }
    }
}

fn relay(home: &Home, config_dir: &Path) -> Result<std::convert::Infallible> {
    let mut listener = Listener::open(config_dir)?;
    loop {
        listener.hear()?.into_iter().try_for_each(|event| spool::push(home, &[event]))?;
    }
}

/// With no watcher to listen, a refresh asks how things stand now.
pub fn ask_once(poll: &mut Poll, config_dir: &Path) {
    if !poll.role.is_unheard() || !socket(config_dir).exists() {
        return;
    }
    let (sender, answer) = mpsc::channel();
    let config_dir = config_dir.to_owned();
    std::thread::spawn(move || {
        let (mut listener, mut events) = (Listener::open(&config_dir)?, Vec::new());
        while !listener.threads.are_all_known() {
            events.extend(listener.hear()?);
        }
        anyhow::Ok(sender.send(events)?)
    });
    // An idle session that is still idle needs no event.
    let is_news = |event: &Event| {
        let is_busy = |signal: &Signal| matches!(signal, Signal::Running | Signal::SubagentStarted(_));
        event.signals.iter().any(is_busy)
            || poll.board.get(&event.key).is_none_or(|row| row.state.is_mid_turn())
    };
    poll.events.extend(answer.recv_timeout(ANSWERS_WITHIN).unwrap_or_default().into_iter().filter(is_news));
}

struct Listener {
    connection: Connection,
    threads: Threads,
}

impl Listener {
    fn open(config_dir: &Path) -> Result<Self> {
        let mut connection = Connection::open(&socket(config_dir))?;
        connection.request(&Request::ListLoaded)?;
        let threads = Threads::new(Facts {
            process: Some(connection.server),
            shared_process: Some(true),
            config_dir: Some(config_dir.into()),
            ..Facts::default()
        });
        Ok(Self { connection, threads })
    }

    /// Waits for one message.
    fn hear(&mut self) -> Result<Vec<Event>> {
        let message = self.connection.receive()?;
        let mut events = Vec::new();
        for step in self.threads.take(&message, clock::now()) {
            match step {
                Step::Ask(request) => self.connection.request(&request)?,
                Step::Report(event) => events.push(event),
            }
        }
        Ok(events)
    }
}
