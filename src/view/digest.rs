//! What you missed: the journal told session by session.

use std::collections::{BTreeMap, HashMap};

use super::Row;
use crate::session::{Note, NoteKind, Noted, State, seconds};
use crate::store::journal::Entry;

/// A note and a change of state are of one event if they are within so many seconds.
const SLACK: i64 = 2;

#[derive(Default)]
pub struct Block {
    pub label: String,
    pub title: Option<String>,
    pub lines: Vec<Line>,
}

pub struct Line {
    pub at: i64,
    pub verb: &'static str,
    /// The state whose colour it takes.
    pub role: &'static str,
    pub text: String,
}

/// The latest come last, and after them those that still wait. `rows` are the sessions as they are now.
pub fn blocks(entries: Vec<Entry>, notes: Vec<Noted>, rows: &[Row]) -> Vec<Block> {
    let mut sessions = BTreeMap::<_, (Vec<_>, Vec<Note>)>::new();
    entries.into_iter().for_each(|entry| sessions.entry(entry.r#ref.clone()).or_default().0.push(entry));
    for Noted { r#ref, note } in notes {
        let own = &mut sessions.entry(r#ref).or_default().1;
        own.retain(|old| (old.at, &old.text) != (note.at, &note.text));
        own.push(note);
    }
    rows.iter()
        .filter(|row| row.needs_you)
        .for_each(|row| _ = sessions.entry(row.r#ref.clone()).or_default());
    let rows: HashMap<_, _> = rows.iter().map(|row| (&row.r#ref, row)).collect();
    let block = |(r#ref, (entries, notes)): (String, (Vec<Entry>, Vec<Note>))| {
        let row = rows.get(&r#ref).copied();
        let last = row.map(Row::to_entry).or(entries.last().cloned())?;
        let waits = row.is_some_and(|row| row.needs_you);
        let mut lines = lines(&entries, &notes, &last.title);
        if waits {
            lines.retain(|line| line.at != last.at || !["asked", "failed"].contains(&line.verb));
            let text = last.waiting_for.unwrap_or_default();
            lines.push(Line { at: last.at, verb: "WAITS", role: last.state.name(), text });
        }
        Some(((waits, lines.last()?.at), Block { label: last.label, title: last.title, lines }))
    };
    let mut blocks: Vec<_> = sessions.into_iter().filter_map(block).collect();
    blocks.sort_by_key(|(order, _)| *order);
    blocks.into_iter().map(|(_, block)| block).collect()
}

fn lines(entries: &[Entry], notes: &[Note], title: &Option<String>) -> Vec<Line> {
    // Times are in whole seconds, so each note goes before the change that it belongs to, or the next one.
    let mut notes: Vec<_> = notes.iter().collect();
    notes.sort_by_key(|note| note.at);
    let (mut notes, mut lines) = (notes.into_iter().peekable(), Vec::new());
    for (index, entry) in entries.iter().enumerate() {
        let [before, after] = [index.wrapping_sub(1), index + 1].map(|at| entries.get(at).map(|it| it.state));
        // The time that is shown decides, and the exact one only refines it.
        let began = entry.began.filter(|exact| seconds(*exact) == entry.at).unwrap_or(entry.at * 1000);
        let starts_turn = entry.state == State::Working && !before.is_some_and(State::is_mid_turn);
        let is_its_own = |note: &&Note| {
            let fits =
                if note.kind == NoteKind::Prompt { starts_turn } else { entry.state == State::Permission };
            fits && (note.at - began).abs() <= SLACK * 1000
        };
        while let Some(earlier) = notes.next_if(|note| note.at < began && !is_its_own(note)) {
            lines.push(of_note(earlier));
        }
        if let Some(own) = notes.next_if(is_its_own).filter(|own| own.kind != NoteKind::Asked) {
            lines.push(of_note(own));
            continue;
        }
        // With no prompt on record, the title of the time says what it was about.
        let has_other_title = entry.title.is_some() && entry.title != *title;
        let (verb, role, text) = match entry.state {
            State::Working if starts_turn && has_other_title => ("began", "working", &entry.title),
            State::Working if starts_turn => ("began", "working", &None),
            State::Permission if after == Some(State::Idle) => ("denied", "error", &entry.waiting_for),
            State::Permission | State::Question => ("asked", entry.state.name(), &entry.waiting_for),
            State::Done => ("done", "done", &entry.reply),
            State::Error => ("failed", "error", &entry.waiting_for),
            State::Ended if entry.error.is_some() => ("died", "error", &entry.waiting_for),
            State::Idle | State::Ended if before == Some(State::Working) => ("stopped", "idle", &None),
            _ => continue,
        };
        lines.push(Line { at: entry.at, verb, role, text: text.clone().unwrap_or_default() });
    }
    lines.extend(notes.map(of_note));
    lines
}

fn of_note(note: &Note) -> Line {
    let (verb, role) = match note.kind {
        NoteKind::Prompt => ("you", "working"),
        NoteKind::Asked => ("asked", "permission"),
        NoteKind::Allowed => ("allowed", "done"),
        NoteKind::Denied => ("denied", "error"),
    };
    Line { at: seconds(note.at), verb, role, text: note.text.clone() }
}
