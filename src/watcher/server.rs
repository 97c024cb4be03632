//! The watcher's end of its socket. No client can hold the loop up: all reading and writing is in tasks.

use std::io;
use std::time::Duration;

use serde::Serialize;
use tokio::net::{UnixListener, UnixStream};
use tokio::sync::mpsc::{self, UnboundedReceiver};
use tokio::task::AbortHandle;
use tokio::time::timeout;

use crate::snapshot::watcher::{Envelope, Request};
use crate::system::clock;

const MAX_REQUEST_BYTES: usize = 4 << 20;
/// A client has given up by now.
const CLIENT_PATIENCE: Duration = Duration::from_secs(5);

pub struct Server {
    requests: UnboundedReceiver<(Request, Reply)>,
    accepting: AbortHandle,
}

pub struct Reply(UnixStream);

impl Server {
    pub fn start(listener: std::os::unix::net::UnixListener) -> io::Result<Self> {
        listener.set_nonblocking(true)?;
        let listener = UnixListener::from_std(listener)?;
        let (sender, requests) = mpsc::unbounded_channel();
        let accepting = tokio::spawn(async move {
            loop {
                let Ok((stream, _)) = listener.accept().await else {
                    // Out of descriptors, most likely.
                    tokio::time::sleep(Duration::from_millis(100)).await;
                    continue;
                };
                let sender = sender.clone();
                tokio::spawn(timeout(CLIENT_PATIENCE, async move {
                    let Envelope { at, request } = read(&stream).await?;
                    let is_stale = clock::now() - at > CLIENT_PATIENCE.as_millis() as i64;
                    // An event that is delivered has no other way in, however late it is.
                    (!is_stale || matches!(request, Request::Deliver(_)))
                        .then(|| sender.send((request, Reply(stream))).is_ok())
                }));
            }
        });
        Ok(Self { requests, accepting: accepting.abort_handle() })
    }

    pub async fn next(&mut self) -> Option<(Request, Reply)> {
        self.requests.recv().await
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.accepting.abort();
    }
}

async fn read(stream: &UnixStream) -> Option<Envelope> {
    let (mut line, mut chunk) = (Vec::new(), [0; 4096]);
    while !line.ends_with(b"\n") && line.len() < MAX_REQUEST_BYTES {
        stream.readable().await.ok()?;
        match stream.try_read(&mut chunk) {
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
            Ok(0) | Err(_) => return None,
            Ok(length) => line.extend_from_slice(&chunk[..length]),
        }
    }
    serde_json::from_slice(&line).ok()
}

impl Reply {
    pub fn send(self, answer: &impl Serialize) {
        let Ok(bytes) = serde_json::to_vec(answer) else { return };
        let mut sent = self.0.try_write(&bytes).unwrap_or(0);
        if sent == bytes.len() {
            return;
        }
        tokio::spawn(timeout(CLIENT_PATIENCE, async move {
            while sent < bytes.len() && self.0.writable().await.is_ok() {
                match self.0.try_write(&bytes[sent..]) {
                    Ok(length) => sent += length,
                    Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
                    Err(_) => return,
                }
            }
        }));
    }
}
