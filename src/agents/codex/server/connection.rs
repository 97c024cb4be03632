//! JSON-RPC over a WebSocket over a Unix socket. It can send only the requests in [`Request`], and no
//! reply at all: the server also shows approval requests to listeners, and a reply would decide them.

use std::os::unix::net::UnixStream;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use serde_json::{Value, json};
use tungstenite::{Message, WebSocket};

use crate::session::Process;
use crate::system::{json, process};

/// The server stamps a client's name on the model requests of every session, unless it is this one.
pub const UNSTAMPED_CLIENT: &str = "codex_app_server_daemon";
const GREETING_PATIENCE: Duration = Duration::from_secs(10);

pub enum Request {
    ListLoaded,
    Read {
        thread: String,
    },
    /// The server subscribes every client to each new subagent, streamed text and all.
    Unsubscribe {
        thread: String,
    },
}

/// Each request's id is its method, then its thread, so that a reply explains itself.
pub const LIST_LOADED: &str = "thread/loaded/list";
pub const READ: &str = "thread/read";

pub struct Connection {
    socket: WebSocket<UnixStream>,
    pub server: Process,
}

impl Connection {
    pub fn open(link: &Path) -> Result<Self> {
        // The link's own path can be longer than a socket's may be.
        let stream = UnixStream::connect(link.canonicalize()?)?;
        let server = process::peer(&stream).context("cannot tell which process serves it")?;
        stream.set_read_timeout(Some(GREETING_PATIENCE))?;
        let (socket, _) =
            tungstenite::client("ws://localhost/", stream).map_err(|error| anyhow!("{error}"))?;
        let mut connection = Self { socket, server };
        let client =
            json!({"name": UNSTAMPED_CLIENT, "title": "burgee", "version": env!("CARGO_PKG_VERSION")});
        connection
            .send(&json!({"id": "initialize", "method": "initialize", "params": {"clientInfo": client}}))?;
        let reply = loop {
            match connection.receive()? {
                reply if reply["id"] == "initialize" => break reply,
                _ => {}
            }
        };
        ensure!(reply["error"].is_null(), "the server refused: {}", reply["error"]["message"]);
        connection.send(&json!({"method": "initialized"}))?;
        connection.socket.get_ref().set_read_timeout(None)?;
        Ok(connection)
    }

    /// From now on a read that would wait fails with `WouldBlock`. The stream that is returned says when to try again.
    pub fn unblock(&self) -> std::io::Result<tokio::net::UnixStream> {
        self.socket.get_ref().set_nonblocking(true)?;
        tokio::net::UnixStream::from_std(self.socket.get_ref().try_clone()?)
    }

    pub fn request(&mut self, request: &Request) -> Result<()> {
        let (method, thread) = match request {
            Request::ListLoaded => {
                return self.send(&json!({"id": LIST_LOADED, "method": LIST_LOADED, "params": {}}));
            }
            Request::Read { thread } => (READ, thread),
            Request::Unsubscribe { thread } => ("thread/unsubscribe", thread),
        };
        self.send(
            &json!({"id": format!("{method} {thread}"), "method": method, "params": {"threadId": thread}}),
        )
    }

    /// Waits for the next message that is a JSON object.
    pub fn receive(&mut self) -> Result<Value> {
        loop {
            if let Message::Text(text) = self.socket.read()?
                && let Some(payload) = json::read_object(text.as_bytes())
            {
                return Ok(payload.value);
            }
        }
    }

    fn send(&mut self, message: &Value) -> Result<()> {
        Ok(self.socket.send(Message::text(message.to_string()))?)
    }
}
