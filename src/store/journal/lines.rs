//! Each change of state as one line of JSON.

use std::fs;
use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::dates::{LINES, date_of, files, path, start_of};
use super::{jsonl, notes};
use crate::session::{Millis, State};
use crate::system::{Home, file};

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

/// An entry as stored, with the fields that `log --json` leaves out.
#[derive(Serialize, Deserialize)]
struct Line<T> {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    began: Option<Millis>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    spent_usd: Option<f64>,
    #[serde(flatten)]
    entry: T,
}

fn line(entry: &Entry) -> Line<&Entry> {
    Line { began: entry.began, spent_usd: entry.spent_usd, entry }
}

pub fn append(home: &Home, now: Millis, entries: &[Entry]) -> Result<()> {
    jsonl::append(&path(home, date_of(now), LINES), entries.iter().map(line))
}

fn read(path: &Path) -> Result<Vec<Entry>> {
    let entry = |line: Line<Entry>| Entry { began: line.began, spent_usd: line.spent_usd, ..line.entry };
    Ok(jsonl::read(path)?.into_iter().map(entry).collect())
}

/// Without reading any. Some file systems keep times only to the second or two.
pub(super) fn were_written_since(home: &Home, since: Millis) -> bool {
    let is_new = |path: &Path| path.metadata().is_ok_and(|found| file::modified(&found) + 2000 >= since);
    files(home, LINES).iter().any(|(_, path)| is_new(path))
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

/// Prompts go too, and with them each title that is one.
pub fn forget_replies(home: &Home) -> Result<()> {
    let prompts = notes::forget_prompts(home)?;
    for (_, path) in files(home, LINES) {
        if !prompts.is_empty() || memchr::memmem::find(&fs::read(&path)?, br#""reply":""#).is_some() {
            let mut entries = read(&path)?;
            for entry in &mut entries {
                entry.reply = None;
                entry.title.take_if(|title| prompts.contains(title));
            }
            jsonl::replace(&path, entries.iter().map(line))?;
        }
    }
    Ok(())
}
