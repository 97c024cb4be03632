//! Listens to Codex's shared server. The protocol is experimental, so any failure only ends the listening.

mod connection;
pub mod threads;

use std::collections::BTreeMap;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use anyhow::Result;
use connection::{Connection, Request};
use threads::{Step, Threads};

use crate::session::Facts;
use crate::store::{Home, log, spool};
use crate::system::clock;

/// The waits before each further attempt on one socket.
const RETRIES: [Duration; 3] = [Duration::from_millis(250), Duration::from_secs(2), Duration::from_secs(15)];
/// A connection that lasted this long was not refused, so its end starts the attempts afresh.
const STEADY: Duration = Duration::from_secs(60);

/// Tells one server's socket from the next one's.
type Stamp = (u64, i64, i64);

pub fn control_folder(config_dir: &Path) -> PathBuf {
    config_dir.join("app-server-control")
}

/// Starts a thread for this account's socket, once for each new socket.
pub fn listen(home: &Home, config_dir: &Path) {
    static TRIED: Mutex<BTreeMap<PathBuf, Stamp>> = Mutex::new(BTreeMap::new());
    let socket = control_folder(config_dir).join("app-server-control.sock");
    let Some(current) = stamp(&socket) else { return };
    if TRIED.lock().is_ok_and(|mut tried| tried.insert(socket.clone(), current) != Some(current)) {
        let (home, config_dir) = (home.clone(), config_dir.to_owned());
        std::thread::spawn(move || keep_listening(&home, &config_dir, &socket, current));
    }
}

fn stamp(socket: &Path) -> Option<Stamp> {
    socket.metadata().ok().map(|file| (file.ino(), file.mtime(), file.mtime_nsec()))
}

fn keep_listening(home: &Home, config_dir: &Path, socket: &Path, original: Stamp) {
    let mut retries = RETRIES.iter();
    while stamp(socket) == Some(original) {
        let began = Instant::now();
        let Err(error) = relay(home, config_dir, socket);
        if began.elapsed() > STEADY {
            retries = RETRIES.iter();
        }
        match retries.next() {
            Some(wait) => std::thread::sleep(*wait),
            None => return log::note(home, error.context(format!("not listening to {}", socket.display()))),
        }
    }
}

fn relay(home: &Home, config_dir: &Path, socket: &Path) -> Result<std::convert::Infallible> {
    let mut connection = Connection::open(socket)?;
    let mut threads = Threads::new(Facts {
        process: Some(connection.server),
        shared_process: Some(true),
        config_dir: Some(config_dir.into()),
        ..Facts::default()
    });
    connection.request(&Request::ListLoaded)?;
    loop {
        let message = connection.receive()?;
        for step in threads.take(&message, clock::now()) {
            match step {
                Step::Ask(request) => connection.request(&request)?,
                Step::Report(event) => spool::push(home, &[event])?,
            }
        }
    }
}
