//! A command's own short conversation with the server. Unlike the watcher's connection, it can reply.

use std::collections::VecDeque;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use serde_json::{Value, json};
use tungstenite::{Message, WebSocket};

use super::connection::UNSTAMPED_CLIENT;
use crate::session::text;

const ANSWERS_WITHIN: Duration = Duration::from_secs(5);

pub struct Exchange {
    socket: WebSocket<UnixStream>,
    /// What came while something else was awaited.
    passed_over: VecDeque<Value>,
}

impl Exchange {
    pub fn open(link: &Path) -> Result<Self> {
        let stream =
            link.canonicalize().and_then(UnixStream::connect).context("Codex's server does not listen")?;
        stream.set_read_timeout(Some(ANSWERS_WITHIN))?;
        let (socket, _) =
            tungstenite::client("ws://localhost/", stream).map_err(|error| anyhow!("{error}"))?;
        let mut exchange = Self { socket, passed_over: VecDeque::new() };
        let client =
            json!({"name": UNSTAMPED_CLIENT, "title": "burgee", "version": env!("CARGO_PKG_VERSION")});
        exchange.call("initialize", json!({"clientInfo": client}))?;
        exchange.send(&json!({"method": "initialized"}))?;
        Ok(exchange)
    }

    pub fn call(&mut self, method: &str, params: Value) -> Result<Value> {
        self.send(&json!({"id": method, "method": method, "params": params}))?;
        let mut reply = self.next(|reply| reply["id"] == method).context("Codex's server does not answer")?;
        let refusal = text::sanitize(reply["error"]["message"].as_str().unwrap_or_default(), text::DETAIL);
        ensure!(reply["error"].is_null(), "Codex refused: {}", refusal.unwrap_or_default());
        Ok(reply["result"].take())
    }

    /// The first message that fits; `None` if none comes in time.
    pub fn next(&mut self, fits: impl Fn(&Value) -> bool) -> Option<Value> {
        let began = Instant::now();
        loop {
            if let Some(index) = self.passed_over.iter().position(&fits) {
                return self.passed_over.remove(index);
            }
            if let Message::Text(text) =
                self.socket.read().ok().filter(|_| began.elapsed() < ANSWERS_WITHIN)?
            {
                self.passed_over.extend(serde_json::from_str(&text).ok());
            }
        }
    }

    pub fn send(&mut self, message: &Value) -> Result<()> {
        Ok(self.socket.send(Message::text(message.to_string()))?)
    }
}
