//! Each change of state as one line of JSON.

use std::fs::{self, OpenOptions};
use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::FileExt;
use std::path::Path;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::dates::{LINES, date_of, files, path, start_of};
use crate::session::{Millis, State};
use crate::store::{Home, atomic, open_private};
use crate::system::file;

const VERSION: u32 = 1;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    /// In Unix seconds.
    pub at: i64,
    pub id: String,
    pub r#ref: String,
    pub agent: String,
    pub state: State,
    pub label: String,
    pub project: Option<String>,
    pub branch: Option<String>,
    pub worktree: Option<String>,
    pub title: Option<String>,
    pub waiting_for: Option<String>,
    pub error: Option<String>,
    pub reply: Option<String>,
    pub cost_usd: Option<f64>,
    #[serde(skip)]
    pub spent_usd: Option<f64>,
    /// The exact time, if the change was seen to happen. It keeps a transition from counting twice.
    #[serde(skip)]
    pub began: Option<Millis>,
}

#[derive(Serialize, Deserialize)]
struct Line<T> {
    version: u32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    began: Option<Millis>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    spent_usd: Option<f64>,
    #[serde(flatten)]
    entry: T,
}

fn to_lines(entries: &[Entry]) -> Result<Vec<u8>> {
    let mut lines = Vec::new();
    for entry in entries {
        serde_json::to_writer(
            &mut lines,
            &Line { version: VERSION, began: entry.began, spent_usd: entry.spent_usd, entry },
        )?;
        lines.push(b'\n');
    }
    Ok(lines)
}

pub fn append(home: &Home, now: Millis, entries: &[Entry]) -> Result<()> {
    let path = path(home, date_of(now), LINES);
    let write = || -> Result<()> {
        let mut file = open_private(&path, OpenOptions::new().read(true).append(true).create(true))?;
        // A line that a crash cut short must not swallow the next.
        let mut last = [b'\n'];
        if let Some(end) = file.metadata()?.len().checked_sub(1) {
            file.read_exact_at(&mut last, end)?;
        }
        let start: &[u8] = if last == [b'\n'] { b"" } else { b"\n" };
        Ok(file.write_all(&[start, &to_lines(entries)?].concat())?)
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// Leaves out a line that is torn, or from a newer burgee.
fn read(path: &Path) -> Result<Vec<Entry>> {
    let (file, _) = file::open_regular(path).with_context(|| format!("cannot read {}", path.display()))?;
    let lines = BufReader::new(file).split(b'\n').map_while(Result::ok);
    let parsed = lines.filter_map(|line| serde_json::from_slice::<Line<Entry>>(&line).ok());
    Ok(parsed
        .filter(|line| line.version <= VERSION)
        .map(|line| Entry { began: line.began, spent_usd: line.spent_usd, ..line.entry })
        .collect())
}

/// Visits the entries from `since` on, oldest first, with a few days in memory at a time.
pub fn each(home: &Home, since: Millis, mut visit: impl FnMut(Entry) -> Result<()>) -> Result<()> {
    // A file is named by the date in its writer's time zone, which can be 26 hours from this one.
    const ZONES_APART: Millis = 26 * 3_600_000;
    let (first, mut waiting) = (date_of(since.saturating_sub(ZONES_APART)), Vec::new());
    for (date, path) in files(home, LINES).iter().filter(|(date, _)| *date >= first) {
        waiting.extend(read(path)?.into_iter().filter(|entry| entry.at >= since / 1000));
        waiting.sort_by_key(|entry| entry.at);
        let ready = waiting.partition_point(|entry| entry.at < start_of(*date) / 1000);
        waiting.drain(..ready).try_for_each(&mut visit)?;
    }
    waiting.into_iter().try_for_each(visit)
}

pub fn forget_replies(home: &Home) -> Result<()> {
    for (_, path) in files(home, LINES) {
        if memchr::memmem::find(&fs::read(&path)?, br#""reply":""#).is_some() {
            let mut entries = read(&path)?;
            entries.iter_mut().for_each(|entry| entry.reply = None);
            atomic::replace(&path, &to_lines(&entries)?)?;
        }
    }
    Ok(())
}
