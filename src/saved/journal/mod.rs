//! The journal: each change of state as one line of JSON, in a file a day. Only the watcher writes it.

mod ledger;
mod totals;

use std::fs::{self, OpenOptions};
use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
pub use ledger::{Books, Strip};
use serde::{Deserialize, Serialize};
pub use totals::{Day, Totals};

use crate::session::{Millis, State};
use crate::store::{Home, atomic, open_private};
use crate::system::file;

pub const DIR: &str = "journal";
const VERSION: u32 = 1;
const LINES: &str = "jsonl";
const TOTALS: &str = "json";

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

/// The local date.
pub fn date_of(at: Millis) -> Date {
    Timestamp::from_millisecond(at).unwrap_or_default().to_zoned_datetime(TimeZone::system()).date()
}

/// When a local date begins.
pub fn start_of(date: Date) -> Millis {
    date.to_zoned_datetime(TimeZone::system()).map_or(0, |start| start.timestamp().as_millisecond())
}

fn path(home: &Home, date: Date, extension: &str) -> PathBuf {
    home.runtime().join(DIR).join(format!("{date}.{extension}"))
}

/// The date of one of the journal's files; `None` for any other name.
pub fn date_in(name: &str) -> Option<Date> {
    name.split_once('.').filter(|(_, extension)| [LINES, TOTALS].contains(extension))?.0.parse().ok()
}

/// Oldest first.
fn files(home: &Home, extension: &str) -> Vec<(Date, PathBuf)> {
    let listed = file::list(&home.runtime().join(DIR)).into_iter();
    let wanted = listed.filter(|path| path.extension().is_some_and(|found| found == extension));
    let mut dated: Vec<_> = wanted.filter_map(|path| Some((date_in(file::name(&path))?, path))).collect();
    dated.sort();
    dated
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

/// Keeps the last `days` days, today included.
pub fn prune(home: &Home, days: u16, now: Millis) {
    let last_dropped = date_of(now).saturating_sub(jiff::Span::new().days(days));
    for (date, path) in [LINES, TOTALS].into_iter().flat_map(|extension| files(home, extension)) {
        if days == 0 || date <= last_dropped {
            _ = fs::remove_file(path);
        }
    }
    if days == 0 {
        _ = fs::remove_dir(home.runtime().join(DIR));
        Books::delete(home);
    }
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
