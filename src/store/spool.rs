//! Events on their way to the board: one small private file each, so writers need no lock.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU32, Ordering};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::Value;

use crate::session::{Event, Key, Signal};
use crate::system::document::Versioned;
use crate::system::log::{self, Incident};
use crate::system::{Home, atomic, clock, file, open_private};

const VERSION: u32 = 1;
const MAX_RECORD_BYTES: u64 = 128 << 10;
/// With nothing draining it, the spool keeps only its newest records.
const MAX_RECORDS: usize = 1000;
const MAX_BYTES: u64 = 4 << 20;
/// One writer in this many checks those limits, so the others need not list the folder.
const CHECK_EVERY: u64 = 32;
/// Ends the names of `burgee report`'s records, which are the first to go.
const REPORT: &str = "-r";
const ABANDONED_AFTER_MICROS: i64 = 60_000_000;

pub fn dir(home: &Home) -> PathBuf {
    home.runtime().join("spool")
}

pub fn push(home: &Home, events: &[Event]) -> Result<()> {
    static SENT: AtomicU32 = AtomicU32::new(0);
    let record = serde_json::to_vec(&Versioned { version: VERSION, data: events })?;
    ensure!(record.len() as u64 <= MAX_RECORD_BYTES, "an event is over {MAX_RECORD_BYTES} bytes");
    let number = SENT.fetch_add(1, Ordering::Relaxed);
    let is_report =
        events.iter().flat_map(|event| &event.signals).any(|signal| matches!(signal, Signal::Set { .. }));
    let name = format!(
        "{:016}-{}-{number}{}",
        clock::micros(),
        std::process::id(),
        if is_report { REPORT } else { "" }
    );
    let dir = dir(home);
    let partial = dir.join(format!("{name}.part"));
    let written = open_private(&partial, OpenOptions::new().write(true).create_new(true))
        .and_then(|mut file| file.write_all(&record))
        .and_then(|()| fs::rename(&partial, partial.with_extension("json")));
    if written.is_err() {
        _ = fs::remove_file(&partial);
    }
    home.claim_if_new();
    if crate::system::digest(&name).is_multiple_of(CHECK_EVERY) {
        trim(home);
    }
    written.with_context(|| format!("cannot write to {}", dir.display()))
}

/// Has the watcher look again, after a change to something that it does not watch.
pub fn poke(home: &Home) {
    _ = push(home, &[]);
}

/// As [`poke`], after a change to the user's choices, which hold on every machine that shares the home.
pub fn poke_all(home: &Home) {
    poke(home);
    home.others().filter(crate::system::watcher_lock::is_held).for_each(|other| poke(&other));
}

pub fn is_record(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "json")
}

/// The waiting records, oldest first.
pub fn pending(home: &Home) -> Vec<PathBuf> {
    list(home).map(|listing| listing.records).unwrap_or_default()
}

#[derive(Default)]
pub struct Listing {
    /// Oldest first.
    pub records: Vec<PathBuf>,
    /// The marks that [`mark_lost`] has left.
    pub lost: Vec<(Key, PathBuf)>,
}

pub fn list(home: &Home) -> Result<Listing> {
    let (records, others): (Vec<_>, Vec<_>) =
        file::try_list(&dir(home))?.into_iter().partition(|path| is_record(path));
    let lost = others.into_iter().filter_map(|path| {
        let (agent, id) = file::name(&path).strip_suffix(".lost")?.split_once('+')?;
        Some((Key::parse(agent, id)?, path))
    });
    Ok(Listing { records, lost: lost.collect() })
}

/// Says that an event of this session could not be stored. An empty file usually fits on a full disk.
pub fn mark_lost(home: &Home, key: &Key) {
    let mark = fs::File::create(dir(home).join(format!("{}+{}.lost", key.agent, key.id)));
    _ = mark.and_then(|mark| mark.set_modified(std::time::SystemTime::now()));
}

/// What cannot be understood, as from a newer burgee, is logged and left out. An error means "try again".
pub fn read(home: &Home, path: &Path) -> Result<Vec<Event>> {
    let drop_it = |what: &str| {
        log::count(home, Incident::Dropped, format_args!("spool record {}: {what}", file::name(path)))
    };
    let bytes = match file::read(path, MAX_RECORD_BYTES) {
        Err(error)
            if error.downcast_ref::<io::Error>().is_some_and(|error| error.raw_os_error().is_some()) =>
        {
            return Err(error);
        }
        Ok(None) => return Ok(Vec::new()),
        read => read.ok().flatten().unwrap_or_default(),
    };
    if let Ok(Versioned { version: ..=VERSION, data }) = serde_json::from_slice(&bytes) {
        return Ok(data);
    }
    let Ok(Versioned { version: ..=VERSION, data }) = serde_json::from_slice::<Versioned<Vec<Value>>>(&bytes)
    else {
        drop_it("it is damaged, or from a newer burgee");
        return Ok(Vec::new());
    };
    drop_it("part of it is not understood");
    let known_part = |mut event: Value| {
        event.get_mut("signals")?.as_array_mut()?.retain(|signal| Signal::deserialize(signal).is_ok());
        serde_json::from_value(event).ok()
    };
    Ok(data.into_iter().filter_map(known_part).collect())
}

/// Takes the replies out of the waiting records, for a spool that nothing drains.
pub fn forget_replies(home: &Home) -> Result<()> {
    for path in pending(home) {
        let mut data = read(home, &path)?;
        if data.iter().any(Event::has_reply) {
            data.iter_mut().for_each(Event::drop_reply);
            atomic::replace(&path, &serde_json::to_vec(&Versioned { version: VERSION, data })?)?;
        }
    }
    Ok(())
}

fn trim(home: &Home) {
    let dir = dir(home);
    let abandoned_before = dir.join(format!("{:016}", clock::micros() - ABANDONED_AFTER_MICROS));
    let (mut records, others): (Vec<_>, Vec<_>) =
        file::list(&dir).into_iter().partition(|path| is_record(path));
    let is_partial = |path: &&PathBuf| path.extension().is_some_and(|extension| extension == "part");
    others
        .iter()
        .filter(is_partial)
        .filter(|path| **path < abandoned_before)
        .for_each(|path| _ = fs::remove_file(path));

    records.sort_by_key(|path| !file::name(path).contains(REPORT));
    let (mut bytes, mut dropped) = (0, 0);
    for (kept, path) in records.iter().rev().enumerate() {
        bytes += fs::metadata(path).map_or(0, |metadata| metadata.len());
        if kept >= MAX_RECORDS || bytes > MAX_BYTES {
            dropped += usize::from(fs::remove_file(path).is_ok());
        }
    }
    if dropped > 0 {
        log::count(
            home,
            Incident::Dropped,
            format_args!("{dropped} old records, because nothing drains the spool"),
        );
    }
}
