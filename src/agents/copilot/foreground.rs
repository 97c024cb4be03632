//! `logs/process-<start>-<pid>.log`: the only word of a session that is resumed and has had no prompt yet.

use std::collections::BTreeMap;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use crate::session::{Millis, Process};
use crate::system::{clock, file, process};

const NOTICE: &str = "egistering foreground session: ";
/// A session that has not been prompted has added little to the log.
const RECENT_BYTES: u64 = 64 << 10;

/// By id: since when each has been on a screen, and in which process.
pub fn sessions(account: &Path) -> BTreeMap<String, (Millis, Process)> {
    file::try_list(&account.join("logs")).unwrap_or_default().into_iter().filter_map(shown).collect()
}

fn shown(path: PathBuf) -> Option<(String, (Millis, Process))> {
    let (start, pid) = file::name(&path).strip_prefix("process-")?.strip_suffix(".log")?.split_once('-')?;
    let process = process::identify(pid.parse().ok()?);
    if process.started.is_none()
        || !process::began_by(process, start.parse().ok()?)
        || !process::is_alive(process)
    {
        return None;
    }
    let (mut log, metadata) = file::open_regular(&path).ok()?;
    let mut recent = Vec::new();
    log.seek(SeekFrom::Start(metadata.len().saturating_sub(RECENT_BYTES))).ok()?;
    log.take(RECENT_BYTES).read_to_end(&mut recent).ok()?;
    let recent = String::from_utf8_lossy(&recent);
    let (head, id) = recent.lines().rev().find_map(|line| line.split_once(NOTICE))?;
    let at = clock::parse(head.strip_suffix(" [INFO] R")?)?;
    Some((id.trim().into(), (at, process)))
}
