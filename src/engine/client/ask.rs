//! One request over the watcher's socket: a line of JSON, answered by JSON and the end of the stream.

use std::borrow::Cow;
use std::io::{self, Read, Write};
use std::os::unix::net::UnixStream;
use std::time::Duration;

use rustix::io::{FdFlags, fcntl_setfd};
use rustix::net::{AddressFamily, SocketAddrUnix, SocketType};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::start::start_rescue;
use crate::remote::report::Report;
use crate::session::rows::Transition;
use crate::session::{Board, Event, Millis, Problem};
use crate::store::journal::Day;
use crate::store::values::Values;
use crate::system::screen::Screen;
use crate::system::{Home, clock, digest, process, watcher_lock};
use crate::view::Snapshot;

/// A render waits no longer than this before it works the state out itself.
const PATIENCE: Duration = Duration::from_millis(200);
/// A command waits longer, since it has the watcher read every source, or draw every session.
const REFRESH_PATIENCE: Duration = Duration::from_secs(1);

#[derive(Serialize, Deserialize)]
pub struct Envelope {
    /// A watcher that was suspended finds requests whose senders gave up long ago.
    pub at: Millis,
    pub request: Request,
}

#[derive(Serialize, Deserialize)]
pub enum Request {
    /// Answered with the watcher's own troubles, as a list of problems.
    Ping,
    /// Answered with [`Served`].
    State,
    /// The same, after reading every source.
    Refresh,
    /// Answered with a line of [`Update`] now and at each change.
    Subscribe { with_machines: bool },
    /// Answered with the end of the stream, once no session has the request with this id.
    AwaitClosed(String),
    /// An event that the spool would not take. Answered with null.
    Deliver(Event),
    /// Answered with the line, or null if the sender had better draw it.
    StatusLine(Box<StatusLineRequest>),
    /// Answered with the SwiftBar menu, or null if the sender had better draw it.
    Menu(MenuRequest),
    /// Answered with the input of the last status line that it was asked for, or null.
    LastInput,
    /// Has each link that is down try again now. Answered with null.
    Reconnect,
}

#[derive(Serialize, Deserialize)]
pub struct StatusLineRequest {
    pub event: Event,
    pub input: Value,
    pub wrapped: Option<String>,
    pub screen: Screen,
    pub environment: u64,
}

#[derive(Serialize, Deserialize)]
pub struct MenuRequest {
    /// Of the files that a click can change. The menu is drawn again at once, before a file event may arrive.
    pub stamp: u64,
    pub program: String,
    pub screen: Screen,
    pub environment: u64,
}

/// The parts of a snapshot that only the watcher has. The rest is in files.
#[derive(Serialize, Deserialize)]
pub struct Served<'a> {
    pub board: Cow<'a, Board>,
    pub problems: Cow<'a, [Problem]>,
    pub machines: Cow<'a, [Report]>,
    pub today: Cow<'a, Day>,
    pub values: Cow<'a, Values>,
}

impl<'a> Served<'a> {
    pub fn of(Snapshot { board, problems, machines, saved, .. }: &'a Snapshot) -> Self {
        Self {
            board: Cow::Borrowed(board),
            problems: problems.into(),
            machines: machines.into(),
            today: Cow::Borrowed(&saved.today),
            values: Cow::Borrowed(&saved.values),
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Update<'a> {
    pub state: Served<'a>,
    pub transitions: Vec<Transition>,
    pub is_restyled: bool,
}

#[derive(PartialEq)]
pub enum Silence {
    /// Nothing listens, or it is another release.
    Absent,
    TimedOut,
}

/// What, besides the screen, must be the same for the watcher to draw as this process would.
pub fn environment() -> u64 {
    digest(&["HOME", "TZ"].map(std::env::var_os))
}

/// Starts a rescue if the watcher does not answer in time.
pub fn ask<T: DeserializeOwned>(home: &Home, request: Request) -> Result<T, Silence> {
    let is_running = || watcher_lock::current(home).is_some_and(|it| !process::is_stopped(it.process));
    let patience = if matches!(request, Request::Refresh | Request::Menu(_)) && is_running() {
        REFRESH_PATIENCE
    } else {
        PATIENCE
    };
    let answer = send(home, request, patience);
    if matches!(answer, Err(Silence::TimedOut)) {
        start_rescue(home);
    }
    answer
}

pub fn ping(home: &Home, patience: Duration) -> Result<Vec<Problem>, Silence> {
    send(home, Request::Ping, patience)
}

pub fn reconnect(home: &Home) {
    _ = send::<()>(home, Request::Reconnect, PATIENCE);
}

/// A stream that ends once the request has left the board, or the watcher stops. Reads time out after `patience`.
pub fn await_closed(home: &Home, request_id: &str, patience: Duration) -> io::Result<UnixStream> {
    open(home, Request::AwaitClosed(request_id.into()), patience)
}

fn send<T: DeserializeOwned>(home: &Home, request: Request, patience: Duration) -> Result<T, Silence> {
    let exchange = || -> io::Result<T> {
        let mut bytes = Vec::new();
        open(home, request, patience)?.read_to_end(&mut bytes)?;
        Ok(serde_json::from_slice(&bytes)?)
    };
    exchange().map_err(|error| match error.kind() {
        io::ErrorKind::WouldBlock | io::ErrorKind::TimedOut => Silence::TimedOut,
        // macOS refuses a connection once too many are waiting.
        io::ErrorKind::ConnectionRefused
            if watcher_lock::current(home).is_some_and(|holder| holder.listens) =>
        {
            Silence::TimedOut
        }
        _ => Silence::Absent,
    })
}

/// Connects and sends. The timeout is set first, because Linux makes a connection wait once too many are waiting.
pub(super) fn open(home: &Home, request: Request, patience: Duration) -> io::Result<UnixStream> {
    let address = SocketAddrUnix::new(watcher_lock::socket_path(home))?;
    let mut stream = UnixStream::from(rustix::net::socket(AddressFamily::UNIX, SocketType::STREAM, None)?);
    fcntl_setfd(&stream, FdFlags::CLOEXEC)?;
    stream.set_write_timeout(Some(patience))?;
    stream.set_read_timeout(Some(patience))?;
    rustix::net::connect(&stream, &address)?;
    let mut line = serde_json::to_vec(&Envelope { at: clock::now(), request })?;
    line.push(b'\n');
    stream.write_all(&line)?;
    Ok(stream)
}
