//! The journal: each change of state as one line of JSON, in a file a day. Only the watcher writes it.

mod dates;
mod jsonl;
mod ledger;
mod lines;
pub mod notes;
mod totals;

use std::fs;

pub use dates::{DIR, date_in, date_of, start_of};
use dates::{LINES, NOTES, TOTALS, files, path};
pub use ledger::{Books, Strip};
pub use lines::{Entry, append, each, forget_replies};
pub use totals::{Day, Totals};

use crate::session::Millis;
use crate::system::Home;

/// Keeps the last `days` days, today included.
pub fn prune(home: &Home, days: u16, now: Millis) {
    let last_dropped = date_of(now).saturating_sub(jiff::Span::new().days(days));
    for (date, path) in [LINES, NOTES, TOTALS].into_iter().flat_map(|extension| files(home, extension)) {
        if days == 0 || date <= last_dropped {
            _ = fs::remove_file(path);
        }
    }
    if days == 0 {
        _ = fs::remove_dir(home.runtime().join(DIR));
        Books::delete(home);
    }
}
