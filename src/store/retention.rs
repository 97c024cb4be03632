//! Deletes what the settings no longer allow from the journal and from the files that were set aside.

use anyhow::Result;

use super::journal;
use crate::config::Retention;
use crate::session::Millis;
use crate::system::{Home, document};

pub fn enforce(home: &Home, retention: Retention, now: Millis) -> Result<()> {
    if let Some(days) = retention.journal_days {
        journal::prune(home, days, now);
    }
    if retention.erases_replies {
        // They cannot be read, so a reply cannot be taken out of one.
        document::delete_set_aside(home, "state.json");
        journal::forget_replies(home)?;
    }
    Ok(())
}
