//! One request over the watcher's socket: a line of JSON, answered by JSON and the end of the stream.

use std::io::{self, Read, Write};
use std::os::unix::net::UnixStream;
use std::time::Duration;

use rustix::io::{FdFlags, fcntl_setfd};
use rustix::net::{AddressFamily, SocketAddrUnix, SocketType};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::session::{Board, Event, Millis, Problem};
use crate::store::{Home, watcher_lock};
use crate::system::screen::Screen;
use crate::system::{clock, digest};

/// A render waits no longer than this before it works the state out itself.
const PATIENCE: Duration = Duration::from_millis(200);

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
    Board,
    /// Has it save what only it knows. Answered with [`Served`] if it cannot, else null.
    Flush,
    /// An event that the spool would not take. Answered with null.
    Deliver(Event),
    /// Answered with the line, or null if the sender had better draw it.
    StatusLine(Box<StatusLineRequest>),
    /// Answered with the input of the last status line that it was asked for, or null.
    LastInput,
    /// Answered with a report on each other machine.
    Machines,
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
pub struct Served<B = Board> {
    pub board: B,
    pub problems: Vec<Problem>,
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
    let answer = send(home, request, PATIENCE);
    if matches!(answer, Err(Silence::TimedOut)) {
        super::start_rescue(home);
    }
    answer
}

pub fn ping(home: &Home, patience: Duration) -> Result<Vec<Problem>, Silence> {
    send(home, Request::Ping, patience)
}

pub fn reconnect(home: &Home) {
    _ = send::<()>(home, Request::Reconnect, PATIENCE);
}

pub fn send<T: DeserializeOwned>(home: &Home, request: Request, patience: Duration) -> Result<T, Silence> {
    let exchange = || -> io::Result<T> {
        let mut stream = connect(home, patience)?;
        let mut bytes = serde_json::to_vec(&Envelope { at: clock::now(), request })?;
        bytes.push(b'\n');
        stream.write_all(&bytes)?;
        bytes.clear();
        stream.read_to_end(&mut bytes)?;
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

/// The timeout is set first, because Linux makes a connection wait once too many are waiting.
fn connect(home: &Home, patience: Duration) -> io::Result<UnixStream> {
    let address = SocketAddrUnix::new(watcher_lock::socket_path(home))?;
    let stream = UnixStream::from(rustix::net::socket(AddressFamily::UNIX, SocketType::STREAM, None)?);
    fcntl_setfd(&stream, FdFlags::CLOEXEC)?;
    stream.set_write_timeout(Some(patience))?;
    stream.set_read_timeout(Some(patience))?;
    rustix::net::connect(&stream, &address)?;
    Ok(stream)
}
