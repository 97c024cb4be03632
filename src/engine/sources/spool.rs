//! The events that are not yet in the stored board: the spool's, and those delivered in memory.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;

use crate::session::{Board, Event, Key};
use crate::store::spool;
use crate::system::{Home, file};

const MAX_DELIVERED: usize = 1000;

#[derive(Default)]
pub struct Inbox {
    /// The records that are in the board already: a crash can come between saving and deleting them.
    pub applied: BTreeSet<String>,
    /// Those same records, to be deleted once the board is saved.
    records: Vec<PathBuf>,
    /// Kept until the board is saved, in case another process's board replaces it first.
    delivered: Vec<Event>,
    delivered_and_applied: usize,
}

#[derive(Default)]
pub struct Batch {
    pub events: Vec<Event>,
    /// A record with no events asks for everything to be read.
    pub is_poked: bool,
    /// The marks of events that could not be stored.
    pub lost: Vec<(Key, PathBuf)>,
    /// Why some record is left for the next read.
    pub failure: Option<anyhow::Error>,
}

impl Inbox {
    /// Queues an event, unless it is a status line's that says nothing new. Returns whether it did.
    pub fn deliver(&mut self, event: Event, board: &Board) -> bool {
        let recorded = board.get(&event.key).and_then(|session| session.facts.status_digest);
        if recorded.is_some() && event.facts().any(|facts| facts.status_digest == recorded) {
            return false;
        }
        if self.delivered.len() >= MAX_DELIVERED {
            self.delivered.remove(0);
            self.delivered_and_applied = self.delivered_and_applied.saturating_sub(1);
        }
        self.delivered.push(event);
        true
    }

    /// For a board that was loaded from the disk, and has these records.
    pub fn restart(&mut self, applied: BTreeSet<String>) {
        (self.applied, self.delivered_and_applied) = (applied, 0);
    }

    pub fn read_spool(&mut self, home: &Home) -> Result<Batch> {
        let listing = spool::list(home)?;
        let mut batch = Batch { lost: listing.lost, ..Batch::default() };
        self.records.clear();
        for record in listing.records {
            if !self.applied.contains(file::name(&record)) {
                match spool::read(home, &record) {
                    Ok(events) if events.is_empty() => batch.is_poked = true,
                    Ok(events) => batch.events.extend(events),
                    Err(error) => {
                        batch.failure = Some(error);
                        continue;
                    }
                }
            }
            self.records.push(record);
        }
        Ok(batch)
    }

    /// Counts what has been read as applied, and returns the delivered events that are new.
    pub fn commit(&mut self) -> &[Event] {
        if !self.records.is_empty() {
            self.applied = self.records.iter().map(|record| file::name(record).to_owned()).collect();
        }
        &self.delivered[std::mem::replace(&mut self.delivered_and_applied, self.delivered.len())..]
    }

    pub fn unsaved_records(&self) -> usize {
        self.records.len()
    }

    /// For a board that has been saved.
    pub fn clear(&mut self) {
        self.records.drain(..).for_each(|record| _ = std::fs::remove_file(record));
        self.delivered.drain(..std::mem::take(&mut self.delivered_and_applied));
    }
}
