//! Events on their way to the board: one small private file each, so writers need no lock.

use std::fs::{self, OpenOptions};
use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU32, Ordering};

use anyhow::{Context, Result, ensure};

use super::Home;
use super::document::Versioned;
use super::home::with_parent;
use super::log::{self, Incident};
use crate::session::Event;
use crate::system::{clock, file};

const VERSION: u32 = 1;
const MAX_RECORD_BYTES: u64 = 128 << 10;
/// With nothing draining it, the spool keeps only its newest records.
const MAX_RECORDS: usize = 1000;
const MAX_BYTES: u64 = 4 << 20;
/// One writer in this many checks those limits, so the others need not list the folder.
const CHECK_EVERY: u64 = 32;
const ABANDONED_AFTER_MICROS: i64 = 60_000_000;

pub fn dir(home: &Home) -> PathBuf {
    home.state.join("spool")
}

pub fn push(home: &Home, events: &[Event]) -> Result<()> {
    static SENT: AtomicU32 = AtomicU32::new(0);
    let record = serde_json::to_vec(&Versioned { version: VERSION, data: events })?;
    ensure!(record.len() as u64 <= MAX_RECORD_BYTES, "an event is over {MAX_RECORD_BYTES} bytes");
    let name =
        format!("{:016}-{}-{}", clock::micros(), std::process::id(), SENT.fetch_add(1, Ordering::Relaxed));
    let dir = dir(home);
    let partial = dir.join(format!("{name}.part"));
    let written =
        with_parent(&partial, || OpenOptions::new().write(true).create_new(true).mode(0o600).open(&partial))
            .and_then(|mut file| file.write_all(&record))
            .and_then(|()| fs::rename(&partial, partial.with_extension("json")));
    if written.is_err() {
        _ = fs::remove_file(&partial);
    }
    if crate::system::digest(&name).is_multiple_of(CHECK_EVERY) {
        trim(&dir);
    }
    written.with_context(|| format!("cannot write to {}", dir.display()))
}

/// For threads, which have nobody to tell.
pub fn push_or_log(home: &Home, event: Event) {
    if let Err(error) = push(home, &[event]) {
        log::count(home, Incident::Dropped, error);
    }
}

/// Has the watcher look again, after a change to something that it does not watch.
pub fn poke(home: &Home) {
    _ = push(home, &[]);
}

pub fn is_record(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "json")
}

/// The waiting records, oldest first.
pub fn pending(home: &Home) -> Vec<PathBuf> {
    let mut paths = file::list(&dir(home));
    paths.retain(|path| is_record(path));
    paths
}

/// A record that is damaged, or from a newer burgee, holds no events.
pub fn read(path: &Path) -> Vec<Event> {
    let bytes = file::read(path, MAX_RECORD_BYTES).ok().flatten().unwrap_or_default();
    let record = serde_json::from_slice::<Versioned<Vec<Event>>>(&bytes).ok();
    record.filter(|record| record.version <= VERSION).map(|record| record.data).unwrap_or_default()
}

fn trim(dir: &Path) {
    let abandoned_before = dir.join(format!("{:016}", clock::micros() - ABANDONED_AFTER_MICROS));
    let mut bytes = 0;
    for (newer, path) in file::list(dir).iter().rev().enumerate() {
        bytes += fs::metadata(path).map_or(0, |metadata| metadata.len());
        if newer >= MAX_RECORDS || bytes > MAX_BYTES || (!is_record(path) && *path < abandoned_before) {
            _ = fs::remove_file(path);
        }
    }
}
