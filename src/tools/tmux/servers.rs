//! The tmux servers that a session has run in, or that the plugin has registered.

use std::collections::BTreeMap;
use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::session::Board;
use crate::store::spool;
use crate::system::file::Stamp;
use crate::system::{Document, Home};

const MAX_SERVERS: usize = 32;

/// Their sockets, oldest first.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Sockets {
    sockets: Vec<PathBuf>,
}

impl Document for Sockets {
    const FILE: &str = "tmux.json";
    const VERSION: u32 = 1;
}

/// Tells one run of a server from the next: each makes its socket anew.
fn socket_stamp(socket: &Path) -> Option<Stamp> {
    socket.metadata().ok().filter(|file| file.file_type().is_socket()).as_ref().map(Stamp::of)
}

pub fn register(home: &Home, socket: &Path) -> Result<()> {
    Sockets::update(home, |known| {
        known.add(socket);
        Ok(())
    })?;
    spool::poke(home);
    Ok(())
}

pub fn registered(home: &Home) -> Vec<PathBuf> {
    Sockets::load(home).unwrap_or_default().sockets
}

impl Sockets {
    fn add(&mut self, socket: &Path) {
        if !self.sockets.iter().any(|known| known == socket) {
            self.sockets.retain(|known| socket_stamp(known).is_some());
            self.sockets.push(socket.into());
            self.sockets.drain(..self.sockets.len().saturating_sub(MAX_SERVERS));
        }
    }
}

/// Also held in memory, so that pushes go on when the file cannot be written or is deleted.
#[derive(Default)]
pub struct Servers(Sockets);

impl Servers {
    pub fn running(&mut self, home: &Home, board: &Board) -> BTreeMap<PathBuf, Stamp> {
        let stored = Sockets::load(home).unwrap_or_default();
        let in_use = board.live().filter_map(|session| Some(&session.facts.pane.as_ref()?.socket));
        for socket in stored.sockets.iter().chain(in_use) {
            if !self.0.sockets.contains(socket) && socket_stamp(socket).is_some() {
                self.0.add(socket);
            }
        }
        let running: BTreeMap<_, _> = self
            .0
            .sockets
            .iter()
            .filter_map(|socket| Some((socket.clone(), socket_stamp(socket)?)))
            .collect();
        if running.keys().any(|socket| !stored.sockets.contains(socket)) {
            _ = Sockets::update(home, |known| {
                running.keys().for_each(|socket| known.add(socket));
                Ok(())
            });
        }
        running
    }
}
