//! Prompts and decisions, in a file a day beside the changes of state.

use std::collections::HashSet;

use anyhow::Result;

use super::dates::{NOTES, date_of, files, path};
use super::jsonl;
use crate::session::{Millis, NoteKind, Noted};
use crate::system::Home;

pub fn append(home: &Home, now: Millis, notes: &[Noted]) -> Result<()> {
    jsonl::append(&path(home, date_of(now), NOTES), notes)
}

/// In the order written. A restarted watcher may have written one twice.
pub fn since(home: &Home, since: Millis) -> Result<Vec<Noted>> {
    // The files' dates may be another time zone's.
    let first = date_of(since).saturating_sub(jiff::Span::new().days(2));
    let mut notes = Vec::new();
    for (_, path) in files(home, NOTES).iter().filter(|(date, _)| *date >= first) {
        notes.extend(jsonl::read::<Noted>(path)?.into_iter().filter(|noted| noted.note.at >= since));
    }
    Ok(notes)
}

/// Returns the prompts that there were.
pub(super) fn forget_prompts(home: &Home) -> Result<HashSet<String>> {
    let mut forgotten = HashSet::new();
    for (_, path) in files(home, NOTES) {
        let (prompts, rest): (Vec<_>, _) =
            jsonl::read::<Noted>(&path)?.into_iter().partition(|it| it.note.kind == NoteKind::Prompt);
        if !prompts.is_empty() {
            jsonl::replace(&path, rest)?;
        }
        forgotten.extend(prompts.into_iter().map(|noted| noted.note.text));
    }
    Ok(forgotten)
}
