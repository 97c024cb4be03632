//! Listens to Codex's shared server. The protocol is experimental, so any failure only ends the listening.

mod connection;
pub mod exchange;
pub mod threads;

use std::convert::Infallible;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use anyhow::Result;
use connection::{Connection, Request};
use threads::{Step, Threads};

use crate::agents::listener::Listener;
use crate::agents::poll::{Poll, Role};
use crate::session::{Event, Facts, Inbox, Signal};
use crate::system::file::Stamp;
use crate::system::tasks::{Backoff, blocking};
use crate::system::{clock, log};

const PAUSES: Backoff = Backoff::new(Duration::from_millis(250), Duration::from_secs(15));
/// On one socket.
const MAX_RETRIES: usize = 6;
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

/// An account that has a socket, with what tells that socket from the next.
pub fn socket_of(config_dir: &Path) -> Option<(PathBuf, Stamp)> {
    Some((config_dir.into(), Stamp::at(&socket(config_dir))?))
}

pub async fn listen((config_dir, _): (PathBuf, Stamp), listener: Listener) {
    let (mut pauses, mut retries) = (PAUSES, 0..MAX_RETRIES);
    loop {
        let began = Instant::now();
        let Err(error) = relay(config_dir.clone(), &listener).await;
        if began.elapsed() > STEADY {
            (pauses, retries) = (PAUSES, 0..MAX_RETRIES);
        }
        if retries.next().is_none() {
            let error = error.context(format!("not listening to {}", socket(&config_dir).display()));
            return log::note(&listener.home, error);
        }
        tokio::time::sleep(pauses.next()).await;
    }
}

async fn relay(config_dir: PathBuf, listener: &Listener) -> Result<Infallible> {
    let mut client = blocking(move || Client::open(&config_dir)).await?;
    let stream = client.connection.unblock()?;
    loop {
        match client.hear() {
            Ok(events) => events.into_iter().for_each(|event| listener.report(event)),
            Err(error) if would_block(&error) => {
                // Clears the readiness, since the other copy of the socket does the reading.
                let peek = || Ok(rustix::net::recv(&stream, &mut [0], rustix::net::RecvFlags::PEEK)?);
                stream.async_io(tokio::io::Interest::READABLE, peek).await?;
            }
            Err(error) => return Err(error),
        }
        tokio::task::yield_now().await;
    }
}

fn would_block(error: &anyhow::Error) -> bool {
    matches!(error.downcast_ref(), Some(tungstenite::Error::Io(it)) if it.kind() == std::io::ErrorKind::WouldBlock)
}

/// With no watcher to listen, a refresh asks how things stand now.
pub fn ask_once(poll: &mut Poll, config_dir: &Path) {
    if poll.role == Role::Watcher || !socket(config_dir).exists() {
        return;
    }
    let (sender, answer) = mpsc::channel();
    let config_dir = config_dir.to_owned();
    std::thread::spawn(move || {
        let (mut client, mut events) = (Client::open(&config_dir)?, Vec::new());
        while !client.threads.are_all_known() {
            events.extend(client.hear()?);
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

struct Client {
    connection: Connection,
    threads: Threads,
}

impl Client {
    fn open(config_dir: &Path) -> Result<Self> {
        let mut connection = Connection::open(&socket(config_dir))?;
        connection.request(&Request::ListLoaded)?;
        let threads = Threads::new(Facts {
            process: Some(connection.server),
            shared_process: Some(true),
            inbox: Some(Inbox { socket: socket(config_dir), pid: connection.server.pid }),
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
